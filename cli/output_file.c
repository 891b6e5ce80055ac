#include "cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/array.h"
#include "common/temporary.h"
#include "common/text.h"
#include "parser/load.h"

static ARRAY(struct stat) inputs;

bool output_file_protect(const char *input, struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct stat status;
    if ((text_equals(input, "-") ? fstat(STDIN_FILENO, &status) : stat(input, &status)) != 0)
        return true;
    pthread_mutex_lock(&lock);
    bool ok = ARRAY_PUSH(&inputs, err, status);
    pthread_mutex_unlock(&lock);
    return ok;
}

bool output_file_is_input(const char *path)
{
    struct stat status;
    for (size_t i = 0; i < inputs.count && stat(path, &status) == 0; i++)
        if (status.st_dev == inputs.items[i].st_dev && status.st_ino == inputs.items[i].st_ino)
            return true;
    return false;
}

/* A folder's other files, such as an earlier page, were passed over and may be replaced. */
static bool is_part_of_input(const char *path)
{
    char folder[PATH_MAX + 1];
    struct run_set runs = {0};
    struct error ignored;
    snprintf(folder, sizeof folder, "%.*s.", (int)(text_base_name(path) - path), path);
    bool is_part = output_file_is_input(folder) &&
                   load_runs(path, &(struct load_options){.is_part = true}, &runs, &ignored);
    run_set_free(&runs);
    return is_part;
}

static bool fail_exists(const struct output_file *file, struct error *err)
{
    return FAIL(err, "%s exists; add --force to replace it", file->path);
}

/* Where the file will lie: at the end of any link, so that the link survives. */
static bool find_target(struct output_file *file, struct error *err)
{
    struct stat status;
    if (lstat(file->path, &status) != 0) {
        if (errno != ENOENT || !*file->path)
            return FAIL_ERRNO(err, "cannot write %s", file->path);
        snprintf(file->target, sizeof file->target, "%s", file->path);
        return true;
    }
    if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(err, "cannot write %s: it exists, and is not a regular file", file->path);
    if (!realpath(file->path, file->target))
        return FAIL_ERRNO(err, "cannot write %s", file->path);
    if (output_file_is_input(file->target) || (file->replaces && is_part_of_input(file->target)))
        return FAIL(err, "%s is an input, and is never replaced: choose another name", file->path);
    return file->replaces || fail_exists(file, err);
}

bool output_file_open(struct output_file *file, const char *path, bool replaces, struct error *err)
{
    *file = (struct output_file){.path = path, .replaces = replaces};
    if (!find_target(file, err))
        return false;
    /* With "./" in front, no library takes the name for a URI. */
    int folder_length = (int)(text_base_name(file->target) - file->target);
    if (snprintf(file->temporary, sizeof file->temporary, "%s%.*s.cudelta-XXXXXX",
                 file->target[0] == '/' ? "" : "./", folder_length, file->target) >= PATH_MAX)
        return FAIL(err, "cannot write %s: the path is too long", path);
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, and can be reported */
    int descriptor = temporary_file(file->temporary);
    if (descriptor < 0)
        return FAIL_ERRNO(err, "cannot write %s", path);
    mode_t mask = umask(0);
    umask(mask);
    (void)fchmod(descriptor, 0666 & ~mask); /* some file systems have no modes */
    file->stream = fdopen(descriptor, "w");
    if (file->stream)
        return true;
    close(descriptor);
    output_file_abandon(file);
    return FAIL_MEMORY(err);
}

/* A link fails if the file has appeared meanwhile. Where there are no links, look first. */
static bool put_in_place(struct output_file *file, struct error *err)
{
    if (!file->replaces) {
        if (link(file->temporary, file->target) == 0)
            return true;
        if (errno == EEXIST || access(file->target, F_OK) == 0)
            return fail_exists(file, err);
    }
    if (rename(file->temporary, file->target) != 0)
        return FAIL_ERRNO(err, "cannot write %s", file->path);
    temporary_keep(file->temporary);
    return true;
}

bool output_file_commit(struct output_file *file, struct error *err)
{
    bool is_written = fflush(file->stream) == 0 && !ferror(file->stream) &&
                      (fsync(fileno(file->stream)) == 0 || errno == EINVAL);
    bool ok = is_written ? put_in_place(file, err) : FAIL_ERRNO(err, "cannot write %s", file->path);
    output_file_abandon(file);
    return ok;
}

void output_file_abandon(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    temporary_remove(file->temporary);
    file->stream = NULL;
}

/* .nsys-rep and .qdrep files, whose format is private: only nsys can turn them into SQLite. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/text.h"
#include "parser/formats/importer.h"
#include "parser/input/scratch.h"

#define MAGIC "NVIDIA Tegra Profiler Report "

static bool recognises(const struct input *input)
{
    size_t size;
    return text_starts_with(input_head(input, &size), MAGIC);
}

/* Its chatter must reach neither our results nor the user's terminal. */
static int spawn_quietly(pid_t *child, char *const *arguments)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code)
        return code;
    for (int fd = STDIN_FILENO; !code && fd <= STDERR_FILENO; fd++)
        code = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (!code)
        code = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static bool run_nsys(char *report, char *database, struct error *err)
{
    enum { NOT_FOUND = 127 }; /* how older C libraries report a missing program */
    char *arguments[] = {"nsys", "export", "--type", "sqlite", "--output", database, report, NULL};
    pid_t child = 0;
    int status = 0;
    errno = spawn_quietly(&child, arguments);
    if (errno == ENOENT)
        return FAIL(err, "nsys is not on the PATH");
    if (errno || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return FAIL_ERRNO(err, "cannot run nsys");
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
        return FAIL(err, "nsys is not on the PATH");
    return (status == 0 && access(database, R_OK) == 0) ||
           FAIL(err, "the nsys here could not convert it (it may be older than the report)");
}

/* nsys goes by the extension and may write beside the report, so it gets one in the folder. */
static bool convert(struct input *input, const struct scratch *scratch, char database[PATH_MAX],
                    struct error *err)
{
    size_t size;
    bool is_old = text_starts_with(input_head(input, &size), MAGIC "1.");
    bool is_named_new = text_ends_with(input_name(input), ".nsys-rep");
    const char *name = is_old && !is_named_new ? "report.qdrep" : "report.nsys-rep";
    char report[PATH_MAX], original[PATH_MAX];
    scratch_path(scratch, name, report);
    scratch_path(scratch, "report.sqlite", database);
    const char *path = input_plain_path(input);
    bool is_linked = path && realpath(path, original) && symlink(original, report) == 0;
    if (!is_linked && !scratch_save(scratch, name, input, report, err))
        return false;
    if (run_nsys(report, database, err))
        return true;
    struct error cause = *err;
    return FAIL(err,
                "only nsys can read its reports, and %.200s; where you recorded it, run: "
                "nsys export --type sqlite '%.400s'",
                cause.message, path ? path : name);
}

static bool import_export(const char *path, const char *name, const struct load_options *options,
                          struct run_set *runs, struct error *err)
{
    struct input *input = input_open(path, err);
    bool ok = input && sqlite_importer.import(input, options, runs, err);
    input_close(input);
    if (!ok)
        return FAIL_WITHIN(err, "what nsys export made of it");
    struct run *run = runs->items[runs->count - 1];
    run->name = arena_printf(&run->arena, err, "%s", name);
    return run->name != NULL;
}

static bool import(struct input *input, const struct load_options *options, struct run_set *runs,
                   struct error *err)
{
    struct scratch scratch;
    if (!scratch_create(&scratch, err))
        return false;
    if (options->progress)
        options->progress(input_name(input), 0);
    char database[PATH_MAX];
    bool ok = convert(input, &scratch, database, err) &&
              import_export(database, input_name(input), options, runs, err);
    scratch_remove(&scratch);
    return ok;
}

const struct importer nsys_report_importer = {
    .recognises = recognises, .import = import, .is_dispensable = true};

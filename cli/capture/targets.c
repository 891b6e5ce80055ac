#include "cli/capture/targets.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/recording.h"
#include "common/text.h"

struct process {
    unsigned pid, parent;
    bool is_wanted;
};

struct search {
    ARRAY(struct process) processes;
    bool was_denied, has_tracer, has_mode;
};

static FILE *open_in_proc(unsigned pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
    return fopen(path, "re");
}

/* False for one that has ended. */
static bool read_parent(unsigned pid, unsigned *parent)
{
    char status[512] = "";
    FILE *file = open_in_proc(pid, "stat");
    if (!file)
        return false;
    status[fread(status, 1, sizeof status - 1, file)] = '\0';
    fclose(file);
    const char *after_name = strrchr(status, ')');
    if (!after_name || strlen(after_name) < sizeof ") S " || after_name[2] == 'Z')
        return false;
    *parent = (unsigned)strtoul(after_name + strlen(") S "), NULL, 10);
    return true;
}

static bool list_processes(struct search *search, struct error *err)
{
    DIR *folder = opendir("/proc");
    bool ok = folder || FAIL_ERRNO(err, "cannot read /proc");
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        struct process process = {.pid = (unsigned)strtoul(entry->d_name, NULL, 10)};
        if (process.pid && read_parent(process.pid, &process.parent))
            ok = ARRAY_PUSH(&search->processes, err, process);
    }
    if (folder)
        closedir(folder);
    return ok;
}

static bool holds_entry(unsigned pid, const char *name, int separator, const char *part)
{
    FILE *file = open_in_proc(pid, name);
    char *entry = NULL;
    size_t capacity = 0;
    bool is_found = false;
    while (file && !is_found && getdelim(&entry, &capacity, separator, file) > 0)
        is_found = text_contains(entry, part);
    free(entry);
    if (file)
        fclose(file);
    return is_found;
}

/* It closes the descriptor unless it adds a target. One that no tracer holds was only inherited. */
static bool add_target(struct targets *targets, unsigned pid, int descriptor, struct error *err)
{
    struct stat status;
    if (!mailbox_is_held(descriptor, MAILBOX_TRACER) || fstat(descriptor, &status) != 0 ||
        status.st_size < MAILBOX_DATA)
        return close(descriptor) == 0 || FAIL_ERRNO(err, "cannot reach process %u", pid);
    struct mailbox *mailbox =
        mmap(NULL, sizeof *mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    bool ok = (mailbox != MAP_FAILED || FAIL_ERRNO(err, "cannot reach process %u", pid)) &&
              (mailbox->version == MAILBOX_VERSION ||
               FAIL(err, "process %u has the tracer of another release: use its cudelta", pid));
    bool is_spent = ok && mailbox->state > MAILBOX_ASKED;
    if (ok && !is_spent) {
        ok = ((mailbox_lock(descriptor, MAILBOX_CLIENT) && mailbox->state == MAILBOX_OPEN) ||
              FAIL(err, "another capture of process %u is running: try again after it", pid)) &&
             ARRAY_PUSH(&targets->all, err, (struct target){pid, descriptor, mailbox, false});
        if (ok)
            return true;
    }
    if (mailbox != MAP_FAILED)
        munmap(mailbox, sizeof *mailbox);
    close(descriptor);
    return ok;
}

static bool look_in(struct search *search, struct targets *targets, unsigned pid, struct error *err)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/fd", pid);
    DIR *folder = opendir(path);
    search->was_denied |= !folder && (errno == EACCES || errno == EPERM);
    bool ok = true;
    for (const struct dirent *entry; ok && folder && (entry = readdir(folder));) {
        char link[64] = "";
        if (readlinkat(dirfd(folder), entry->d_name, link, sizeof link - 1) < 0)
            search->was_denied |= errno == EACCES || errno == EPERM;
        if (!text_starts_with(link, "/memfd:" MAILBOX_NAME))
            continue;
        int descriptor = openat(dirfd(folder), entry->d_name, O_RDWR | O_CLOEXEC);
        search->was_denied |= descriptor < 0 && errno != ENOENT;
        ok = descriptor < 0 || add_target(targets, pid, descriptor, err);
    }
    if (folder)
        closedir(folder);
    bool has_tracer = holds_entry(pid, "maps", '\n', TRACER_FILE_NAME);
    search->has_tracer |= has_tracer;
    search->has_mode |= has_tracer && (holds_entry(pid, "environ", '\0', VARIABLE_ON_DEMAND "=") ||
                                       holds_entry(pid, "environ", '\0', VARIABLE_KEEP "="));
    return ok;
}

/* `record`, a shell or torchrun may stand between the user's PID and the one that uses CUDA. */
static bool look_in_tree(struct search *search, struct targets *targets, unsigned pid,
                         struct error *err)
{
    if (pid == (unsigned)getpid())
        return true;
    bool ok = look_in(search, targets, pid, err);
    for (size_t i = 0; ok && i < search->processes.count; i++) {
        struct process *process = &search->processes.items[i];
        if (process->parent != pid || process->is_wanted)
            continue;
        process->is_wanted = true;
        ok = look_in_tree(search, targets, process->pid, err);
    }
    return ok;
}

static bool explain_absence(const struct search *search, unsigned pid, struct error *err)
{
    if (search->was_denied)
        return FAIL(err,
                    "only the user of process %u, or root, may capture it; in a container, "
                    "root needs --cap-add SYS_PTRACE for another user's process",
                    pid);
    if (search->has_mode)
        return FAIL(err,
                    "process %u has not started CUDA yet, or has stopped recording; its "
                    "stderr says `cudelta capture` once it is ready",
                    pid);
    return FAIL(err, "process %u is %s: start it with `cudelta record --on-demand` or `--keep`",
                pid,
                search->has_tracer ? "recording to a file, and takes no captures" : "not traced");
}

bool targets_find(struct targets *targets, unsigned pid, struct error *err)
{
    struct search search = {0};
    unsigned parent;
    if (!read_parent(pid, &parent))
        return FAIL(err, "no process %u is running", pid);
    bool ok = list_processes(&search, err) && look_in_tree(&search, targets, pid, err) &&
              (targets->all.count > 0 || explain_absence(&search, pid, err));
    ARRAY_FREE(&search.processes);
    return ok;
}

void targets_free(struct targets *targets)
{
    for (size_t i = 0; i < targets->all.count; i++) {
        munmap(targets->all.items[i].mailbox, sizeof(struct mailbox));
        close(targets->all.items[i].descriptor);
    }
    ARRAY_FREE(&targets->all);
}

#include "cli/rounds/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/compare/side.h"
#include "cli/commands/command.h"
#include "cli/launch/caller.h"
#include "cli/launch/child.h"
#include "cli/notice.h"
#include "cli/output_file.h"
#include "common/recording.h"
#include "common/temporary.h"
#include "common/text.h"
#include "parser/load.h"

enum { MOST_OUTPUT_SHOWN = 64 * 1024 };

static volatile sig_atomic_t was_interrupted;
static struct sigaction usual_action;

/* A second one ends the program as usual. */
static void note_interrupt(int number)
{
    was_interrupted = true;
    sigaction(number, &usual_action, NULL);
}

bool runner_was_interrupted(void)
{
    return was_interrupted;
}

static bool join(char path[PATH_MAX], const char *folder, const char *name, struct error *err)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ||
           FAIL(err, "%.200s: the path is too long", folder);
}

static bool path_of_trace(char path[PATH_MAX], const char *folder, int side, unsigned number,
                          struct error *err)
{
    char name[32];
    if (number > 0)
        snprintf(name, sizeof name, "%c.%u" TRACE_EXTENSION, "ab"[side], number);
    else
        snprintf(name, sizeof name, "deep-%c" TRACE_EXTENSION, "ab"[side]);
    return join(path, folder, name, err);
}

static bool may_replace(const char *path, bool replaces, struct error *err)
{
    if (output_file_is_input(path))
        return FAIL(err, "%.900s is one of the saved runs: keep the new ones elsewhere", path);
    return replaces || FAIL(err, "%.900s exists; --force replaces that comparison's traces", path);
}

/* All of them go, or those of a longer comparison would mix with the new ones in a.*.cudelta. */
static bool clear_traces(const char *folder, bool replaces, struct error *err)
{
    char path[PATH_MAX];
    /* The first pass only checks. */
    for (int pass = 0; pass < 2 * SIDE_COUNT; pass++) {
        for (unsigned number = 0;; number++) {
            if (!path_of_trace(path, folder, pass % SIDE_COUNT, number, err))
                return false;
            bool exists = access(path, F_OK) == 0;
            if (!exists && number > 0)
                break;
            if (exists && !may_replace(path, replaces, err))
                return false;
            if (exists && pass >= SIDE_COUNT && unlink(path) != 0)
                return FAIL_ERRNO(err, "cannot remove %.900s", path);
        }
    }
    return true;
}

static bool make_folder(const char *folder, struct error *err)
{
    bool is_new = mkdir(folder, 0777) == 0;
    int descriptor = is_new || errno == EEXIST ? open(folder, O_DIRECTORY | O_CLOEXEC) : -1;
    bool ok = (descriptor >= 0 && (!is_new || caller_give_file(descriptor))) ||
              FAIL_ERRNO(err, "cannot make the folder %s", folder);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

bool runner_open(struct runner *runner, const char *folder, bool replaces, struct error *err)
{
    runner->folder = folder;
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    if (sigaction(SIGINT, NULL, &usual_action) == 0 && usual_action.sa_handler != SIG_IGN)
        sigaction(SIGINT, &action, NULL);
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    if (!join(runner->scratch, parent, "cudelta-XXXXXX", err))
        return false;
    if (!temporary_folder(runner->scratch))
        return FAIL_ERRNO(err, "cannot make a folder in %s", parent);
    return join(runner->log, runner->scratch, "output", err) &&
           (!folder || (make_folder(folder, err) && clear_traces(folder, replaces, err)));
}

void runner_close(struct runner *runner)
{
    temporary_remove(runner->scratch);
    sigaction(SIGINT, &usual_action, NULL);
}

struct job {
    const char *log, *command;
    const char *trace; /* NULL if it is not recorded */
    bool is_deep;
};

/* `record` would expand a % in the path. */
static int record(const struct job *job)
{
    char name[2 * PATH_MAX], *end = name;
    for (const char *at = job->trace; *at; at++)
        end = *at == '%' ? stpcpy(end, "%%") : mempcpy(end, at, 1);
    *end = '\0';
    char *arguments[] = {
        "record", "-o", name, job->is_deep ? "--deep" : "--", "/bin/sh", "-c", (char *)job->command,
        NULL};
    optind = 0;
    return record_command.run(COUNT_OF(arguments) - 1, arguments);
}

static int do_job(void *context)
{
    const struct job *job = context;
    sigaction(SIGINT, &usual_action, NULL);
    int in = open("/dev/null", O_RDONLY | O_CLOEXEC);
    /* A new file, since something that the last command left running may still write to its own. */
    unlink(job->log);
    int out = open(job->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (in >= 0 && out >= 0 && dup2(in, STDIN_FILENO) >= 0 && dup2(out, STDOUT_FILENO) >= 0 &&
        dup2(out, STDERR_FILENO) >= 0) {
        if (job->trace)
            return record(job);
        execl("/bin/sh", "sh", "-c", job->command, (char *)NULL);
    }
    notice("cannot run %s: %s", job->command, strerror(errno));
    return EXIT_NOT_EXECUTABLE;
}

/* Its end, but for what `record` says of a trace that will not be used. */
static void show_output(const struct job *job)
{
    FILE *log = fopen(job->log, "re");
    if (!log)
        return;
    notice_progress_end();
    if (fseek(log, -MOST_OUTPUT_SHOWN, SEEK_END) == 0)
        notice("only the end of the output follows");
    char *line = NULL;
    size_t room = 0;
    for (ssize_t size; (size = getline(&line, &room, log)) > 0;) {
        if (job->trace && text_starts_with(line, "cudelta: ") &&
            text_contains(line, text_base_name(job->trace)) && !text_contains(line, "cannot"))
            continue;
        fwrite(line, 1, (size_t)size, stderr);
        if (line[size - 1] != '\n')
            putc('\n', stderr);
    }
    free(line);
    fclose(log);
}

static enum run_outcome run_job(struct job *job, struct error *err)
{
    struct child_result result = {0};
    if (!was_interrupted && !child_call(do_job, job, 0, &result, err))
        return RUN_ERROR;
    if (was_interrupted || result.was_interrupted) {
        was_interrupted = true;
        return RUN_INTERRUPTED;
    }
    if (result.status == 0)
        return RUN_DONE;
    show_output(job);
    error_set(err, "'%.900s' failed with status %d", job->command, result.status);
    return RUN_FAILED;
}

enum run_outcome runner_run(struct runner *runner, const char *command, struct error *err)
{
    return run_job(&(struct job){.log = runner->log, .command = command}, err);
}

/* A trace that is not kept goes by its command. */
static bool load_trace(const struct job *job, bool is_kept, struct run_set *runs, struct error *err)
{
    if (!load_runs(job->trace, &(struct load_options){.run_number = 1}, runs, err))
        return false;
    struct run *run = runs->items[runs->count - 1];
    if (!is_kept)
        run->name = job->command;
    return true;
}

enum run_outcome runner_record(struct runner *runner, const char *command, int side,
                               unsigned number, struct run_set *runs, struct error *err)
{
    char path[PATH_MAX];
    if (!path_of_trace(path, runner->folder ? runner->folder : runner->scratch, side, number, err))
        return RUN_ERROR;
    struct job job = {runner->log, command, path, number == 0};
    enum run_outcome outcome = run_job(&job, err);
    if (outcome == RUN_DONE && !load_trace(&job, runner->folder, runs, err)) {
        show_output(&job);
        outcome = RUN_ERROR;
    }
    /* An unfinished run must not pass for a sample later. */
    if (!runner->folder || outcome != RUN_DONE)
        unlink(path);
    return outcome;
}

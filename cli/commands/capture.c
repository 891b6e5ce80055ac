#include <errno.h>
#include <getopt.h>
#include <sys/stat.h>

#include "cli/capture/collect.h"
#include "cli/commands/command.h"
#include "cli/launch/caller.h"
#include "cli/launch/outcome.h"
#include "cli/notice.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "common/quantity.h"
#include "common/recording.h"
#include "common/text.h"

static const char help[] =
    "Usage: cudelta capture [OPTIONS] PID\n\n"
    "Gets a trace from a program that was started by `cudelta record` to wait on\n"
    "demand or to keep its latest stretch, and from its children. The program runs\n"
    "on. Only its own user and root may ask.\n\n"
    "A capture on demand can crash the program, though rarely. Where that is too\n"
    "costly, use the flight recorder.\n\n"
    "  -o, --output FILE   the trace; %p is PID, %h the host name and %t the time\n"
    "                      (default: capture-%t-%p.cudelta)\n"
    "  -f, --force         replace FILE if it exists\n"
    "      --duration TIME record this long from now (default: 5s on demand; from a\n"
    "                      flight recorder, the stretch that has just passed)\n\n"
    "Examples:\n"
    "  cudelta record --on-demand -- python serve.py &\n"
    "  cudelta capture $! --duration 10s -o slow.cudelta\n";

struct request {
    unsigned pid;
    const char *output;
    int64_t duration_ns;
    bool replaces;
};

static bool write_capture(const struct request *request, struct targets *targets, const char *path,
                          struct error *err)
{
    struct output_file file;
    umask(077); /* whoever may not ask for a capture may not read one */
    if (!output_file_open(&file, path, request->replaces, err))
        return false;
    if (!caller_give_file(fileno(file.stream)))
        notice("%s will belong to root: %s", path, strerror(errno));
    if (collect_capture(targets, request->duration_ns, file.stream, err))
        return output_file_commit(&file, err);
    output_file_abandon(&file);
    return false;
}

static bool capture(const struct request *request, struct error *err)
{
    struct recording_run run;
    struct targets targets = {0};
    char path[PATH_MAX];
    recording_run_begin(&run);
    run.pid = request->pid;
    if (!recording_path(&run, request->output, path, err))
        return false;
    const char *name = recording_relative_path(&run, path);
    bool ok =
        targets_find(&targets, request->pid, err) && write_capture(request, &targets, name, err);
    targets_free(&targets);
    if (ok)
        outcome_tell(path, name);
    return ok;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"force", no_argument, NULL, 'f'},
        {"duration", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {.output = "capture-%t-%p" TRACE_EXTENSION};
    for (int option; (option = getopt_long(argc, argv, ":o:fh", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(help, stdout) < 0 ? EXIT_BAD_INPUT : EXIT_DONE;
        if (option == 'o')
            request.output = optarg;
        else if (option == 'f')
            request.replaces = true;
        else if (option != 'd')
            return notice_bad_option("capture", option, argv);
        else if (!quantity_parse_duration(optarg, &request.duration_ns) || !request.duration_ns)
            return notice_bad_usage("capture", "--duration takes a time such as 5s, not '%s'",
                                    optarg);
    }
    if (optind + 1 != argc)
        return notice_bad_usage("capture", "give one process ID");
    if (!parse_positive(argv[optind], &request.pid))
        return notice_bad_usage("capture", "'%s' is no process ID", argv[optind]);
    if (text_equals(request.output, "-"))
        return notice_bad_usage("capture", "-o takes a file, not standard output");
    struct error err;
    return capture(&request, &err) ? EXIT_DONE : notice_failure(&err);
}

const struct command capture_command = {"capture", "get a trace from a program that is running",
                                        run};

#include <signal.h>
#include <sys/stat.h>

#include "cli/commands/command.h"
#include "cli/launch/caller.h"
#include "cli/launch/child.h"
#include "cli/launch/settings.h"
#include "cli/launch/tracer.h"
#include "cli/notice.h"
#include "cli/options.h"
#include "cli/render/html/page.h"
#include "cli/rounds/rounds.h"
#include "cli/show.h"
#include "common/quantity.h"
#include "common/text.h"

enum { USUAL_ROUNDS = 30, USUAL_MINUTES = 30 };

/* What `git bisect run` takes for a commit that cannot be tested, and for giving up. */
enum { BISECT_SKIP = 125, BISECT_ABORT = 128 };

enum {
    OPTION_MAX_RUNS = DIFF_OPTION_END,
    OPTION_MAX_TIME,
    OPTION_WARMUP,
    OPTION_PREPARE,
    OPTION_NO_DEEP,
    OPTION_BISECT,
    OPTION_SETTING,
};

struct request {
    struct diff_options diff;
    struct rounds_options rounds;
    const char *folder;
    size_t prepare_count;
    bool bisects;
};

static int print_help(void)
{
    printf("Usage: cudelta compare 'COMMAND A' 'COMMAND B' [OPTIONS]\n"
           "       cudelta compare A1 A2... --vs 'COMMAND B' [OPTIONS]\n\n"
           "Records two shell commands in turns, until it is clear whether B is slower than\n"
           "A, and says why. Either side can be saved traces or digests instead. Ctrl-C\n"
           "prints what is known so far.\n\n"
           "  --max-runs N      stop after N runs a side (default: %d)\n"
           "  --max-time TIME   begin no round that would end after TIME (default: %dm)\n"
           "  --warmup N        first run each command N times, unrecorded\n"
           "  --prepare COMMAND run this before each run; given twice, A's and then B's\n"
           "  -o, --output DIR  keep the traces there; --force replaces earlier ones\n"
           "  --no-deep         make no last round with --deep where a kernel is to blame\n"
           "  --bisect          exit as 'git bisect run' expects: 0 good, 1 slower, 125 if a\n"
           "                    command fails or it cannot be told, 128 for bad usage\n"
           "%s%s\n"
           "It also takes the options of 'cudelta record' that say what to record, such as\n"
           "--delay, --duration, --graphs and --deep.\n\n"
           "Examples:\n"
           "  cudelta compare 'old/bin/python infer.py' 'new/bin/python infer.py'\n"
           "  cudelta compare './app' 'CUDA_MODULE_LOADING=LAZY ./app' --fail-over 5%%\n"
           "  cudelta compare jetpack5.*.cudelta --vs 'python infer.py'\n"
           "  git bisect run cudelta compare ok.*.cudelta --vs ./app --prepare make --bisect\n",
           USUAL_ROUNDS, USUAL_MINUTES, diff_options_help, view_options_help);
    return EXIT_DONE;
}

static bool take_prepare(struct request *request, const char *command, struct error *err)
{
    if (request->prepare_count++ == 0)
        request->rounds.prepares[SIDE_A] = command;
    request->rounds.prepares[SIDE_B] = command;
    return request->prepare_count <= SIDE_COUNT ||
           FAIL(err, "--prepare goes once for both sides, or twice: for A and for B");
}

static bool take_option(struct request *request, int option, const char *value, struct error *err)
{
    struct rounds_options *rounds = &request->rounds;
    switch (option) {
    case OPTION_MAX_RUNS:
        return parse_positive(value, &rounds->most_rounds) ||
               FAIL(err, "--max-runs takes a number from 1, not '%s'", value);
    case OPTION_MAX_TIME:
        return quantity_parse_duration(value, &rounds->most_ns) ||
               FAIL(err, "--max-time takes a time such as 90s or 10m, not '%s'", value);
    case OPTION_WARMUP:
        rounds->warmups = 0;
        return text_equals(value, "0") || parse_positive(value, &rounds->warmups) ||
               FAIL(err, "--warmup takes a number of runs, not '%s'", value);
    case OPTION_PREPARE:
        return take_prepare(request, value, err);
    case OPTION_NO_DEEP:
    case OPTION_BISECT:
        rounds->may_go_deep = false;
        return true;
    case 'o':
        request->folder = value;
        return true;
    default:
        return option >= OPTION_SETTING
                   ? set_variable(recording_settings[option - OPTION_SETTING].variable,
                                  value ? value : "1", err)
                   : diff_options_take(&request->diff, option == 'f' ? VIEW_FORCE : option, value,
                                       err);
    }
}

/* A program is a command. Its name decides for a trace on a FAT drive, where all is executable. */
static bool is_saved(const char *operand)
{
    struct stat status;
    bool exists = stat(operand, &status) == 0;
    if (text_ends_with(operand, TRACE_EXTENSION) || text_ends_with(operand, ".digest"))
        return exists || !strchr(operand, ' ');
    return text_equals(operand, "-") ||
           (exists && !(S_ISREG(status.st_mode) && (status.st_mode & 0111)));
}

static bool find_commands(struct request *request, struct error *err)
{
    const struct diff_options *diff = &request->diff;
    size_t counts[] = {diff->first_of_b, diff->operands.count - diff->first_of_b};
    for (size_t i = 0; i < diff->operands.count; i++) {
        int side = i < diff->first_of_b ? SIDE_A : SIDE_B;
        const char *operand = diff->operands.items[i];
        if (is_saved(operand))
            continue;
        if (counts[side] > 1)
            return FAIL(err,
                        "'%s' is no saved run, and a command is all of its side: put it in quotes",
                        operand);
        request->rounds.commands[side] = operand;
    }
    return true;
}

/* What would go wrong in every run, or after the last, is better told before the first. */
static bool check_ahead(struct request *request, struct error *err)
{
    struct recording_options recording;
    char tracer[PATH_MAX];
    if (!request->rounds.commands[SIDE_A] && !request->rounds.commands[SIDE_B])
        return true;
    if (!caller_restore_variables(err) || !recording_read_options(&recording, err) ||
        !tracer_locate(tracer, err))
        return false;
    request->rounds.may_go_deep &= !recording.deep;
    if (recording.on_demand)
        return FAIL(err, "--on-demand records nothing unasked, so it does not go with compare");
    return request->diff.view.format != OUTPUT_HTML || html_check(&request->diff.view, err);
}

static bool load_saved(struct rounds *rounds, struct error *err)
{
    const struct diff_options *diff = rounds->diff;
    for (size_t i = 0; i < diff->operands.count; i++) {
        int side = i < diff->first_of_b ? SIDE_A : SIDE_B;
        if (!rounds->options->commands[side] &&
            !inputs_load(&rounds->sides[side], diff->operands.items[i], diff->view.run_number,
                         &diff->view.digest.selection, DIGEST_WHOLE, err))
            return false;
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        print_warnings(&rounds->sides[side].runs);
    return true;
}

static int status_for_bisect(const struct comparison *comparison, double limit)
{
    if (!isnan(limit)) {
        int status = apply_gate(comparison, limit);
        return status == EXIT_CANNOT_TELL ? BISECT_SKIP : status;
    }
    if (comparison->verdict == VERDICT_INCONCLUSIVE || comparison->programs_differ)
        return BISECT_SKIP;
    return comparison->verdict == VERDICT_SLOWER ? EXIT_SLOWER : EXIT_DONE;
}

static int conclude(const struct request *request, const struct rounds *rounds)
{
    struct error err;
    struct view_options view = request->diff.view;
    view.rounds = &rounds->summary;
    if (!rounds->comparison)
        notice("interrupted before each side had run once");
    else if (!show_diff(rounds->comparison, &view, &err))
        return notice_failure(&err);
    if (!rounds->comparison || runner_was_interrupted())
        return EXIT_BY_SIGNAL + SIGINT;
    return request->bisects ? status_for_bisect(rounds->comparison, request->diff.limit)
                            : apply_gate(rounds->comparison, request->diff.limit);
}

static int compare(struct request *request)
{
    struct error err;
    struct rounds rounds = {.options = &request->rounds, .diff = &request->diff};
    enum run_outcome outcome = RUN_ERROR;
    if (check_ahead(request, &err) && load_saved(&rounds, &err)) {
        if (runner_open(&rounds.runner, request->folder, request->diff.view.force, &err))
            outcome = rounds_play(&rounds, &err);
        runner_close(&rounds.runner);
    }
    int status = outcome == RUN_DONE ? conclude(request, &rounds) : notice_failure(&err);
    rounds_free(&rounds);
    return outcome == RUN_FAILED && request->bisects ? BISECT_SKIP : status;
}

static int next_option(int argc, char **argv)
{
    static const struct option own[] = {
        {"max-runs", required_argument, NULL, OPTION_MAX_RUNS},
        {"max-time", required_argument, NULL, OPTION_MAX_TIME},
        {"warmup", required_argument, NULL, OPTION_WARMUP},
        {"prepare", required_argument, NULL, OPTION_PREPARE},
        {"output", required_argument, NULL, 'o'},
        {"no-deep", no_argument, NULL, OPTION_NO_DEEP},
        {"bisect", no_argument, NULL, OPTION_BISECT},
        DIFF_LONG_OPTIONS,
    };
    struct option options[COUNT_OF(own) + MOST_SETTINGS + 1] = {{0}};
    memcpy(options, own, sizeof own);
    list_settings(options + COUNT_OF(own), OPTION_SETTING);
    return getopt_long(argc, argv, "-:ho:f", options, NULL);
}

static int parse_and_compare(struct request *request, int argc, char **argv)
{
    struct error err;
    int status = EXIT_DONE;
    /* It reads on after a fault, since a later --bisect decides the status for that. */
    for (int option; (option = next_option(argc, argv)) != -1;) {
        request->bisects |= option == OPTION_BISECT;
        if (status != EXIT_DONE)
            continue;
        if (option == 'h')
            return print_help();
        if (option == '?' || option == ':')
            status = notice_bad_option("compare", option, argv);
        else if (!take_option(request, option, optarg, &err))
            status = notice_bad_usage("compare", "%s", err.message);
    }
    if (status != EXIT_DONE)
        return status;
    if (!diff_options_finish(&request->diff, argv + optind, &err))
        return notice_bad_usage("compare", "%s, and each command in quotes", err.message);
    return find_commands(request, &err) ? compare(request)
                                        : notice_bad_usage("compare", "%s", err.message);
}

static int run(int argc, char **argv)
{
    struct request request = {.diff = diff_defaults(),
                              .rounds = {.most_rounds = USUAL_ROUNDS,
                                         .most_ns = USUAL_MINUTES * INT64_C(60000000000),
                                         .may_go_deep = true}};
    int status = parse_and_compare(&request, argc, argv);
    ARRAY_FREE(&request.diff.operands);
    return status == EXIT_BAD_INPUT && request.bisects ? BISECT_ABORT : status;
}

const struct command compare_command = {
    "compare", "run two commands in turns until it is clear which is slower, and why", run};

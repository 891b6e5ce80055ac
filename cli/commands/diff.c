#include <math.h>

#include "analyzer/account/account.h"
#include "cli/commands/command.h"
#include "cli/notice.h"
#include "cli/options.h"
#include "cli/show.h"
#include "common/text.h"
#include "parser/model/operators.h"

enum { OPERAND = 1 }; /* what getopt_long returns for one, when its options begin with '-' */
enum { OPTION_VS = VIEW_OPTION_END, OPTION_FAIL_OVER, OPTION_METRIC, OPTION_MIX };

struct request {
    struct view_options view;
    enum metric metric;
    bool ignores_mix;
    double limit; /* NAN with no gate */
    ARRAY(const char *) paths;
    size_t first_of_b; /* 0 until --vs */
    unsigned run_of_a; /* 0 unless --run came twice, when the second is B's */
};

static int print_help(void)
{
    printf("Usage: cudelta diff A B [OPTIONS]\n"
           "       cudelta diff A1 A2... --vs B1 B2... [OPTIONS]\n\n"
           "Says whether B is slower than A, and why. Each is a trace, another tool's\n"
           "output, a folder of such files, or - for standard input. With several runs a\n"
           "side, the noise between runs is measured.\n\n"
           "  --fail-over N%%    exit 1 if B is shown to be slower by more than N%%, and 3 if\n"
           "                    that cannot be told\n"
           "  --metric NAME     compare wall, gpu, active, p99 or startup time (default: wall\n"
           "                    where both sides have a timeline and are not paced)\n"
           "  --mix ignore      the requests differ: compare each type of step with its like\n"
           "%s\n"
           "Examples:\n"
           "  cudelta diff old.cudelta new.cudelta\n"
           "  cudelta diff nvprof.txt nsys.sqlite --markdown\n"
           "  cudelta diff post.txt post.txt --run 1 --run 2    # A's run, then B's\n"
           "  cudelta diff main.*.cudelta --vs branch.*.cudelta --fail-over 5%%\n",
           view_options_help);
    return EXIT_DONE;
}

static bool take_metric(struct request *request, const char *name, struct error *err)
{
    for (request->metric = METRIC_WALL; request->metric < METRIC_COUNT; request->metric++)
        if (text_equals(name, metric_name(request->metric)))
            return true;
    return FAIL(err, "--metric takes wall, gpu, active, p99 or startup, not '%s'", name);
}

static bool take_option(struct request *request, int option, const char *value, struct error *err)
{
    switch (option) {
    case OPERAND:
        return ARRAY_PUSH(&request->paths, err, value);
    case OPTION_VS:
        if (request->first_of_b > 0 || request->paths.count == 0)
            return FAIL(err, "--vs goes once, between A's runs and B's");
        request->first_of_b = request->paths.count;
        return true;
    case OPTION_FAIL_OVER:
        return parse_percentage(value, &request->limit) ||
               FAIL(err, "--fail-over takes a percentage such as 5%%, not '%s'", value);
    case OPTION_METRIC:
        return take_metric(request, value, err);
    case OPTION_MIX:
        request->ignores_mix = text_equals(value, "ignore");
        return request->ignores_mix || FAIL(err, "--mix takes ignore, not '%s'", value);
    case VIEW_RUN:
        if (request->run_of_a)
            return FAIL(err, "--run goes once for both sides, or twice: for A and for B");
        request->run_of_a = request->view.run_number;
        return view_options_take(&request->view, option, value, err);
    default:
        return view_options_take(&request->view, option, value, err);
    }
}

static bool check_operands(struct request *request, struct error *err)
{
    if (request->first_of_b == 0 && request->paths.count != 2)
        return FAIL(err, "give A and B, or several runs a side with --vs between them");
    if (request->first_of_b == request->paths.count)
        return FAIL(err, "give B's runs after --vs");
    request->first_of_b += request->first_of_b == 0;
    size_t from_stdin = 0;
    for (size_t i = 0; i < request->paths.count; i++)
        from_stdin += text_equals(request->paths.items[i], "-");
    return from_stdin <= 1 || FAIL(err, "only one run can come from standard input");
}

static int apply_gate(const struct comparison *comparison, double limit)
{
    enum gate gate = isnan(limit) ? GATE_PASSED : comparison_gate(comparison, limit);
    if (gate == GATE_PASSED)
        return EXIT_DONE;
    fflush(stdout);
    notice("%s B is slower by more than %g%%",
           gate == GATE_FAILED ? "failed:" : "cannot tell whether", limit * 100);
    return gate == GATE_FAILED ? EXIT_SLOWER : EXIT_CANNOT_TELL;
}

static int diff(const struct request *request)
{
    struct error err;
    struct run_set runs[SIDE_COUNT] = {{0}};
    bool ok = true;
    for (size_t i = 0; ok && i < request->paths.count; i++) {
        int side = i < request->first_of_b ? SIDE_A : SIDE_B;
        unsigned number =
            side == SIDE_A && request->run_of_a ? request->run_of_a : request->view.run_number;
        ok = load_argument(request->paths.items[i], number, &runs[side], &err);
    }
    struct plan_options plan = request->view.digest;
    plan.wants_tail = request->metric == METRIC_P99;
    struct digest_set digests[SIDE_COUNT] = {{0}};
    ok = ok && operators_align(runs, SIDE_COUNT, &err) &&
         digests_make(digests, runs, SIDE_COUNT, &plan, &err);
    run_set_free(&runs[SIDE_A]);
    run_set_free(&runs[SIDE_B]);
    struct comparison_options options = {request->metric, request->ignores_mix, plan.parameters};
    struct comparison *comparison = ok ? comparison_new(digests, &options, &err) : NULL;
    int status = comparison && show_diff(comparison, &request->view, &err)
                     ? apply_gate(comparison, request->limit)
                     : notice_failure(&err);
    comparison_free(comparison);
    digest_set_free(&digests[SIDE_A]);
    digest_set_free(&digests[SIDE_B]);
    return status;
}

static int parse_and_diff(struct request *request, int argc, char **argv)
{
    static const struct option long_options[] = {
        {"vs", no_argument, NULL, OPTION_VS},
        {"fail-over", required_argument, NULL, OPTION_FAIL_OVER},
        {"metric", required_argument, NULL, OPTION_METRIC},
        {"mix", required_argument, NULL, OPTION_MIX},
        VIEW_LONG_OPTIONS,
        {0},
    };
    struct error err;
    bool ok = true;
    for (int option; ok && (option = getopt_long(argc, argv, "-:h", long_options, NULL)) != -1;) {
        if (option == 'h')
            return print_help();
        if (option == '?' || option == ':')
            return notice_bad_option("diff", option, argv);
        ok = take_option(request, option, optarg, &err);
    }
    for (; ok && optind < argc; optind++)
        ok = take_option(request, OPERAND, argv[optind], &err);
    return ok && check_operands(request, &err) ? diff(request)
                                               : notice_bad_usage("diff", "%s", err.message);
}

static int run(int argc, char **argv)
{
    struct request request = {.view = {.digest = plan_defaults()}, .limit = NAN};
    int status = parse_and_diff(&request, argc, argv);
    ARRAY_FREE(&request.paths);
    return status;
}

const struct command diff_command = {"diff", "say why one run is slower than another", run};

#include "cli/commands/command.h"
#include "cli/diff_options.h"
#include "cli/inputs.h"
#include "cli/notice.h"
#include "cli/options.h"
#include "cli/show.h"
#include "common/parallel.h"
#include "common/text.h"

struct request {
    struct diff_options options;
    unsigned run_of_a; /* 0 unless --run came twice, when the second is B's */
};

static int print_help(void)
{
    printf("Usage: cudelta diff A B [OPTIONS]\n"
           "       cudelta diff A1 A2... --vs B1 B2... [OPTIONS]\n\n"
           "Says whether B is slower than A, and why. Each is a trace, a digest, another\n"
           "tool's output, a folder of such files, or - for standard input. With several\n"
           "runs a side, the noise between runs is measured.\n\n"
           "%s"
           "%s\n"
           "Examples:\n"
           "  cudelta diff old.cudelta new.cudelta\n"
           "  cudelta diff nvprof.txt nsys.sqlite --markdown\n"
           "  cudelta diff post.txt post.txt --run 1 --run 2    # A's run, then B's\n"
           "  cudelta diff main.*.cudelta --vs branch.*.cudelta --fail-over 5%%\n",
           diff_options_help, view_options_help);
    return EXIT_DONE;
}

static bool take_option(struct request *request, int option, const char *value, struct error *err)
{
    if (option == VIEW_RUN && request->run_of_a)
        return FAIL(err, "--run goes once for both sides, or twice: for A and for B");
    if (option == VIEW_RUN)
        request->run_of_a = request->options.view.run_number;
    return diff_options_take(&request->options, option, value, err);
}

struct loading {
    const struct request *request;
    struct inputs *sides;
};

static bool load_side(void *context, size_t side, struct error *err)
{
    const struct loading *loading = context;
    const struct diff_options *options = &loading->request->options;
    unsigned number = side == SIDE_A && loading->request->run_of_a ? loading->request->run_of_a
                                                                   : options->view.run_number;
    size_t end = side == SIDE_A ? options->first_of_b : options->operands.count;
    for (size_t i = side == SIDE_A ? 0 : options->first_of_b; i < end; i++)
        if (!inputs_load(&loading->sides[side], options->operands.items[i], number,
                         &options->view.digest.selection, DIGEST_WHOLE, err))
            return false;
    return true;
}

static int diff(const struct request *request)
{
    const struct diff_options *options = &request->options;
    struct error err;
    struct inputs sides[SIDE_COUNT] = {0};
    bool ok = parallel_each(SIDE_COUNT, load_side, &(struct loading){request, sides}, &err);
    for (int side = 0; ok && side < SIDE_COUNT; side++)
        print_warnings(&sides[side].runs);
    struct digest_set digests[SIDE_COUNT];
    ok = ok && inputs_digest(digests, sides, &options->view.digest, &options->comparison, &err);
    run_set_free(&sides[SIDE_A].runs);
    run_set_free(&sides[SIDE_B].runs);
    struct comparison *comparison = ok ? comparison_new(digests, &options->comparison, &err) : NULL;
    int status = comparison && show_diff(comparison, &options->view, &err)
                     ? apply_gate(comparison, options->limit)
                     : notice_failure(&err);
    comparison_free(comparison);
    inputs_free(&sides[SIDE_A]);
    inputs_free(&sides[SIDE_B]);
    return status;
}

static int parse_and_diff(struct request *request, int argc, char **argv)
{
    static const struct option long_options[] = {DIFF_LONG_OPTIONS, {0}};
    struct error err;
    bool ok = true;
    for (int option; ok && (option = getopt_long(argc, argv, "-:h", long_options, NULL)) != -1;) {
        if (option == 'h')
            return print_help();
        if (option == '?' || option == ':')
            return notice_bad_option("diff", option, argv);
        ok = take_option(request, option, optarg, &err);
    }
    return ok && diff_options_finish(&request->options, argv + optind, &err)
               ? diff(request)
               : notice_bad_usage("diff", "%s", err.message);
}

static int run(int argc, char **argv)
{
    struct request request = {.options = diff_defaults()};
    int status = parse_and_diff(&request, argc, argv);
    ARRAY_FREE(&request.options.operands);
    return status;
}

const struct command diff_command = {"diff", "say why one run is slower than another", run};

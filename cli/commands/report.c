#include "cli/commands/command.h"
#include "cli/inputs.h"
#include "cli/notice.h"
#include "cli/show.h"

static int print_help(void)
{
    printf("Usage: cudelta report RUN [OPTIONS]\n\n"
           "Says where a run's time went, and what could be recovered. RUN is a trace, a\n"
           "digest, another tool's output, a folder of such files, or - for standard input.\n\n"
           "%s\n"
           "Examples:\n"
           "  cudelta report run.cudelta\n"
           "  cudelta report profile.sqlite --kernel gemm\n"
           "  cudelta report trace.json.gz --html report.html\n",
           view_options_help);
    return EXIT_DONE;
}

static int report(const char *path, const struct view_options *options)
{
    struct error err;
    struct digest *digest =
        digest_of_argument(path, options->run_number, &options->digest, DIGEST_WHOLE, &err);
    bool ok = digest && show_report(digest, options, &err);
    digest_free(digest);
    return ok ? EXIT_DONE : notice_failure(&err);
}

static int run(int argc, char **argv)
{
    static const struct option long_options[] = {VIEW_LONG_OPTIONS, {0}};
    struct view_options options = {.digest = plan_defaults()};
    for (int option; (option = getopt_long(argc, argv, ":h", long_options, NULL)) != -1;) {
        struct error err;
        if (option == 'h')
            return print_help();
        if (option == '?' || option == ':')
            return notice_bad_option("report", option, argv);
        if (!view_options_take(&options, option, optarg, &err))
            return notice_bad_usage("report", "%s", err.message);
    }
    if (argc - optind != 1)
        return notice_bad_usage("report", "give one RUN (files in one folder make one run)");
    return report(argv[optind], &options);
}

const struct command report_command = {"report", "find a run's hotspots", run};

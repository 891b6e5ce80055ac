#include <sys/stat.h>

#include "analyzer/series/history.h"
#include "cli/commands/command.h"
#include "cli/diff_options.h"
#include "cli/inputs.h"
#include "cli/notice.h"
#include "cli/show.h"
#include "common/text.h"

/* A run is needed again if a change turns out to be near it. */
struct series {
    struct diff_options options;
    byte_list *packed; /* each run's digest, as a file; empty where it is a file already */
    struct arena arena;
};

static int print_help(void)
{
    printf("Usage: cudelta history RUN... [OPTIONS]\n\n"
           "Finds the runs at which the time changed, in the order given, and explains each\n"
           "change as a diff does. A RUN is a digest, or anything else that report reads.\n\n"
           "  --metric NAME     follow wall, gpu, active, p99 or startup time (default: wall\n"
           "                    where all runs have a timeline and are not paced)\n"
           "  --mix ignore      the requests differ: explain each type of step by its like\n"
           "%s\n"
           "Examples:\n"
           "  cudelta history nightly/*.digest\n"
           "  cudelta history $(ls -tr runs/*.cudelta) --html history.html\n",
           view_options_help);
    return EXIT_DONE;
}

static bool is_file(const char *path)
{
    struct stat status;
    return !text_equals(path, "-") && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool add_run(struct history *history, struct series *series, size_t index, struct error *err)
{
    const char *path = series->options.operands.items[index];
    struct view_options *view = &series->options.view;
    bool can_read_again = is_file(path);
    struct digest *digest =
        digest_of_argument(path, view->run_number, &view->digest,
                           can_read_again ? DIGEST_HEADLINE : DIGEST_WHOLE, err);
    bool ok = digest && history_add(history, digest, err) &&
              ((digest->is_stored && can_read_again) ||
               digest_write(&series->packed[index], digest, err)) &&
              (index > 0 || keep_cut(&view->digest, digest, &series->arena, err));
    digest_free(digest);
    return ok;
}

static struct digest *whole_digest(void *context, size_t index, struct error *err)
{
    const struct series *series = context;
    const char *path = series->options.operands.items[index];
    const byte_list *packed = &series->packed[index];
    struct input *input = packed->count ? input_open_memory(path, packed->items, packed->count, err)
                                        : input_open(path, err);
    struct digest *digest = input ? digest_read(input, DIGEST_WHOLE, err) : NULL;
    input_close(input);
    if (!digest)
        error_wrap(err, "%s", path);
    return digest;
}

static int follow(struct series *series)
{
    struct error err;
    struct history history = {0};
    size_t count = series->options.operands.count;
    series->options.view.digest.wants_tail = true;
    series->packed = array_new(count, sizeof *series->packed, &err);
    bool ok = series->packed != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_run(&history, series, i, &err);
        notice_progress("history", (double)i / (double)count);
    }
    ok = ok &&
         history_find_changes(&history, series->options.comparison, whole_digest, series, &err);
    notice_progress_end();
    ok = ok && show_history(&history, &series->options.view, &err);
    history_free(&history);
    for (size_t i = 0; series->packed && i < count; i++)
        ARRAY_FREE(&series->packed[i]);
    free(series->packed);
    return ok ? EXIT_DONE : notice_failure(&err);
}

static int parse_and_follow(struct series *series, int argc, char **argv)
{
    static const struct option long_options[] = {{"metric", required_argument, NULL, DIFF_METRIC},
                                                 {"mix", required_argument, NULL, DIFF_MIX},
                                                 VIEW_LONG_OPTIONS,
                                                 {0}};
    struct diff_options *options = &series->options;
    struct error err;
    bool ok = true;
    for (int option; ok && (option = getopt_long(argc, argv, ":h", long_options, NULL)) != -1;) {
        if (option == 'h')
            return print_help();
        if (option == '?' || option == ':')
            return notice_bad_option("history", option, argv);
        ok = diff_options_take(options, option, optarg, &err);
    }
    for (; ok && optind < argc; optind++)
        ok = diff_options_take(options, DIFF_OPERAND, argv[optind], &err);
    if (!ok)
        return notice_bad_usage("history", "%s", err.message);
    const char *only = options->operands.count == 1 ? options->operands.items[0] : NULL;
    if (only && is_folder(only))
        return notice_bad_usage("history", "a folder is one run; for the runs in it, give %s%s*",
                                only, text_ends_with(only, "/") ? "" : "/");
    if (options->operands.count < LEAST_POINTS)
        return notice_bad_usage("history", "give %d runs or more; 'cudelta diff' compares two",
                                LEAST_POINTS);
    if (options->operands.count > MOST_POINTS)
        return notice_bad_usage("history", "give at most %d runs", MOST_POINTS);
    return follow(series);
}

static int run(int argc, char **argv)
{
    struct series series = {.options = diff_defaults()};
    int status = parse_and_follow(&series, argc, argv);
    ARRAY_FREE(&series.options.operands);
    arena_free(&series.arena);
    return status;
}

const struct command history_command = {"history", "find where a series of runs changed, and why",
                                        run};

#include <getopt.h>
#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/export/table.h"
#include "cli/export/tidy.h"
#include "cli/inputs.h"
#include "cli/notice.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "cli/view/units.h"
#include "common/quantity.h"
#include "common/text.h"

static const char help[] =
    "Usage: cudelta export RUN --to sqlite|perfetto|csv|folded|digest -o FILE [OPTIONS]\n"
    "       cudelta export RUN... --to tidy -o FILE [OPTIONS]\n"
    "\n"
    "Writes a run for other tools. RUN is anything that 'cudelta report' reads.\n"
    "\n"
    "  --to sqlite        every table, in one database\n"
    "  --to perfetto      a timeline for Perfetto or chrome://tracing\n"
    "  --to csv           one flat table, for pandas, DuckDB, Spark or a spreadsheet\n"
    "  --to folded        stacks, for speedscope, flamegraph.pl and their like\n"
    "  --to digest        a small file that report, diff, compare and history read\n"
    "                     in place of the trace\n"
    "  --to tidy          many runs as one CSV table of each kernel's time a step\n"
    "  -o, --output FILE  where to write; - is standard output, except for sqlite\n"
    "  --force            replace FILE if it exists\n"
    "  --table NAME       for csv: events, totals, queries, phases, samples,\n"
    "                     environment, processes, devices or run. The default is\n"
    "                     the first of these that the source holds\n"
    "  --from TIME        only what began this long or more after the first event\n"
    "  --to TIME          only what began before this time, such as 2.5s or 300ms\n"
    "  --range NAME       only what began inside the ranges of that name\n"
    "  --step NAME        for digest and tidy: each range called NAME is one step\n"
    "  --run N            which run to take from a file that holds several\n"
    "\n"
    "Examples:\n"
    "  cudelta export run.cudelta --to sqlite -o run.db\n"
    "  cudelta export run.cudelta --to perfetto --from 2s --to 2.5s -o run.json\n"
    "  cudelta export nvprof.log --to csv --table totals -o kernels.csv\n"
    "  cudelta export run.cudelta --to digest -o baseline.digest\n"
    "  cudelta export fleet/*.digest --to tidy -o runs.csv\n";

enum format {
    FORMAT_NONE,
    FORMAT_SQLITE,
    FORMAT_PERFETTO,
    FORMAT_CSV,
    FORMAT_FOLDED,
    FORMAT_DIGEST,
    FORMAT_TIDY
};

struct request {
    char **inputs; /* up to a NULL */
    const char *output, *step_name;
    enum format format;
    const struct table *table;
    struct selection_options selection;
    unsigned run_number;
    bool replaces, wants_help;
};

static int bad_value(const char *option, const char *wanted)
{
    return notice_bad_usage("export", "%s takes %s, not '%s'", option, wanted, optarg);
}

/* --to takes the format, and also the end of the time window. */
static int take_to(struct request *request)
{
    static const char *const names[] = {
        [FORMAT_SQLITE] = "sqlite", [FORMAT_PERFETTO] = "perfetto", [FORMAT_CSV] = "csv",
        [FORMAT_FOLDED] = "folded", [FORMAT_DIGEST] = "digest",     [FORMAT_TIDY] = "tidy"};
    for (enum format format = FORMAT_SQLITE; format <= FORMAT_TIDY; format++) {
        if (!text_equals(optarg, names[format]))
            continue;
        if (request->format && request->format != format)
            return notice_bad_usage("export", "give one format at a time");
        request->format = format;
        return EXIT_DONE;
    }
    if (!quantity_parse_duration(optarg, &request->selection.to))
        return bad_value("--to", "sqlite, perfetto, csv, folded, digest, tidy or a time");
    return EXIT_DONE;
}

static int take_option(struct request *request, int option, char **argv)
{
    switch (option) {
    case 't':
        return take_to(request);
    case 'f':
        return quantity_parse_duration(optarg, &request->selection.from)
                   ? EXIT_DONE
                   : bad_value("--from", "a time such as 2.5s");
    case 'n':
        return parse_positive(optarg, &request->run_number) ? EXIT_DONE
                                                            : bad_value("--run", "a number from 1");
    case 'T':
        request->table = table_named(optarg);
        return request->table ? EXIT_DONE : bad_value("--table", "a table's name");
    case 'r':
        request->selection.range_name = optarg;
        return EXIT_DONE;
    case 's':
        request->step_name = optarg;
        return EXIT_DONE;
    case 'o':
        request->output = optarg;
        return EXIT_DONE;
    case 'F':
        request->replaces = true;
        return EXIT_DONE;
    case 'h':
        request->wants_help = true;
        return EXIT_DONE;
    default:
        return notice_bad_option("export", option, argv);
    }
}

/* NULL for a request that makes sense. */
static const char *fault_of(const struct request *request)
{
    const struct selection_options *window = &request->selection;
    if (!request->format)
        return "give a format: --to sqlite, perfetto, csv, folded, digest or tidy";
    if (request->step_name && request->format < FORMAT_DIGEST)
        return "--step is only for --to digest and --to tidy";
    if (request->format == FORMAT_DIGEST && text_equals(request->output, "-") &&
        isatty(STDOUT_FILENO))
        return "a digest is not text: give a file, or a pipe";
    if (request->table && request->format != FORMAT_CSV)
        return "--table is only for --to csv";
    if (request->format == FORMAT_SQLITE && text_equals(request->output, "-"))
        return "a database cannot go to standard output";
    if (window->to != UNKNOWN && window->to <= (window->from == UNKNOWN ? 0 : window->from))
        return "--to must be later than --from";
    return NULL;
}

static const struct table *most_detailed_table(const struct export *export)
{
    if (export->run->holds & HOLDS_TIMELINE)
        return &events_table;
    const struct table *const *table = export_tables;
    while ((*table)->row_count(export) == 0) /* the last always has a row */
        table++;
    notice("%s: this %s has no events; writing the table '%s'", export->run->name,
           export->run->format, (*table)->name);
    return *table;
}

static void warn_if_nothing_is_selected(const struct export *export)
{
    const struct tables *tables = &export->tables;
    if (!export->selection.is_everything &&
        tables->item_count + tables->apis.count + tables->ranges.count == 0)
        notice("%s: nothing began in that part of the run, which lasts %s", export->run->name,
               figure_time((double)(export->run->end - export->run->start)).text);
}

static bool write_export(const struct request *request, const struct export *export,
                         const struct output_file *file, struct error *err)
{
    const struct run *run = export->run;
    FILE *out = file->stream ? file->stream : stdout;
    warn_if_nothing_is_selected(export);
    if (request->format == FORMAT_SQLITE)
        return export_sqlite(export, file->temporary, err) ||
               FAIL_WITHIN(err, "cannot write %s", request->output);
    if (request->format == FORMAT_CSV)
        return export_csv(export, request->table ? request->table : most_detailed_table(export),
                          out, err);
    if (!(run->holds & HOLDS_TIMELINE))
        return FAIL(err, "%s: this %s has no timeline to show; use --to csv or --to sqlite",
                    run->name, run->format);
    return request->format == FORMAT_FOLDED ? export_folded(export, out, err)
                                            : export_perfetto(export, out, err);
}

static struct digest *digest_of(const struct request *request, const char *path, struct error *err)
{
    struct plan_options options = {request->selection, request->step_name,
                                   request->format == FORMAT_DIGEST, &default_parameters, false};
    return digest_of_argument(path, request->run_number, &options, DIGEST_WHOLE, err);
}

static bool write_digest(const struct request *request, FILE *out, struct error *err)
{
    struct digest *digest = digest_of(request, request->inputs[0], err);
    byte_list bytes = {0};
    bool ok = digest && digest_write(&bytes, digest, err);
    if (ok)
        fwrite(bytes.items, 1, bytes.count, out);
    ARRAY_FREE(&bytes);
    digest_free(digest);
    return ok;
}

static bool write_tidy(const struct request *request, FILE *out, struct error *err)
{
    struct tidy_table table = {.out = out};
    tidy_begin(&table);
    bool ok = true;
    for (char **path = request->inputs; ok && *path && !ferror(out); path++) {
        struct digest *digest = digest_of(request, *path, err);
        if (digest && !(digest_step_ns(digest) > 0)) {
            notice("%s has no GPU timings, and so no rows", *path);
            digest_free(digest);
        } else {
            ok = digest && tidy_add(&table, digest, err);
        }
    }
    tidy_free(&table);
    return ok;
}

static bool load_and_write(const struct request *request, const struct output_file *file,
                           struct error *err)
{
    if (request->format >= FORMAT_DIGEST)
        return (request->format == FORMAT_DIGEST ? write_digest : write_tidy)(
            request, file->stream ? file->stream : stdout, err);
    struct run_set runs = {0};
    struct export export = {0};
    struct load_options options = {.run_number = request->run_number};
    bool ok = load_argument(request->inputs[0], options, &runs, err);
    print_warnings(&runs);
    if (ok && runs.count > 1)
        notice("%s holds %zu runs; exporting the first (--run N takes another)", request->inputs[0],
               runs.count);
    ok = ok && export_prepare(&export, runs.items[0], &request->selection, err) &&
         write_export(request, &export, file, err);
    notice_progress_end();
    export_free(&export);
    run_set_free(&runs);
    return ok;
}

static bool serve(const struct request *request, struct error *err)
{
    struct output_file file = {0};
    if (text_equals(request->output, "-"))
        return load_and_write(request, &file, err);
    for (char **path = request->inputs; *path; path++)
        if (!output_file_protect(*path, err))
            return false;
    if (!output_file_open(&file, request->output, request->replaces, err))
        return false;
    if (load_and_write(request, &file, err))
        return output_file_commit(&file, err);
    output_file_abandon(&file);
    return false;
}

static int run_export(int argc, char **argv)
{
    static const struct option options[] = {
        {"to", required_argument, NULL, 't'},     {"from", required_argument, NULL, 'f'},
        {"range", required_argument, NULL, 'r'},  {"step", required_argument, NULL, 's'},
        {"table", required_argument, NULL, 'T'},  {"run", required_argument, NULL, 'n'},
        {"output", required_argument, NULL, 'o'}, {"force", no_argument, NULL, 'F'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    struct request request = {.selection = {.from = UNKNOWN, .to = UNKNOWN}};
    for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;)
        if (take_option(&request, option, argv) != EXIT_DONE)
            return EXIT_BAD_INPUT;
    if (request.wants_help) {
        fputs(help, stdout);
        return EXIT_DONE;
    }
    if (optind == argc || (optind + 1 < argc && request.format != FORMAT_TIDY))
        return notice_bad_usage("export", "give one run to export");
    if (!request.output)
        return notice_bad_usage("export", "give the file to write, with -o");
    request.inputs = argv + optind;
    const char *fault = fault_of(&request);
    if (fault)
        return notice_bad_usage("export", "%s", fault);
    struct error err;
    return serve(&request, &err) ? EXIT_DONE : notice_failure(&err);
}

const struct command export_command = {
    "export", "write a run as SQLite, CSV, a Perfetto timeline or a digest", run_export};

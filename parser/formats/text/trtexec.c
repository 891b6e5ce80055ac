/* trtexec's log: its summary of timings and the table of --dumpProfile. */
#include <math.h>

#include "common/facts.h"
#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"

/* TensorRT 8 follows the label with a colon and the figures; 7 has it alone on a line. */
static const struct {
    const char *label;
    enum query_phase phase;
} phases[] = {
    {"Latency", QUERY_LATENCY},      {"Host Latency", QUERY_LATENCY},
    {"Host latency", QUERY_LATENCY}, {"Enqueue Time", QUERY_ENQUEUE},
    {"H2D Latency", QUERY_H2D},      {"GPU Compute Time", QUERY_COMPUTE},
    {"GPU Compute", QUERY_COMPUTE},  {"D2H Latency", QUERY_D2H},
};

static bool begin(struct reader *reader, unsigned part, unsigned conflicts, struct error *err)
{
    return reader_begin(reader, "trtexec log", part, conflicts, err);
}

static bool read_time(const char *at, int64_t *time, struct error *err)
{
    long double value;
    const struct unit *unit;
    at += strspn(at, BLANKS "=:");
    if (!number_scan(&at, &value, &unit) || !unit || unit->quantity != QUANTITY_TIME)
        return FAIL(err, "\"%.30s\" is not a time with a unit; " NARROW_ADVICE, at);
    return number_round(value * unit->scale, time, err);
}

/* "mean = 1.2 ms, ..." or "mean: 1.2 ms (end to end ...)". */
static bool read_figures(const char *line, struct timing *timing, struct error *err)
{
    const struct {
        const char *label;
        int64_t *time;
    } figures[] = {
        {"min", &timing->min},
        {"max", &timing->max},
        {"mean", &timing->mean},
        {"median", &timing->median},
        {"percentile(95%)", &timing->p95},
        {"percentile(99%)", &timing->p99},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        const char *at = find_after(line, figures[i].label);
        if (at && !read_time(at, figures[i].time, err))
            return false;
    }
    return true;
}

static bool read_block_line(struct trtexec_state *state, const char *line, struct error *err)
{
    struct timing *timing = state->block;
    if (!timing)
        return true;
    if (scan_text(&line, "percentile:")) {
        state->block = NULL; /* it is the last figure */
        return !text_contains(line, "at 99%") || read_time(line, &timing->p99, err);
    }
    bool is_figure = text_starts_with(line, "min:") || text_starts_with(line, "max:") ||
                     text_starts_with(line, "mean:") || text_starts_with(line, "median:");
    return !is_figure || read_figures(line, timing, err);
}

/* Each line of the summary comes once a run, and an excerpt may start at any of them. */
static bool begin_summary_line(struct reader *reader, unsigned bit, struct error *err)
{
    struct trtexec_state *state = &reader->draft.trtexec;
    if (!begin(reader, PART_TRTEXEC_SUMMARY, state->seen & bit ? PART_TRTEXEC_SUMMARY : 0, err))
        return false;
    state->seen |= bit;
    return true;
}

static bool read_phase(struct reader *reader, const char *line, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        const char *at = line;
        if (!scan_text(&at, phases[i].label) ||
            (*at && !(scan_text(&at, ":") && text_starts_with(skip_blanks(at), "min ="))))
            continue;
        /* Such a heading alone could be anybody's. */
        const char *next = reader_peek(reader);
        if (!*at && (!next || !text_contains(next, "min:")))
            continue;
        if (!begin_summary_line(reader, 1u << phases[i].phase, err))
            return false;
        struct timing *timing = &reader->draft.run->benchmark.phases[phases[i].phase];
        reader->draft.trtexec.block = *at ? NULL : timing;
        return read_figures(at, timing, err);
    }
    return true;
}

static bool read_totals(struct reader *reader, const char *line, struct error *err)
{
    struct draft *draft = &reader->draft;
    long double value;
    const struct unit *unit;
    const char *at = line;
    if ((scan_text(&at, "Throughput: ") || scan_text(&at, "throughput: ")) &&
        number_scan(&at, &value, &unit) && text_starts_with(at, " qps")) {
        if (!begin_summary_line(reader, 1u << QUERY_PHASE_COUNT, err))
            return false;
        draft->run->benchmark.throughput = (double)value;
    }
    if (!(draft->parts & PART_TRTEXEC_SUMMARY) || !text_ends_with(line, "s"))
        return true;
    const char *colon = strchr(line, ':');
    if (!colon || !is_digit(*skip_blanks(colon + 1)))
        return true;
    if (text_starts_with(line, "Total Host Walltime:") || text_starts_with(line, "walltime:"))
        return read_time(colon, &draft->run->benchmark.wall_ns, err);
    if (text_starts_with(line, "Total GPU Compute Time:") ||
        text_starts_with(line, "total compute time:"))
        return read_time(colon, &draft->run->benchmark.phases[QUERY_COMPUTE].total, err);
    return true;
}

/* The running averages are all that is left of a log that was cut before its summary. */
static bool read_averages(struct reader *reader, const char *line, struct error *err)
{
    static const struct {
        const char *label;
        enum query_phase phase;
    } averages[] = {
        {"GPU latency:", QUERY_COMPUTE},
        {"Host latency:", QUERY_LATENCY},
        {"enqueue", QUERY_ENQUEUE},
        {" runs is", QUERY_COMPUTE}, /* TensorRT 6 and older */
    };
    for (size_t i = 0; i < COUNT_OF(averages); i++) {
        const char *at = find_after(line, averages[i].label);
        int64_t time;
        struct error ignored;
        if (!at || !read_time(at, &time, &ignored))
            continue;
        if (!begin(reader, 0, PART_TRTEXEC_SUMMARY, err))
            return false;
        reader->draft.trtexec.averages[averages[i].phase] += time;
        reader->draft.trtexec.average_counts[averages[i].phase]++;
    }
    return true;
}

static bool read_counts(struct reader *reader, const char *line, struct error *err)
{
    struct draft *draft = &reader->draft;
    int64_t count;
    if (scan_text(&line, "Warmup completed ") && scan_whole(&line, &count)) {
        if (!begin(reader, PART_TRTEXEC_TIMING, PART_TRTEXEC_TIMING | PART_TRTEXEC_SUMMARY, err))
            return false;
        draft->run->benchmark.warmup_count = count;
    } else if (scan_text(&line, "Timing trace has ") && scan_whole(&line, &count)) {
        if (!begin(reader, PART_TRTEXEC_TIMING, PART_TRTEXEC_SUMMARY, err))
            return false;
        draft->run->benchmark.query_count = count;
    } else if (scan_text(&line, "=== Profile (") && scan_whole(&line, &count)) {
        if (!reader_close_table(reader, err) || !begin(reader, 0, PART_TRTEXEC_LAYERS, err))
            return false;
        draft->trtexec.iterations = count;
    }
    return true;
}

static bool read_line(struct reader *reader, const char *line, struct error *err)
{
    if (text_starts_with(line, "Average on ") || text_starts_with(line, "Average over "))
        return read_averages(reader, line, err);
    bool ok = read_counts(reader, line, err) && read_phase(reader, line, err) &&
              read_totals(reader, line, err) && read_block_line(&reader->draft.trtexec, line, err);
    return ok || (!reader->line->is_ended && reader_note_cut(reader, err));
}

/* With an implicit batch, the counts that trtexec prints are of batch items. */
static void count_queries(struct benchmark *benchmark)
{
    const struct timing *compute = &benchmark->phases[QUERY_COMPUTE];
    if (compute->total <= 0 || compute->mean <= 0)
        return;
    int64_t timed = llround((double)compute->total / (double)compute->mean);
    int64_t batch = timed > 0 && benchmark->query_count > 0
                        ? llround((double)benchmark->query_count / (double)timed)
                        : 0;
    benchmark->query_count = batch > 0 ? benchmark->query_count / batch : timed;
    if (batch > 1 && benchmark->warmup_count != UNKNOWN)
        benchmark->warmup_count /= batch;
}

/* For a table of layers that was pasted without the line above it. */
static bool infer_iterations(struct run *run, summary_rows *layers, struct error *err)
{
    long double total = 0, mean = 0;
    int64_t count;
    for (size_t i = 0; i < layers->count; i++) {
        total += layers->items[i].timing.total;
        mean += layers->items[i].timing.mean;
    }
    if (mean == 0 || total < mean)
        return FAIL(err, "the line \"=== Profile (N iterations) ===\" is missing above the layers");
    if (!number_round(total / mean, &count, err))
        return false;
    for (size_t i = 0; i < layers->count; i++)
        layers->items[i].timing.count = count;
    return run_warn(
        run, err,
        "the number of iterations is missing, and is worked out from the layers' rounded averages");
}

static bool finish(struct draft *draft, struct error *err)
{
    struct trtexec_state *state = &draft->trtexec;
    struct run *run = draft->run;
    struct timing *timings = run->benchmark.phases;
    if (timings[QUERY_COMPUTE].mean == UNKNOWN && state->average_counts[QUERY_COMPUTE] &&
        !run_warn(run, err, "the log has no performance summary, so its running averages are used"))
        return false;
    if ((draft->parts & PART_TRTEXEC_LAYERS) && state->iterations == 0 &&
        !infer_iterations(run, &draft->gpu.layers, err))
        return false;
    count_queries(&run->benchmark);
    for (int phase = 0; phase < QUERY_PHASE_COUNT; phase++) {
        if (timings[phase].mean == UNKNOWN && state->average_counts[phase])
            timings[phase].mean = llround(state->averages[phase] / state->average_counts[phase]);
        if (timings[phase].mean != UNKNOWN) {
            timings[phase].count = run->benchmark.query_count;
            run->holds |= HOLDS_BENCHMARK;
        }
    }
    if (!(run->holds & HOLDS_BENCHMARK) && !(draft->parts & PART_TRTEXEC_LAYERS))
        return true;
    draft->has_timings = true;
    return run_fact(run, FACT_TOOL) || run_set_fact(run, err, FACT_TOOL, "trtexec");
}

static bool takes_table(struct reader *reader)
{
    const struct table *table = &reader->table;
    return header_has_label(&table->header, "Layer") && table_has(table, ROLE_TOTAL) &&
           table_has(table, ROLE_MEAN);
}

static bool read_row(struct reader *reader, struct error *err)
{
    struct draft *draft = &reader->draft;
    const char *name = table_text(&reader->table, ROLE_NAME);
    struct summary_row row;
    if (reader->table_rows == 0 && !begin(reader, PART_TRTEXEC_LAYERS, PART_TRTEXEC_LAYERS, err))
        return false;
    if (text_equals(name, "Total"))
        return reader_close_table(reader, err);
    if (!summary_read_row(&reader->table, &row, err))
        return false;
    if (row.timing.total == UNKNOWN || row.timing.mean == UNKNOWN)
        return FAIL(err, "the layer has no time; " NARROW_ADVICE);
    row.timing.count = draft->trtexec.iterations;
    row.name_is_cut = false;
    reader->row_is_work = true;
    struct work work = {.bytes = UNKNOWN, .kind = WORK_LAYER};
    return run_intern_string(draft->run, name, strlen(name), &work.name, err) &&
           run_intern_work(draft->run, &work, &row.subject, err) &&
           ARRAY_PUSH(&draft->gpu.layers, err, row);
}

const struct text_format trtexec_format = {
    .read_line = read_line, .takes_table = takes_table, .read_row = read_row, .finish = finish};

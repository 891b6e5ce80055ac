/* `nvidia-smi --query-gpu=... --format=csv -l 1`: one sample of one GPU a line. */
#include <math.h>

#include "common/facts.h"
#include "parser/formats/text/reader.h"
#include "parser/formats/text/scan.h"

enum { GPU_LIMIT = 1024 };

/* The names are those of the header, which spells out what the option abbreviates. */
static const struct smi_column {
    const char *name;
    enum { AS_GAUGE, AS_FLAG, AS_REASONS, AS_FACT, AS_IDENTITY } use;
    enum gauge gauge;
    double scale;
    enum throttle flag;
    const char *fact;
} vocabulary[] = {
    {"utilization.gpu", .gauge = GAUGE_GPU_LOAD, .scale = 10},
    {"utilization.memory", .gauge = GAUGE_EMC_LOAD, .scale = 10},
    {"clocks.current.graphics", .gauge = GAUGE_GPU_HZ, .scale = 1e6},
    {"clocks.current.sm", .gauge = GAUGE_GPU_HZ, .scale = 1e6},
    {"clocks.current.memory", .gauge = GAUGE_EMC_HZ, .scale = 1e6},
    {"clocks.max.graphics", .gauge = GAUGE_GPU_MAX_HZ, .scale = 1e6},
    {"clocks.max.sm", .gauge = GAUGE_GPU_MAX_HZ, .scale = 1e6},
    {"clocks.max.memory", .gauge = GAUGE_EMC_MAX_HZ, .scale = 1e6},
    {"temperature.gpu", .gauge = GAUGE_TEMPERATURE, .scale = 1000},
    {"_reasons.active", .use = AS_REASONS},
    {"_reasons.sw_power_cap", .use = AS_FLAG, .flag = THROTTLE_POWER},
    {"_reasons.hw_power_brake_slowdown", .use = AS_FLAG, .flag = THROTTLE_POWER},
    {"_reasons.sw_thermal_slowdown", .use = AS_FLAG, .flag = THROTTLE_THERMAL},
    {"_reasons.hw_thermal_slowdown", .use = AS_FLAG, .flag = THROTTLE_THERMAL},
    {"name", .use = AS_FACT, .fact = FACT_GPU},
    {"driver_version", .use = AS_FACT, .fact = FACT_DRIVER},
    {"index", .use = AS_IDENTITY},
    {"uuid", .use = AS_IDENTITY},
    {"pci.bus_id", .use = AS_IDENTITY},
    {"serial", .use = AS_IDENTITY},
};

/* "utilization.gpu [%]", perhaps behind a logger's prefix. */
static const struct smi_column *column_of(const char *label)
{
    for (const struct smi_column *column = vocabulary; column < vocabulary + COUNT_OF(vocabulary);
         column++) {
        const char *start = strcasestr(label, column->name);
        const char *end = start ? start + strlen(column->name) : NULL;
        if (end && (start == label || start[-1] == ' ' || *start == '_') &&
            (!*end || text_starts_with(end, " [")))
            return column;
    }
    return NULL;
}

static bool read_header(struct reader *reader, const char *line, struct error *err)
{
    struct smi_table *table = &reader->smi_table;
    struct fields *fields = &reader->fields;
    char delimiter = fields_delimiter(line);
    delimiter = delimiter ? delimiter : ',';
    if (!fields_split(fields, line, delimiter, err))
        return false;
    /* A sentence can name a column too, but has neither its unit nor a cell to itself. */
    bool has_gauge = false;
    for (size_t i = 0; i < fields->cells.count; i++) {
        const char *label = fields_at(fields, i);
        const struct smi_column *column = column_of(label);
        has_gauge |=
            column && column->use == AS_GAUGE && (strchr(label, '[') || !strchr(label, ' '));
    }
    if (!has_gauge)
        return true;
    table->columns.count = 0;
    table->delimiter = delimiter;
    for (size_t i = 0; i < fields->cells.count; i++)
        if (!ARRAY_PUSH(&table->columns, err, column_of(fields_at(fields, i))))
            return false;
    table->starts_with_time = strcasestr(fields_at(fields, 0), "timestamp");
    return reader_begin(reader, "nvidia-smi", 0, 0, err);
}

/* False where the cell cannot be of its column, and so the line is no sample. */
static bool read_cell(const struct smi_column *column, const char *cell, int64_t *values)
{
    enum { POWER_CAP = 0x4, THERMAL = 0x20 | 0x40, POWER_BRAKE = 0x80, FIGURE_LIMIT = 100 * 1000 };
    if (column->use == AS_FACT || column->use == AS_IDENTITY || *cell == '[' ||
        text_equals(cell, "N/A"))
        return true;
    if (column->use == AS_GAUGE) {
        int64_t value;
        if (!scan_whole(&cell, &value) || value > FIGURE_LIMIT)
            return false;
        values[column->gauge] = llround((double)value * column->scale);
        cell = skip_blanks(cell + (strchr(".,", *cell) && *cell ? 1 + strspn(cell + 1, "0") : 0));
        return !*cell || text_equals(cell, "%") || text_equals(cell, "MHz");
    }
    unsigned long long reasons = column->use == AS_REASONS ? strtoull(cell, NULL, 16) : 0;
    int64_t flags = (reasons & (POWER_CAP | POWER_BRAKE) ? THROTTLE_POWER : 0) |
                    (reasons & THERMAL ? THROTTLE_THERMAL : 0) |
                    (text_equals(cell, "Active") ? (int64_t)column->flag : 0);
    values[GAUGE_THROTTLE] = flags | (values[GAUGE_THROTTLE] > 0 ? values[GAUGE_THROTTLE] : 0);
    return true;
}

/* `cells` is in the order of the columns. */
static bool add_sample(struct reader *reader, const char *const *cells, struct sample sample,
                       struct error *err)
{
    const struct smi_table *table = &reader->smi_table;
    struct smi_state *state = &reader->draft.smi;
    struct smi_gpu gpu = {0};
    const char *identity = "";
    for (size_t i = table->starts_with_time; i < table->columns.count; i++) {
        const struct smi_column *column = table->columns.items[i];
        const char *cell = cells[i - table->starts_with_time];
        if (!column || !*cell || *cell == '[')
            continue;
        bool is_name = column->fact && text_equals(column->fact, FACT_GPU);
        if (column->use == AS_IDENTITY || (is_name && !*identity))
            identity = column->use == AS_IDENTITY && strrchr(cell, ' ') ? strrchr(cell, ' ') : cell;
        if (is_name
                ? !run_intern_string(reader->draft.run, cell, strlen(cell), &gpu.name, err)
                : column->fact && !run_set_fact(reader->draft.run, err, column->fact, "%s", cell))
            return false;
    }
    if (!interner_add(&state->identities, identity, strlen(identity), &sample.process, err) ||
        (sample.process == state->gpus.count && !ARRAY_PUSH(&state->gpus, err, gpu)))
        return false;
    int64_t load = sample.reading.values[GAUGE_GPU_LOAD];
    state->gpus.items[sample.process].load += load > 0 ? load : 0;
    reader->draft.has_context = reader->line_is_known = true;
    return (state->gpus.count <= GPU_LIMIT || FAIL(err, "more than %d GPUs", GPU_LIMIT)) &&
           ARRAY_PUSH(&state->samples, err, sample);
}

static bool read_sample(struct reader *reader, const char *line, struct error *err)
{
    const struct smi_table *table = &reader->smi_table;
    struct fields *fields = &reader->fields;
    if (!fields_split(fields, line, table->delimiter, err))
        return false;
    /* Cleaning may have taken a leading timestamp for a logger's. */
    size_t wanted = table->columns.count - table->starts_with_time;
    const char *first = fields_at(fields, 0);
    bool has_time =
        table->starts_with_time && (!*first || strchr(first, ':') || strchr(first, '|'));
    if (fields->cells.count != wanted && !(has_time && fields->cells.count == wanted + 1))
        return !(text_contains(line, " %,") || text_contains(line, " MHz,")) ||
               run_warn(reader->draft.run, err,
                        "lines of nvidia-smi that were cut short or wrapped are left out");
    const char *const *cells = fields->cells.items + fields->cells.count - wanted;
    struct sample sample = {.time = UNKNOWN, .reading = reading_unknown()};
    for (size_t i = 0; i < wanted; i++) {
        const struct smi_column *column = table->columns.items[i + table->starts_with_time];
        if (column && !read_cell(column, cells[i], sample.reading.values))
            return true;
    }
    return add_sample(reader, cells, sample, err);
}

static bool claim_line(struct reader *reader, const char *line, struct error *err)
{
    bool is_header = (strcasestr(line, "utilization.gpu") || strcasestr(line, "clocks.") ||
                      strcasestr(line, "temperature.gpu")) &&
                     !strchr(line, '=');
    if (is_header)
        return read_header(reader, line, err);
    if (reader->smi_table.delimiter)
        return read_sample(reader, line, err);
    if (text_contains(line, " %, ") && text_contains(line, " MiB"))
        reader_may_lack(reader,
                        "this looks like a log of nvidia-smi, but the header that says what "
                        "its columns hold is missing; log it without `noheader`");
    return true;
}

/* The idle GPUs of a machine would hide the load of the one that ran the program. */
static bool finish(struct draft *draft, struct error *err)
{
    const struct smi_state *state = &draft->smi;
    struct run *run = draft->run;
    if (state->gpus.count == 0)
        return !text_equals(draft->format, "nvidia-smi") ||
               FAIL(err, "this log of nvidia-smi has no line that fits its header; " NARROW_ADVICE);
    uint32_t busiest = 0;
    for (uint32_t gpu = 1; gpu < state->gpus.count; gpu++)
        busiest = state->gpus.items[gpu].load > state->gpus.items[busiest].load ? gpu : busiest;
    for (size_t i = 0; i < state->samples.count; i++)
        if (state->samples.items[i].process == busiest &&
            !ARRAY_PUSH(&run->samples, err,
                        (struct sample){UNKNOWN, NO_ID, state->samples.items[i].reading}))
            return false;
    uint32_t name = state->gpus.items[busiest].name;
    return (!name || run_set_fact(run, err, FACT_GPU, "%s", run_string(run, name))) &&
           (state->gpus.count == 1 ||
            run_warn(run, err, "nvidia-smi logged %zu GPUs; only the busiest is read",
                     state->gpus.count));
}

const struct text_format nvidia_smi_format = {.claim_line = claim_line, .finish = finish};

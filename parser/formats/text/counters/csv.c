/*
 * Counters as CSV. Nsight Compute's details and summaries, and nvprof's metrics, have a row for
 * each metric of a launch. Its raw page has a column for each, and their units in the first row.
 */
#include <stdio.h>

#include "parser/formats/text/counters/tools.h"
#include "parser/formats/text/scan.h"

enum column_role {
    COLUMN_OTHER,
    COLUMN_METRIC,
    COLUMN_NAME,
    COLUMN_UNIT,
    COLUMN_VALUE,
    /* These and the rest tell launches apart. */
    COLUMN_ID,
    COLUMN_PROCESS,
    COLUMN_DEVICE,
    COLUMN_GRID,
    COLUMN_BLOCK,
    COLUMN_COUNT,
    COLUMN_KERNEL,
    COLUMN_ROLE_COUNT,
};

/* A logger's prefix joins the first cell. */
static const char *last_word(const char *text)
{
    const char *blank = strrchr(text, ' ');
    return blank ? blank + 1 : text;
}

static enum column_role role_of(const char *label, bool is_first)
{
    static const struct {
        const char *label;
        enum column_role role;
    } labels[] = {
        {"Process ID", COLUMN_PROCESS}, {"ID", COLUMN_ID},
        {"Kernel Name", COLUMN_KERNEL}, {"Kernel", COLUMN_KERNEL},
        {"Device", COLUMN_DEVICE},      {"Grid Size", COLUMN_GRID},
        {"Block Size", COLUMN_BLOCK},   {"Invocations", COLUMN_COUNT},
        {"Metric Name", COLUMN_NAME},   {"Metric Unit", COLUMN_UNIT},
        {"Metric Value", COLUMN_VALUE}, {"Average", COLUMN_VALUE},
        {"Avg", COLUMN_VALUE},
    };
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        size_t length = strlen(label), wanted = strlen(labels[i].label);
        if (strcasecmp(label + (is_first && length > wanted ? length - wanted : 0),
                       labels[i].label) == 0)
            return labels[i].role;
    }
    return *label && metric_name_length(label) == strlen(label) ? COLUMN_METRIC : COLUMN_OTHER;
}

static bool read_header(struct reader *reader, const char *line, struct error *err)
{
    struct counter_table *table = &reader->counter_table;
    struct fields *fields = &reader->fields;
    char delimiter = fields_delimiter(line);
    unsigned roles = 0;
    if (!delimiter || !fields_split(fields, line, delimiter, err))
        return !delimiter;
    for (size_t i = 0; i < fields->cells.count; i++)
        roles |= 1U << role_of(fields_at(fields, i), i == 0);
    if (!(roles & 1U << COLUMN_KERNEL) ||
        !(roles & (1U << COLUMN_NAME | 1U << COLUMN_METRIC | 1U << COLUMN_PROCESS)))
        return true;
    table->columns.count = 0;
    for (size_t i = 0; i < fields->cells.count; i++) {
        struct counter_column column = {.role = role_of(fields_at(fields, i), i == 0)};
        snprintf(column.name, sizeof column.name, "%s", fields_at(fields, i));
        if (!ARRAY_PUSH(&table->columns, err, column))
            return false;
    }
    table->delimiter = delimiter;
    table->is_nvprof = strcasestr(line, "Metric Description");
    table->in_launch = false;
    return counters_begin(reader, table->is_nvprof, true, err);
}

static struct launch *find_launch(struct reader *reader, const char **cells, struct error *err)
{
    struct launches *launches = &reader->draft.launches;
    struct run *run = reader->draft.run;
    const char *name = cells[COLUMN_KERNEL];
    uint32_t name_id, index;
    if (!run_intern_string(run, name, strlen(name), &name_id, err))
        return NULL;
    char key[256];
    int size = snprintf(key, sizeof key, "%u %.20s %.20s %.64s %.40s %.40s", name_id,
                        last_word(cells[COLUMN_ID]), last_word(cells[COLUMN_PROCESS]),
                        last_word(cells[COLUMN_DEVICE]), cells[COLUMN_GRID], cells[COLUMN_BLOCK]);
    if (!interner_add(&launches->keys, key, (size_t)size, &index, err))
        return NULL;
    if (index < launches->list.count)
        return &launches->list.items[index];
    struct launch *launch = launches_add(launches, run, name, strlen(name), err);
    if (!launch)
        return NULL;
    launch_scan_sizes(&cells[COLUMN_GRID], launch->work.shape.grid);
    launch_scan_sizes(&cells[COLUMN_BLOCK], launch->work.shape.block);
    counters_scan_count(&cells[COLUMN_COUNT], &launch->count);
    return launch;
}

static bool read_row(struct reader *reader, const char **cells, struct error *err)
{
    const struct counter_table *table = &reader->counter_table;
    struct launch *launch = find_launch(reader, cells, err);
    bool ok = launch && counters_read(reader, launch, cells[COLUMN_NAME], cells[COLUMN_UNIT],
                                      cells[COLUMN_VALUE], err);
    for (size_t i = 0; ok && i < table->columns.count; i++) {
        const struct counter_column *column = &table->columns.items[i];
        const char *value = fields_at(&reader->fields, i);
        if (column->role == COLUMN_METRIC || text_equals(column->name, COUNTERS_GPU_NAME))
            ok = counters_read(reader, launch, column->name, column->unit, value, err);
    }
    return ok;
}

static bool read_body_line(struct reader *reader, const char *line, struct error *err)
{
    struct counter_table *table = &reader->counter_table;
    struct fields *fields = &reader->fields;
    if (!fields_split(fields, line, table->delimiter, err))
        return false;
    const char *cells[COLUMN_ROLE_COUNT];
    size_t needed = 0;
    for (int role = 0; role < COLUMN_ROLE_COUNT; role++)
        cells[role] = "";
    for (size_t i = 0; i < table->columns.count; i++) {
        cells[table->columns.items[i].role] = fields_at(fields, i);
        needed = table->columns.items[i].role == COLUMN_OTHER ? needed : i + 1;
    }
    bool is_whole = fields->cells.count - fields->is_cut >= needed;
    bool is_numbered = is_digit(*last_word(cells[COLUMN_ID])) ||
                       is_digit(*last_word(cells[COLUMN_PROCESS])) ||
                       is_digit(*cells[COLUMN_COUNT]);
    if (*cells[COLUMN_KERNEL] && is_numbered) {
        reader->line_is_known = true;
        if (is_whole)
            return read_row(reader, cells, err);
        /* The tables of --print-details all have rows that end early. */
        if (!fields->is_cut && *cells[COLUMN_NAME] && !metric_name_length(cells[COLUMN_NAME]))
            return true;
        return reader->line->is_ended ? FAIL(err, "this row of counters is cut short or wrapped")
                                      : reader_note_cut(reader, err);
    }
    size_t first = table->delimiter == '\t' ? reader->line->leading_tabs : 0;
    bool is_of_units = (first || !*cells[COLUMN_KERNEL]) && !reader->draft.launches.list.count;
    for (size_t i = first; is_of_units && i < table->columns.count; i++) {
        struct counter_column *column = &table->columns.items[i];
        if (*fields_at(fields, i - first))
            snprintf(column->unit, sizeof column->unit, "%s", fields_at(fields, i - first));
    }
    return true;
}

static bool claim_line(struct reader *reader, const char *line, struct error *err)
{
    if (strcasestr(line, "Kernel") &&
        (strcasestr(line, "Process ID") || strcasestr(line, "Metric Name") ||
         strcasestr(line, "gpu__time_duration")) &&
        !read_header(reader, line, err))
        return false;
    return reader->line_is_known || !reader->counter_table.delimiter ||
           read_body_line(reader, line, err);
}

const struct text_format counter_csv_format = {.claim_line = claim_line};

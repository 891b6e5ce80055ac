/* The importer of all text: it hands lines and rows to the formats, and picks the run to keep. */
#include "parser/formats/importer.h"
#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"

#include <stdio.h>

static const struct text_format *const formats[] = {
    &torch_table_format,      &nvprof_format,     &nsys_stats_format,   &trtexec_format,
    &trtexec_settings_format, &tegrastats_format, &jetson_state_format, &counter_csv_format,
    &counter_text_format,     &nvidia_smi_format,
};

/* Runs with timings are numbered; those with only a board's state count where there are none. */
struct chooser {
    struct lines *lines;
    const char *name;
    size_t wanted;
    struct pick {
        size_t count;
        struct run *run;
    } timed, untimed;
    const char *lacks;
    size_t lacks_line;
    bool has_counters;
    bool has_failed;
    struct error error;
};

void reader_lacks(struct reader *reader, const char *advice)
{
    reader->line_is_known = true;
    reader->chooser->lacks = advice;
    reader->chooser->lacks_line = reader->line->number;
}

void reader_may_lack(struct reader *reader, const char *advice)
{
    if (!reader->chooser->lacks)
        reader_lacks(reader, advice);
}

bool reader_note_cut(struct reader *reader, struct error *err)
{
    reader->draft.run->cut_short = true;
    return run_warn(reader->draft.run, err, "the file ends in the middle of line %zu",
                    reader->line->number);
}

bool reader_line_may_be_cut(const struct reader *reader)
{
    return reader->line->is_widest && lines_look_narrow(reader->chooser->lines);
}

const char *reader_peek(const struct reader *reader)
{
    const char *line = "";
    for (size_t distance = 1; line && !*line; distance++)
        line = lines_peek(reader->chooser->lines, distance);
    return line;
}

static void draft_free(struct draft *draft)
{
    run_free(draft->run);
    gpu_tables_free(&draft->gpu);
    ARRAY_FREE(&draft->torch.rows);
    launches_free(&draft->launches);
    interner_free(&draft->smi.identities);
    ARRAY_FREE(&draft->smi.gpus);
    ARRAY_FREE(&draft->smi.samples);
    *draft = (struct draft){0};
}

static bool draft_finish(struct draft *draft, struct error *err)
{
    static const char nameless[] = "has no column of names; " NARROW_ADVICE;
    size_t line = draft->cut_header_line;
    if (line && !(draft->run->holds & HOLDS_KERNELS))
        return FAIL(err, "the table at line %zu %s", line, nameless);
    if (line &&
        !run_warn(draft->run, err, "the table at line %zu is left out: it %s", line, nameless))
        return false;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->finish && !formats[i]->finish(draft, err))
            return false;
    draft->run->format = arena_printf(&draft->run->arena, err, "%s", draft->format);
    return draft->run->format && gpu_tables_finish(draft, err);
}

static void end_run(struct reader *reader)
{
    struct chooser *chooser = reader->chooser;
    struct draft *draft = &reader->draft;
    if (!draft->has_failed && !draft_finish(draft, &draft->error))
        draft->has_failed = true;
    bool has_counters = draft->run->kernels.imported.count > 0;
    chooser->has_counters |= has_counters;
    draft->has_context |= has_counters && reader->options->is_part;
    struct pick *pick = draft->has_timings || draft->has_failed ? &chooser->timed
                        : draft->has_context                    ? &chooser->untimed
                                                                : NULL;
    if (pick && ++pick->count == chooser->wanted) {
        if (draft->has_failed) {
            chooser->has_failed = true;
            chooser->error = draft->error;
        }
        pick->run = draft->run;
        draft->run = NULL;
    }
    draft_free(draft);
}

bool reader_next_run(struct reader *reader, struct error *err)
{
    struct run *next = run_new(reader->chooser->name, "text", err);
    if (!next)
        return false;
    if (reader->draft.run)
        end_run(reader);
    reader->draft.run = next;
    return true;
}

bool reader_begin(struct reader *reader, const char *format_name, unsigned parts,
                  unsigned conflicts, struct error *err)
{
    struct draft *draft = &reader->draft;
    if ((draft->parts & conflicts) && !reader_next_run(reader, err))
        return false;
    draft->parts |= parts;
    reader->line_is_known = true;
    size_t used = strlen(draft->format);
    if (!text_contains(draft->format, format_name))
        snprintf(draft->format + used, sizeof draft->format - used, "%s%s", used ? " + " : "",
                 format_name);
    return true;
}

/* A row's share of the time says how long the whole table is, and so whether rows are missing. */
static bool note_share(struct reader *reader, struct error *err)
{
    struct number share, total;
    if (!table_number(&reader->table, ROLE_SHARE, QUANTITY_PERCENT, &share, err) ||
        !table_number(&reader->table, ROLE_TOTAL, QUANTITY_TIME, &total, err))
        return false;
    if (total.value < 0)
        return true;
    reader->shares.sum += total.value + total.step;
    if (share.value < 0)
        return true;
    /* Some versions of nsys round the share down to a whole number. */
    long double implied = (total.value - total.step) * 100 / (share.value + 1);
    if (implied > reader->shares.implied)
        reader->shares.implied = implied;
    return true;
}

bool reader_close_table(struct reader *reader, struct error *err)
{
    struct share_check shares = reader->shares;
    reader->shares = (struct share_check){0};
    if (!reader->table_format)
        return true;
    reader->title[0] = '\0';
    reader->table_format = NULL;
    if (reader->table_rows == 0) {
        reader->chooser->lacks = "this table has no row that can be read";
        reader->chooser->lacks_line = reader->table_line;
        return WARN_OF_LINE(reader->draft.run, err,
                            "the table at line %zu has no row that can be read",
                            reader->table_line);
    }

    if (shares.sum >= shares.implied)
        return true;
    reader->draft.run->summary.unlisted_ns += (double)(shares.implied - shares.sum);
    return WARN_OF_LINE(
        reader->draft.run, err,
        "the table at line %zu is not whole: by its percentages, rows that hold %.0f%% "
        "of its time or more are missing",
        reader->table_line, 100 - 100 * shares.sum / shares.implied);
}

bool reader_open_table(struct reader *reader, const struct header *header, struct error *err)
{
    if (!reader_close_table(reader, err) ||
        !table_open(&reader->table, header, reader->chooser->lines, err))
        return false;
    reader->table_line = reader->line->number;
    reader->table_rows = reader->table_kind = 0;
    reader->table_is_interrupted = false;
    reader->narrow = (struct narrow_rows){0};
    reader->counter_table.delimiter = reader->smi_table.delimiter = 0;
    for (size_t i = 0; !reader->table_format && i < COUNT_OF(formats); i++)
        if (formats[i]->takes_table && formats[i]->takes_table(reader))
            reader->table_format = formats[i];
    reader_may_lack(reader, "this table is not one of kernels, copies, CUDA calls or layers; from "
                            "nsys, use `nsys stats --report cuda_gpu_kern_sum`");
    return true;
}

static bool read_row(struct reader *reader, struct error *err)
{
    reader->row_is_work = false;
    bool ok = reader->table_format->read_row(reader, err) &&
              (!reader->row_is_work || note_share(reader, err));
    reader->table_rows++;
    reader->table_is_interrupted = false;
    return ok;
}

static bool read_broken_row(struct reader *reader, struct error *err)
{
    struct run *run = reader->draft.run;
    if (!reader->line->is_ended && reader->table_rows > 0)
        return reader_note_cut(reader, err);
    if (!reader->table_is_interrupted)
        return FAIL(err, "cannot read this row of the table at line %zu: %s; " NARROW_ADVICE,
                    reader->table_line, reader->table.fault);
    /* After other text it is as likely to be the program's own output. */
    return WARN_OF_LINE(
        run, err,
        "after the table at line %zu, lines that resemble its rows but cannot be read "
        "as such are left out",
        reader->table_line);
}

static bool split_line(struct reader *reader, enum line_kind *kind, struct error *err)
{
    return table_split(&reader->table, reader->line->text, kind, err) &&
           (!narrow_note_line(&reader->narrow, &reader->table, reader->line, *kind) ||
            WARN_OF_LINE(reader->draft.run, err,
                         "names in the table at line %zu are not whole, so kernels may be paired "
                         "wrongly; " NARROW_ADVICE,
                         reader->table_line));
}

static bool read_line(struct reader *reader, struct error *err)
{
    const char *line = reader->line->text;
    enum line_kind kind = LINE_OTHER;
    if (reader->table_format && !split_line(reader, &kind, err))
        return false;
    if (kind == LINE_ROW)
        return read_row(reader, err);
    reader->line_is_known = false;
    for (size_t i = 0; *line && !reader->line_is_known && i < COUNT_OF(formats); i++)
        if (formats[i]->claim_line && !formats[i]->claim_line(reader, line, err))
            return false;
    if (reader->line_is_known)
        return true;
    /* A ruler after other text is under the header of a table that no format knows. */
    if (kind == LINE_RULER && reader->table_is_interrupted && reader->table_rows > 0)
        return reader_close_table(reader, err);
    if (kind == LINE_RULER || kind == LINE_UNITS)
        return true;
    if (narrow_is_cut_header(line)) {
        reader->draft.cut_header_line = reader->line->number;
        return reader_close_table(reader, err);
    }
    struct header header;
    if (*line && header_parse(line, &header))
        return reader_open_table(reader, &header, err);
    if (kind == LINE_HEADING)
        return reader_close_table(reader, err);
    for (size_t i = 0; *line && !reader->line_is_known && i < COUNT_OF(formats); i++)
        if (formats[i]->read_line && !formats[i]->read_line(reader, line, err))
            return false;
    if (!reader->table_format)
        return true;
    /* A format may have opened a table that has no header, at its first row. */
    if (reader->table_line == reader->line->number && !split_line(reader, &kind, err))
        return false;
    if (kind == LINE_ROW)
        return read_row(reader, err);
    if (kind == LINE_BROKEN_ROW && !reader->line_is_known)
        return read_broken_row(reader, err);
    reader->table_is_interrupted |= kind != LINE_EMPTY || reader->table_rows > 0;
    return true;
}

/* A fault in a run that was not asked for does not stop the reading. */
static bool read_lines(struct reader *reader, struct error *err)
{
    struct chooser *chooser = reader->chooser;
    struct draft *draft = &reader->draft;
    while (!chooser->has_failed) {
        if (!lines_next(chooser->lines, &reader->line, err))
            return false;
        if (!reader->line)
            break;
        if (read_line(reader, err) || draft->has_failed)
            continue;
        error_wrap(err, "line %zu", reader->line->number);
        if (chooser->timed.count + 1 == chooser->wanted)
            return false;
        draft->has_failed = true;
        draft->error = *err;
    }
    if (!reader_close_table(reader, err))
        return false;
    end_run(reader);
    if (chooser->has_failed)
        *err = chooser->error;
    return !chooser->has_failed;
}

/* Adds no run where the text is of no format at all. */
static bool keep_chosen_run(struct chooser *chooser, const struct load_options *options,
                            struct run_set *runs, struct error *err)
{
    struct pick *pick = chooser->timed.count ? &chooser->timed : &chooser->untimed;
    bool may_be_cut = !chooser->has_counters && lines_look_narrow(chooser->lines);
    if (pick->count == 0)
        return !chooser->lacks || FAIL(err, "line %zu: %s%s", chooser->lacks_line, chooser->lacks,
                                       may_be_cut ? "; " NARROW_ADVICE : "");
    if (!importer_note_runs(pick->count, options->run_number, pick->run, err))
        return false;
    bool is_context_only = !chooser->timed.count && pick->run->summary.sizes.count == 0 &&
                           pick->run->kernels.imported.count == 0;
    if (chooser->lacks && is_context_only &&
        !run_warn(pick->run, err, "line %zu: %s", chooser->lacks_line, chooser->lacks))
        return false;
    if (!ARRAY_PUSH(runs, err, pick->run))
        return false;
    pick->run = NULL;
    return true;
}

static bool import(struct input *input, const struct load_options *options, struct run_set *runs,
                   struct error *err)
{
    struct chooser chooser = {
        .lines = lines_open(input, err),
        .name = input_name(input),
        .wanted = options->run_number ? options->run_number : 1,
    };
    struct reader reader = {.options = options, .chooser = &chooser};
    bool ok = chooser.lines && reader_next_run(&reader, err) && read_lines(&reader, err) &&
              keep_chosen_run(&chooser, options, runs, err);
    draft_free(&reader.draft);
    table_free(&reader.table);
    fields_free(&reader.fields);
    ARRAY_FREE(&reader.counter_table.columns);
    ARRAY_FREE(&reader.smi_table.columns);
    run_free(chooser.timed.run);
    run_free(chooser.untimed.run);
    lines_close(chooser.lines);
    return ok;
}

/* A table can follow any amount of program output, so the head can only show that this is text. */
static bool recognises(const struct input *input)
{
    size_t size, controls = 0;
    const unsigned char *head = (const unsigned char *)input_head(input, &size);
    for (size_t i = 0; i < size; i++)
        controls += head[i] < ' ' && (head[i] < '\a' || head[i] > '\r') && head[i] != '\033';
    return size > 0 && controls * 50 <= size;
}

const struct importer text_importer = {recognises, import, .picks_run = true,
                                       .is_dispensable = true};

#include "parser/formats/text/header.h"

#include <ctype.h>

#include "common/array.h"
#include "parser/formats/text/scan.h"

enum { HEADER_SIZE_LIMIT = 8192, PREFIX_WORD_LIMIT = 8 };

/* Every column name of every format. Case does not matter, and a space stands for any or none. */
static const struct term {
    const char *label;
    enum role role;
    enum cell_form form;
} vocabulary[] = {
    {"Name", ROLE_NAME, CELL_TEXT},
    {"Kernel Name", ROLE_NAME, CELL_TEXT},
    {"Operation", ROLE_NAME, CELL_TEXT},
    {"Range", ROLE_NAME, CELL_TEXT},
    {"Layer", ROLE_NAME, CELL_TEXT},
    {"Type", ROLE_TYPE, CELL_BLOCK_LABEL},
    {"Category", ROLE_TYPE, CELL_WORD},
    {"Style", ROLE_OTHER, CELL_WORD},
    {"Source", ROLE_OTHER, CELL_WORD},
    {"Time %", ROLE_SHARE, CELL_NUMBER},
    {"Time (%)", ROLE_SHARE, CELL_NUMBER},
    {"Time", ROLE_TOTAL, CELL_NUMBER},
    {"Total Time", ROLE_TOTAL, CELL_NUMBER},
    {"Total", ROLE_BYTES, CELL_NUMBER},
    {"Total Size", ROLE_BYTES, CELL_NUMBER},
    {"Calls", ROLE_COUNT, CELL_NUMBER},
    {"Calls (host)", ROLE_COUNT, CELL_NUMBER},
    {"Calls (device)", ROLE_NESTED_COUNT, CELL_NUMBER},
    {"Num Calls", ROLE_COUNT, CELL_NUMBER},
    {"Instances", ROLE_COUNT, CELL_NUMBER},
    {"Operations", ROLE_COUNT, CELL_NUMBER},
    {"Count", ROLE_COUNT, CELL_NUMBER},
    {"Avg", ROLE_MEAN, CELL_NUMBER},
    {"Avg.", ROLE_MEAN, CELL_NUMBER},
    {"Avg. Time", ROLE_MEAN, CELL_NUMBER},
    {"Average", ROLE_MEAN, CELL_NUMBER},
    {"Med", ROLE_MEDIAN, CELL_NUMBER},
    {"Median", ROLE_MEDIAN, CELL_NUMBER},
    {"Median Time", ROLE_MEDIAN, CELL_NUMBER},
    {"Min", ROLE_MIN, CELL_NUMBER},
    {"Minimum", ROLE_MIN, CELL_NUMBER},
    {"Max", ROLE_MAX, CELL_NUMBER},
    {"Maximum", ROLE_MAX, CELL_NUMBER},
    {"Std Dev", ROLE_STDDEV, CELL_NUMBER},
    {"Avg Size", ROLE_OTHER, CELL_NUMBER},
    {"Min Size", ROLE_OTHER, CELL_NUMBER},
    {"Max Size", ROLE_OTHER, CELL_NUMBER},

    {"Start", ROLE_START, CELL_NUMBER},
    {"Duration", ROLE_DURATION, CELL_NUMBER},
    {"Corr Id", ROLE_CORRELATION, CELL_CORRELATION},
    {"Correlation ID", ROLE_CORRELATION, CELL_ANY_NUMBER},
    {"Grid Size", ROLE_GRID, CELL_TRIPLE},
    {"Grid XYZ", ROLE_GRID, CELL_TRIPLE},
    {"Grid X", ROLE_GRID_X, CELL_KERNEL_NUMBER},
    {"Grid Y", ROLE_GRID_Y, CELL_KERNEL_NUMBER},
    {"Grid Z", ROLE_GRID_Z, CELL_KERNEL_NUMBER},
    {"Grd X", ROLE_GRID_X, CELL_KERNEL_NUMBER},
    {"Grd Y", ROLE_GRID_Y, CELL_KERNEL_NUMBER},
    {"Grd Z", ROLE_GRID_Z, CELL_KERNEL_NUMBER},
    {"Block Size", ROLE_BLOCK, CELL_TRIPLE},
    {"Block XYZ", ROLE_BLOCK, CELL_TRIPLE},
    {"Block X", ROLE_BLOCK_X, CELL_KERNEL_NUMBER},
    {"Block Y", ROLE_BLOCK_Y, CELL_KERNEL_NUMBER},
    {"Block Z", ROLE_BLOCK_Z, CELL_KERNEL_NUMBER},
    {"Blk X", ROLE_BLOCK_X, CELL_KERNEL_NUMBER},
    {"Blk Y", ROLE_BLOCK_Y, CELL_KERNEL_NUMBER},
    {"Blk Z", ROLE_BLOCK_Z, CELL_KERNEL_NUMBER},
    {"Regs", ROLE_REGISTERS, CELL_KERNEL_NUMBER},
    {"Reg/Trd", ROLE_REGISTERS, CELL_KERNEL_NUMBER},
    {"Registers Per Thread", ROLE_REGISTERS, CELL_KERNEL_NUMBER},
    {"SSMem", ROLE_STATIC_SHARED, CELL_KERNEL_NUMBER},
    {"Stc SMem", ROLE_STATIC_SHARED, CELL_KERNEL_NUMBER},
    {"Static SMem", ROLE_STATIC_SHARED, CELL_KERNEL_NUMBER},
    {"DSMem", ROLE_DYNAMIC_SHARED, CELL_KERNEL_NUMBER},
    {"Dym SMem", ROLE_DYNAMIC_SHARED, CELL_KERNEL_NUMBER},
    {"Dynamic SMem", ROLE_DYNAMIC_SHARED, CELL_KERNEL_NUMBER},
    {"Size", ROLE_BYTES, CELL_MEMORY_NUMBER},
    {"Bytes", ROLE_BYTES, CELL_MEMORY_NUMBER},
    {"Thru", ROLE_THROUGHPUT, CELL_MEMORY_NUMBER},
    {"Throughput", ROLE_THROUGHPUT, CELL_MEMORY_NUMBER},
    {"Src Mem Kd", ROLE_SOURCE, CELL_MEMORY_KIND},
    {"Src Mem Type", ROLE_SOURCE, CELL_MEMORY_KIND},
    {"Dst Mem Kd", ROLE_DESTINATION, CELL_MEMORY_KIND},
    {"Dst Mem Type", ROLE_DESTINATION, CELL_MEMORY_KIND},
    {"Device", ROLE_DEVICE, CELL_DEVICE},
    {"GPU", ROLE_DEVICE, CELL_DEVICE},
    {"Src Dev", ROLE_OTHER, CELL_DEVICE},
    {"Dst Dev", ROLE_OTHER, CELL_DEVICE},
    {"Src Ctx", ROLE_OTHER, CELL_ANY_NUMBER},
    {"Dst Ctx", ROLE_OTHER, CELL_ANY_NUMBER},
    {"Ctx", ROLE_CONTEXT, CELL_ANY_NUMBER},
    {"Context", ROLE_CONTEXT, CELL_ANY_NUMBER},
    {"Green Ctx", ROLE_OTHER, CELL_GREEN_CONTEXT},
    {"Strm", ROLE_STREAM, CELL_ANY_NUMBER},
    {"Stream", ROLE_STREAM, CELL_ANY_NUMBER},
    {"Unified Memory", ROLE_MIGRATED, CELL_ADDRESS},
    {"Virtual Address", ROLE_OTHER, CELL_ADDRESS},
    {"Parent ID", ROLE_OTHER, CELL_WORD},
    {"Parent Block", ROLE_OTHER, CELL_TRIPLE},
    {"Pid", ROLE_PROCESS, CELL_ANY_NUMBER},
    {"Tid", ROLE_THREAD, CELL_ANY_NUMBER},
    {"Thread Name", ROLE_OTHER, CELL_TEXT},

    {"Self CPU %", ROLE_OTHER, CELL_NUMBER},
    {"Self CPU total %", ROLE_OTHER, CELL_NUMBER},
    {"Self CPU", ROLE_HOST_SELF, CELL_NUMBER},
    {"Self CPU total", ROLE_HOST_SELF, CELL_NUMBER},
    {"CPU total %", ROLE_OTHER, CELL_NUMBER},
    {"CPU total", ROLE_HOST_TOTAL, CELL_NUMBER},
    {"CPU time", ROLE_OTHER, CELL_NUMBER},
    {"CPU time avg", ROLE_OTHER, CELL_NUMBER},
    {"Self CUDA", ROLE_TOTAL, CELL_NUMBER},
    {"Self CUDA %", ROLE_SHARE, CELL_NUMBER},
    {"CUDA total", ROLE_GPU_TOTAL, CELL_NUMBER},
    {"CUDA total %", ROLE_SHARE, CELL_NUMBER},
    {"CUDA time", ROLE_OTHER, CELL_NUMBER},
    {"CUDA time avg", ROLE_OTHER, CELL_NUMBER},
    {"CPU Mem", ROLE_OTHER, CELL_SIGNED_SIZE},
    {"Self CPU Mem", ROLE_OTHER, CELL_SIGNED_SIZE},
    {"CUDA Mem", ROLE_OTHER, CELL_SIGNED_SIZE},
    {"Self CUDA Mem", ROLE_OTHER, CELL_SIGNED_SIZE},
    {"# of Calls", ROLE_COUNT, CELL_NUMBER},
    {"Number of Calls", ROLE_COUNT, CELL_NUMBER},
    {"Node ID", ROLE_OTHER, CELL_WORD},
    {"Total FLOPs", ROLE_OTHER, CELL_WORD},
    {"Total KFLOPs", ROLE_OTHER, CELL_WORD},
    {"Total MFLOPs", ROLE_OTHER, CELL_WORD},
    {"Total GFLOPs", ROLE_OTHER, CELL_WORD},
    {"Total TFLOPs", ROLE_OTHER, CELL_WORD},
    {"Total PFLOPs", ROLE_OTHER, CELL_WORD},
    {"Input Shapes", ROLE_OTHER, CELL_REST},
    {"Source Location", ROLE_OTHER, CELL_REST},
};

static const struct column unknown_column = {"", ROLE_OTHER, CELL_WORD, NULL};

static bool scan_label(const char **cursor, const char *label)
{
    const char *at = *cursor;
    for (; *label; label++) {
        if (*label == ' ')
            at += *at == ' ' || *at == '_';
        else if (tolower((unsigned char)*at++) != tolower((unsigned char)*label))
            return false;
    }
    *cursor = at + (*at == '*');
    return true;
}

/* " (ns)" or ":ns". */
static const struct unit *scan_column_unit(const char **cursor)
{
    const char *at = *cursor + (**cursor == ' ');
    bool has_bracket = scan_text(&at, "(");
    const struct unit *unit = has_bracket || scan_text(&at, ":") ? unit_scan_any_case(&at) : NULL;
    if (!unit || (has_bracket && !scan_text(&at, ")")))
        return NULL;
    *cursor = at;
    return unit;
}

/* Takes the longest label that is followed by the end of the line or by one of `ends`. */
static bool scan_column(const char **cursor, const char *ends, struct column *column)
{
    const char *best = *cursor;
    int initial = toupper((unsigned char)**cursor);
    for (const struct term *term = vocabulary; term < vocabulary + COUNT_OF(vocabulary); term++) {
        const char *at = *cursor;
        if (term->label[0] != initial || !scan_label(&at, term->label))
            continue;
        const struct unit *unit = scan_column_unit(&at);
        if (at > best && strchr(ends, *at)) {
            *column = (struct column){term->label, term->role, term->form, unit};
            best = at;
        }
    }
    bool found = best > *cursor;
    *cursor = best;
    return found;
}

static bool parse_aligned(const char *at, struct header *header)
{
    header->has_wide_gaps = true;
    while (*at) {
        if (header->count == COLUMN_LIMIT)
            return false;
        struct column *column = &header->columns[header->count++];
        if (!scan_column(&at, BLANKS, column)) {
            *column = unknown_column;
            at = skip_word(at);
            scan_column_unit(&at);
        }
        if (column->form == CELL_REST)
            break;
        header->has_wide_gaps &= !(at[0] == ' ' && !is_blank(at[1]));
        at = skip_blanks(at);
    }
    return true;
}

static bool parse_delimited(const char *at, struct header *header)
{
    const char stops[] = {header->delimiter, '\0'};
    const char ends[] = {header->delimiter, '"', ' ', '\t', '\0'};
    const char *padding = header->delimiter == '\t' ? " \"*" : " \t\"*";
    at += *at == '|';
    while (at[strspn(at, stops)]) {
        if (header->count == COLUMN_LIMIT)
            return false;
        struct column *column = &header->columns[header->count++];
        const char *end = at + strcspn(at, stops);
        /* Tabs that only pad an aligned table. */
        if (header->delimiter == '\t' && (at == end || memmem(at, (size_t)(end - at), "  ", 2)))
            return false;
        at += strspn(at, padding);
        if (!scan_column(&at, ends, column) || at + strspn(at, padding) != end)
            *column = unknown_column;
        at = end + (*end != '\0');
    }
    return true;
}

/* Returns how many columns are known. */
static size_t place_columns(struct header *header)
{
    bool has_total_time = header_has_label(header, "Total Time");
    size_t known = 0;
    for (size_t i = 0; i < header->count; i++) {
        struct column *column = &header->columns[i];
        /* The Nsight window heads its percentages with a bare "Time". */
        if (has_total_time && text_equals(column->label, "Time"))
            column->role = ROLE_SHARE;
        if (column->role == ROLE_OTHER || header->places[column->role])
            continue;
        header->places[column->role] = (uint8_t)(i + 1);
        known++;
    }
    return known;
}

static size_t parse_as(const char *text, char delimiter, struct header *header)
{
    *header = (struct header){.delimiter = delimiter};
    if (!strchr(text, delimiter))
        return 0;
    bool ok = delimiter == ' ' ? parse_aligned(text, header) : parse_delimited(text, header);
    return ok ? place_columns(header) : 0;
}

static bool could_be_header(const char *line)
{
    static const char *const words[] = {"time", "total", "duration"};
    if (strnlen(line, HEADER_SIZE_LIMIT) == HEADER_SIZE_LIMIT)
        return false;
    bool has_name = strcasestr(line, "name") || strcasestr(line, "operation") ||
                    strcasestr(line, "range") || strcasestr(line, "layer");
    for (size_t i = 0; has_name && i < COUNT_OF(words); i++)
        if (strcasestr(line, words[i]))
            return true;
    return false;
}

static bool starts_unknown(const struct header *header)
{
    return header->count == 0 || !header->columns[0].label[0];
}

/* Words before the first known column are a logger's prefix, if dropping them loses no column. */
static size_t parse_past_prefix(const char *line, char delimiter, struct header *header)
{
    size_t most = parse_as(line, delimiter, header);
    for (size_t words = 1; most >= 2 && starts_unknown(header) && words <= PREFIX_WORD_LIMIT;
         words++) {
        struct header rest;
        line = skip_blanks(skip_word(line));
        size_t known = parse_as(line, delimiter, &rest);
        if (known >= most + (delimiter != ' ') && !starts_unknown(&rest)) {
            *header = rest;
            header->prefix_words = words;
            return known;
        }
    }
    return most;
}

/* The reading that knows the most columns wins; of equals, the first. */
bool header_parse(const char *line, struct header *header)
{
    if (!could_be_header(line))
        return false;
    size_t most = 2;
    for (const char *delimiter = ",;\t| "; *delimiter; delimiter++) {
        struct header reading;
        size_t known = parse_past_prefix(line, *delimiter, &reading);
        if (known > most) {
            most = known;
            *header = reading;
        }
    }
    return most > 2;
}

bool header_has_label(const struct header *header, const char *label)
{
    for (size_t i = 0; i < header->count; i++)
        if (text_equals(header->columns[i].label, label))
            return true;
    return false;
}

/* What the header line of a table says: its columns, their units and what parts them. */
#ifndef PARSER_FORMATS_TEXT_HEADER_H
#define PARSER_FORMATS_TEXT_HEADER_H

#include "parser/formats/text/number.h"

enum { COLUMN_LIMIT = 40 };

/* What a column holds, whichever tool printed it. */
enum role {
    ROLE_OTHER,
    ROLE_NAME,
    ROLE_TYPE, /* of row: nvprof's Type, nsys's Category */
    ROLE_SHARE,
    ROLE_COUNT,
    ROLE_NESTED_COUNT, /* launches by other kernels */
    ROLE_TOTAL,
    ROLE_MEAN,
    ROLE_MEDIAN,
    ROLE_MIN,
    ROLE_MAX,
    ROLE_STDDEV,
    ROLE_HOST_TOTAL,
    ROLE_HOST_SELF,
    ROLE_GPU_TOTAL, /* with that of nested operators */
    ROLE_START,
    ROLE_DURATION,
    ROLE_CORRELATION,
    ROLE_GRID,
    ROLE_GRID_X,
    ROLE_GRID_Y,
    ROLE_GRID_Z,
    ROLE_BLOCK,
    ROLE_BLOCK_X,
    ROLE_BLOCK_Y,
    ROLE_BLOCK_Z,
    ROLE_REGISTERS,
    ROLE_STATIC_SHARED,
    ROLE_DYNAMIC_SHARED,
    ROLE_BYTES,
    ROLE_MIGRATED,
    ROLE_THROUGHPUT,
    ROLE_SOURCE,
    ROLE_DESTINATION,
    ROLE_DEVICE,
    ROLE_CONTEXT,
    ROLE_STREAM,
    ROLE_PROCESS,
    ROLE_THREAD,
    ROLE_LIMIT,
};

/* How to find the end of a cell where only blanks part the columns. */
enum cell_form {
    CELL_WORD,
    CELL_NUMBER,
    CELL_TEXT,        /* may hold blanks, where it is the first or last column */
    CELL_REST,        /* with any columns after it; it can be empty */
    CELL_BLOCK_LABEL, /* "API calls:", on the first row of a block alone */
    CELL_TRIPLE,      /* "(8 1 1)" or "8 1 1" */
    CELL_DEVICE,      /* "NVIDIA A100 (0)" */
    CELL_SIGNED_SIZE, /* "-1.50 Mb" */
    CELL_ADDRESS,     /* a word, or "PC 0x4034d6" */
    CELL_MEMORY_KIND, /* this one and the rest can be empty */
    CELL_KERNEL_NUMBER,
    CELL_MEMORY_NUMBER,
    CELL_CORRELATION,
    CELL_GREEN_CONTEXT,
    CELL_ANY_NUMBER,
};

struct column {
    const char *label; /* in the vocabulary's spelling; "" for a column that is not in it */
    enum role role;
    enum cell_form form;
    const struct unit *unit; /* or NULL */
};

struct header {
    struct column columns[COLUMN_LIMIT];
    size_t count;
    uint8_t places[ROLE_LIMIT]; /* a column's index plus one, or 0 */
    char delimiter;             /* ' ' where blanks align the columns */
    bool has_wide_gaps;         /* then a single space can lie inside a number */
    size_t prefix_words;        /* a logger's, which every row has too */
};

/* False unless the line names three known columns or more. */
bool header_parse(const char *line, struct header *header);

/* NULL where there is no such column. */
static inline const struct column *header_column(const struct header *header, enum role role)
{
    return header->places[role] ? &header->columns[header->places[role] - 1] : NULL;
}

bool header_has_label(const struct header *header, const char *label);

#endif

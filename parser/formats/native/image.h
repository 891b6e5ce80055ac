/* One process image of a native trace, while its chunks are read into a run. */
#ifndef PARSER_FORMATS_NATIVE_IMAGE_H
#define PARSER_FORMATS_NATIVE_IMAGE_H

#include "parser/formats/native/clock.h"
#include "parser/formats/native/unpacker.h"
#include "parser/model/run.h"

/* What is kept of each chunk, to work out what the missing ones held. Times are placed. */
struct receipt {
    uint32_t sequence;
    bool is_described; /* false for a kind of chunk that this release does not know */
    int64_t written;
    struct trace_span span;
    struct trace_span previous; /* the span of the chunk numbered one lower */
};

struct open_range_key {
    int64_t start; /* as recorded */
    uint32_t name, thread;
};

struct open_range {
    int64_t start;     /* placed */
    uint32_t sequence; /* of the last chunk that said it was open */
    bool was_closed;
};

struct string_pair {
    uint32_t key, value;
};

struct image {
    struct run *run; /* NULL until one of its chunks is understood */
    uint32_t process;
    struct event_clock clock;
    struct trace_span window; /* placed; what lies outside is not read */
    unsigned holds;           /* bits of enum trace_holds */
    int64_t dropped, untimed;
    size_t op_count;
    int64_t last_op_end; /* placed; UNKNOWN before the first */
    /* For excerpt.c. The IDs are the lowest of the calls from those times on, or 0. */
    bool lacks_early_calls;
    uint32_t first_read_id, first_late_id;
    int64_t wanted_work_end;
    uint32_t last_sequence;
    bool has_ended; /* with that chunk */
    ARRAY(struct receipt) receipts;
    ARRAY(struct string_pair) facts;
    struct interner device_numbers;
    ARRAY(uint32_t) devices; /* for each of those, an index into the run's */
    struct interner open_range_keys;
    ARRAY(struct open_range) open_ranges; /* for each of those */
};

/* events.c: adds all the rows of a sound chunk but its process row. */
MUST_CHECK bool image_add_events(struct image *image, const struct unpacker *chunk,
                                 uint32_t sequence, struct error *err);

/* The index into the run's devices of the one with that number, which is added if it is new. */
MUST_CHECK bool image_device(struct image *image, uint32_t number, uint32_t *index,
                             struct error *err);
/* kernel_details.c: adds a sound chunk's codes, operands and counts. */
MUST_CHECK bool image_add_kernel_details(struct image *image, const struct unpacker *chunk,
                                         struct error *err);

/* `anchor` is as in struct event_clock. */
MUST_CHECK bool image_begin(struct image *image, struct run *run, int64_t anchor,
                            const struct trace_header *header, const struct unpacker *chunk,
                            struct error *err);
MUST_CHECK bool image_add_chunk(struct image *image, const struct trace_header *header,
                                const struct unpacker *chunk, struct error *err);
/* Cuts a placed span to the window. False where none of it is inside. */
bool image_clip(const struct image *image, struct trace_span *span);
MUST_CHECK bool image_add_gap(struct image *image, struct trace_span span, const char *reason,
                              struct error *err);
/* After the last chunk: turns what is missing into gaps, and ends the ranges that are open. */
MUST_CHECK bool image_finish(struct image *image, struct error *err);
void image_free(struct image *image);

/* Warnings and facts are searched one by one, so a trace may bring only so many. */
enum { WARNING_LIMIT = 100, FACT_LIMIT = 2000 };

#endif

/*
 * Switching CUPTI on and off: attach, begin, end, detach, as often as is wanted. One thread at a
 * time may call these. After a late attach, calls are recorded for longer than GPU work, so that
 * all work has its launch. Otherwise they end first, so that none is left without its work.
 */
#ifndef TRACER_CUPTI_CAPTURE_H
#define TRACER_CUPTI_CAPTURE_H

#include "common/recording.h"
#include "tracer/cupti/library.h"

struct capture_options {
    const char *library; /* NULL to search for one */
    int driver_version;  /* 13000 for CUDA 13.0 */
    bool is_jetson, whole_graphs;
    bool risks_late;       /* the user wants that with any CUPTI */
    bool is_late;          /* the program is already using CUDA */
    void (*on_load)(void); /* of a library, before it is used; may be NULL */
    CUpti_BuffersCallbackRequestFunc request;
    CUpti_BuffersCallbackCompleteFunc complete;
};

/* An older CUPTI cannot follow graphs that were made before it came, and 11.8 has hung on one. */
enum { CAPTURE_FIRST_TO_COME_LATE = 12020 };

#define CAPTURE_TOO_OLD_TO_COME_LATE                                                               \
    "CUPTI before 12.2 can hang when it joins late: record with --keep instead, or take "          \
    "the risk with " VARIABLE_LATE_ATTACH "=1"

/* Whether a late attach is likely to be allowed. It starts no CUPTI. */
bool capture_may_come_late(const struct capture_options *options);

/* Opens a libcupti that works with the driver, becomes its client and sets the event clock. */
MUST_CHECK bool capture_attach(const struct capture_options *options, struct error *err);

/* Records between them. */
MUST_CHECK bool capture_begin(struct error *err);
void capture_end(void);

/* Whether graphs that were made before the attach go unrecorded. */
bool capture_misses_graphs(void);

/* The name of the enum call_timing in use. */
const char *capture_mode(void);
bool capture_has_whole_graphs(void);

/* What CUPTI's timestamps are ahead of the event clock. */
int64_t capture_clock_offset(void);

/* Has finished buffers handed back. Forced, it takes all, and work still running is lost. */
void capture_flush(bool forced);

/* Stops new records, and leaves CUPTI free for another client once the buffers are flushed. */
void capture_detach(void);

#endif

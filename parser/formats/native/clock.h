/*
 * Puts the times of a process on its host's wall clock as that stood when the run began. Processes
 * and hosts then line up, and a later step of the wall clock moves nothing.
 */
#ifndef PARSER_FORMATS_NATIVE_CLOCK_H
#define PARSER_FORMATS_NATIVE_CLOCK_H

#include "common/trace/header.h"
#include "parser/model/timeline.h"

enum { EPOCH_LIMIT = 16 };

/* A stretch between two steps. Its bounds are steady times, as wide as the steps' are uncertain. */
struct epoch {
    int64_t offset; /* the events' clock less the steady one */
    int64_t from, until;
};

struct event_clock {
    enum trace_clock source;
    int64_t anchor; /* the wall clock less the steady one, when the run began */
    struct trace_clocks last;
    struct epoch epochs[EPOCH_LIMIT]; /* the newest first */
    size_t epoch_count;
};

struct event_clock event_clock_start(enum trace_clock source, int64_t anchor,
                                     struct trace_clocks first);

/* Takes a chunk's clocks. True if the events' clock was stepped since the last were read. */
bool event_clock_advance(struct event_clock *clock, struct trace_clocks now);

int64_t event_clock_place_steady(const struct event_clock *clock, int64_t steady);

/* When the last clocks were read, as a placed time. */
int64_t event_clock_now(const struct event_clock *clock);

bool event_clock_place_by_epoch(const struct event_clock *clock, struct trace_span *span);

/* False for a span that was timed during a step and fits neither side of it. */
static inline bool event_clock_place(const struct event_clock *clock, struct trace_span *span)
{
    /* Nearly always the clock was never stepped, and no time is near the limit. */
    int64_t shift = clock->anchor - clock->epochs[0].offset;
    if (clock->epoch_count > 1 || llabs(shift) >= TIME_LIMIT / 2 || span->end >= TIME_LIMIT / 2)
        return event_clock_place_by_epoch(clock, span);
    span->start += shift;
    span->end += shift;
    return span->start <= span->end;
}

#endif

#include "parser/formats/native/clock.h"

#include <string.h>

enum {
    /* Slewing moves both clocks alike, so their difference changes only by a step. */
    SMALLEST_STEP_NS = 1000 * 1000,
    /* GPU times are interpolated, and can be a little ahead of the host's clock. */
    SLACK_NS = 10 * 1000 * 1000,
};

static bool is_step(int64_t offset, int64_t other)
{
    return llabs(offset - other) >= SMALLEST_STEP_NS;
}

int64_t event_clock_place_steady(const struct event_clock *clock, int64_t steady)
{
    int64_t time;
    if (__builtin_add_overflow(steady, clock->anchor, &time))
        time = steady;
    return time >= TIME_LIMIT ? TIME_LIMIT - 1 : time <= -TIME_LIMIT ? 1 - TIME_LIMIT : time;
}

struct event_clock event_clock_start(enum trace_clock source, int64_t anchor,
                                     struct trace_clocks first)
{
    int64_t offset = first.wall - first.steady;
    if (source == TRACE_CLOCK_STEADY)
        offset = 0;
    else if (!is_step(offset, anchor))
        offset = anchor;
    return (struct event_clock){source, anchor, first, {{offset, INT64_MIN, first.steady}}, 1};
}

bool event_clock_advance(struct event_clock *clock, struct trace_clocks now)
{
    struct trace_clocks last = clock->last;
    if (now.steady < last.steady)
        return false;
    clock->last = now;
    clock->epochs[0].until = now.steady;
    int64_t offset = now.wall - now.steady;
    if (clock->source == TRACE_CLOCK_STEADY || !is_step(offset, last.wall - last.steady))
        return false;
    memmove(clock->epochs + 1, clock->epochs, (EPOCH_LIMIT - 1) * sizeof *clock->epochs);
    clock->epochs[0] = (struct epoch){offset, last.steady, now.steady};
    clock->epoch_count += clock->epoch_count < EPOCH_LIMIT;
    return true;
}

int64_t event_clock_now(const struct event_clock *clock)
{
    return event_clock_place_steady(clock, clock->last.steady);
}

static bool fits(const struct epoch *epoch, int64_t time)
{
    return time - epoch->offset >= epoch->from && time - epoch->offset <= epoch->until + SLACK_NS;
}

static const struct epoch *find_epoch(const struct event_clock *clock, int64_t time)
{
    for (size_t i = 0; i < clock->epoch_count; i++)
        if (fits(&clock->epochs[i], time))
            return &clock->epochs[i];
    return NULL;
}

bool event_clock_place_by_epoch(const struct event_clock *clock, struct trace_span *span)
{
    const struct epoch *first = clock->epochs, *last = clock->epochs;
    if (clock->epoch_count > 1) {
        first = find_epoch(clock, span->start);
        last = first && fits(first, span->end) ? first : find_epoch(clock, span->end);
        if (!first || !last)
            return false;
    }
    span->start = event_clock_place_steady(clock, span->start - first->offset);
    span->end = event_clock_place_steady(clock, span->end - last->offset);
    return span->start <= span->end;
}

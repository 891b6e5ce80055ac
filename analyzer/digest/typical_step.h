/*
 * One steady step of median length, as tracks of bars. Its size is bounded: where the step has too
 * many events, those within a grain of time are merged into one bar.
 */
#ifndef ANALYZER_DIGEST_TYPICAL_STEP_H
#define ANALYZER_DIGEST_TYPICAL_STEP_H

#include "analyzer/digest/place.h"
#include "analyzer/digest/profile.h"
#include "common/array.h"
#include "parser/model/work.h"

enum { MOST_BARS = 8000, MOST_WORK_BARS = 5000, MOST_HOST_TRACKS = 3, MOST_STREAM_TRACKS = 6 };
enum { LONGEST_SEQUENCE = 1 << 18 };

/* The host's tracks come first, then that of idle time, then the streams'. */
enum { IDLE_TRACK = MOST_HOST_TRACKS, TRACK_COUNT = IDLE_TRACK + 1 + MOST_STREAM_TRACKS };

/* One event, or several within a grain. Times are from the start of the step. */
struct bar {
    int64_t start, end;
    int64_t filled_ns, longest_ns;
    uint32_t count;
    /* Of the longest event, by the track: an index into calls, an enum owner, or one into works. */
    uint32_t what;
};

struct bar_track {
    uint32_t number;     /* of the thread or the stream */
    size_t sharer_count; /* above 1 where it holds all the threads or streams left without one */
    ARRAY(struct bar) bars;
};

struct step_call {
    const char *name;
    enum owner owner;
    struct place place;
};

struct step_work {
    uint32_t item;
    struct launch_shape shape;
};

struct typical_step {
    size_t index; /* in the digest's steps */
    int64_t ns;
    int64_t lead_ns; /* from the launch of its first work to that work's start; or UNKNOWN */
    ARRAY(uint32_t) sequence; /* the items of its first LONGEST_SEQUENCE launches, in order */

    struct bar_track tracks[TRACK_COUNT];
    /* 0 where every event has its own bar. Calls and idle time are merged before work is. */
    int64_t work_grain_ns, host_grain_ns;
    ARRAY(struct step_call) calls;
    ARRAY(struct step_work) works;
};

static inline void typical_step_free(struct typical_step *step)
{
    for (size_t i = 0; i < TRACK_COUNT; i++)
        ARRAY_FREE(&step->tracks[i].bars);
    ARRAY_FREE(&step->sequence);
    ARRAY_FREE(&step->calls);
    ARRAY_FREE(&step->works);
}

#endif

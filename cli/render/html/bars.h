/* What went on during a typical step, as lanes of bars that are few enough for a page. */
#ifndef CLI_RENDER_HTML_BARS_H
#define CLI_RENDER_HTML_BARS_H

#include "analyzer/digest/digest.h"

enum { MOST_BARS = 8000, MOST_WORK_BARS = 5000, MOST_HOST_LANES = 3, MOST_STREAM_LANES = 6 };

/* The host's lanes come first, then that of idle time, then the streams'. */
enum { IDLE_LANE = MOST_HOST_LANES, LANE_COUNT = IDLE_LANE + 1 + MOST_STREAM_LANES };

/* One event, or several within a grain of time. Times are from the start of the step. */
struct bar {
    int64_t start, end;
    int64_t filled_ns, longest_ns;
    uint32_t count;
    uint32_t what; /* of the longest: a call, an owner or a work, by the lane */
};

struct bar_lane {
    uint32_t number;     /* of the thread or the stream */
    size_t sharer_count; /* above 1 where it holds all the threads or streams that have no lane */
    ARRAY(struct bar) bars;
};

struct bars {
    struct bar_lane lanes[LANE_COUNT];
    /* 0 where every event has its own bar. Calls and idle time are thinned out before work is. */
    int64_t work_grain_ns, host_grain_ns;
};

/* The run must have a timeline. Free `bars` even after a failure. */
MUST_CHECK bool bars_find(struct bars *bars, const struct digest *digest, const struct step *step,
                          struct error *err);
void bars_free(struct bars *bars);

#endif

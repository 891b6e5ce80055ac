/*
 * When `--deep` measures. The tracer knows nothing of steps, and a short program is over before its
 * first records come back. So the launches themselves are watched, while new kernels appear:
 *
 * 1. A stretch opens at a kernel that is still unmeasured and has come three times since the last
 *    new one. By then the program is repeating itself.
 * 2. It lasts three times the longest distance between two launches of a kernel: three steps.
 * 3. Watching slows each launch, so it ends some thousands of launches after the last new kernel.
 *
 *     launches   x y  a b a c   a b a c   a b a c   a b a c   a b a c ...
 *                          ^ the last new one         ^ b opens a stretch of 3 x 4 launches
 *
 * That misses later phases, very long steps, and work that the GPU reached only after the stretch.
 * The records show those: a kernel that keeps running outside stretches asks for one by time.
 *
 * These functions take no lock. All zeroes is a schedule that is watching.
 */
#ifndef TRACER_DEEP_SCHEDULE_H
#define TRACER_DEEP_SCHEDULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCHEDULE_MAX_STRETCHES = 8, SCHEDULE_SLOTS = 8192 };

struct schedule {
    struct scheduled_kernel {
        uint64_t key; /* 0 in a free slot */
        int64_t last_launch, last_launch_time, last_start;
        uint32_t repeats;  /* since the last new kernel */
        uint32_t misses;   /* its records since the last stretch or new kernel */
        bool was_launched; /* in a stretch */
        bool has_run;      /* in a stretch, or it has asked for one */
    } kernels[SCHEDULE_SLOTS];
    size_t kernel_count;
    int64_t launches, last_new, last_new_time;
    int64_t period, period_ns;
    int64_t launches_left; /* of the open stretch */
    struct {
        int64_t start, end; /* the end is INT64_MAX while it is open */
    } stretches[SCHEDULE_MAX_STRETCHES];
    size_t stretch_count;
};

/* A stretch lasts until both have passed. */
struct stretch_plan {
    int64_t launches, ns;
};

/* Each is true where a stretch should open now. `key` stands for the kernel's name. */
bool schedule_launch(struct schedule *schedule, uint64_t key, int64_t now,
                     struct stretch_plan *plan);
bool schedule_record(struct schedule *schedule, uint64_t key, int64_t start, int64_t end,
                     struct stretch_plan *plan);

void schedule_open(struct schedule *schedule, struct stretch_plan plan, int64_t now);
void schedule_close(struct schedule *schedule, int64_t now);

bool schedule_is_open(const struct schedule *schedule);
bool schedule_wants_launches(const struct schedule *schedule);

#endif

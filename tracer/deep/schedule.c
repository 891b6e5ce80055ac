#include "tracer/deep/schedule.h"

enum {
    STEPS = 3,            /* before a stretch, and in it */
    FEWEST_LAUNCHES = 16, /* likewise, so that a kernel launched a few times in a row is no loop */
    WATCHED_LAUNCHES = 4096,
};

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* NULL once the table is half full. */
static struct scheduled_kernel *find(struct schedule *schedule, uint64_t key)
{
    key |= 1;
    size_t slot = (key >> 1) % SCHEDULE_SLOTS;
    while (schedule->kernels[slot].key && schedule->kernels[slot].key != key)
        slot = (slot + 1) % SCHEDULE_SLOTS;
    if (!schedule->kernels[slot].key) {
        if (schedule->kernel_count == SCHEDULE_SLOTS / 2)
            return NULL;
        schedule->kernel_count++;
        schedule->kernels[slot].key = key;
    }
    return &schedule->kernels[slot];
}

bool schedule_is_open(const struct schedule *schedule)
{
    size_t count = schedule->stretch_count;
    return count > 0 && schedule->stretches[count - 1].end == INT64_MAX;
}

static bool can_open(const struct schedule *schedule)
{
    return !schedule_is_open(schedule) && schedule->stretch_count < SCHEDULE_MAX_STRETCHES;
}

bool schedule_wants_launches(const struct schedule *schedule)
{
    return schedule_is_open(schedule) ||
           (can_open(schedule) && schedule->launches - schedule->last_new < WATCHED_LAUNCHES);
}

/* The blocks of a deep model repeat inside its first step, so each false start asks for more. */
static int64_t launches_to_settle(const struct schedule *schedule)
{
    int64_t launches = (int64_t)FEWEST_LAUNCHES << 2 * schedule->stretch_count;
    return launches < WATCHED_LAUNCHES / 2 ? launches : WATCHED_LAUNCHES / 2;
}

bool schedule_launch(struct schedule *schedule, uint64_t key, int64_t now,
                     struct stretch_plan *plan)
{
    struct scheduled_kernel *kernel = find(schedule, key);
    schedule->launches++;
    schedule->launches_left -= schedule->launches_left > 0;
    if (!kernel)
        return false;
    if (kernel->last_launch == 0) {
        schedule->last_new = schedule->launches;
        schedule->last_new_time = now;
        schedule->period = schedule->period_ns = 0;
    }
    if (kernel->last_launch < schedule->last_new) {
        kernel->repeats = 0;
    } else if (schedule->launches - kernel->last_launch >= schedule->period) {
        schedule->period = schedule->launches - kernel->last_launch;
        schedule->period_ns = now - kernel->last_launch_time;
    }
    kernel->repeats++;
    kernel->last_launch = schedule->launches;
    kernel->last_launch_time = now;
    kernel->was_launched |= schedule_is_open(schedule);
    *plan = (struct stretch_plan){larger(STEPS * schedule->period, FEWEST_LAUNCHES),
                                  STEPS * schedule->period_ns};
    return can_open(schedule) && !kernel->was_launched && kernel->repeats >= STEPS &&
           schedule->launches - schedule->last_new >= launches_to_settle(schedule);
}

bool schedule_record(struct schedule *schedule, uint64_t key, int64_t start, int64_t end,
                     struct stretch_plan *plan)
{
    struct scheduled_kernel *kernel = find(schedule, key);
    if (!kernel || kernel->has_run)
        return false;
    int64_t last_end = 0;
    for (size_t i = 0; i < schedule->stretch_count; i++) {
        last_end = schedule->stretches[i].end;
        kernel->has_run |= start >= schedule->stretches[i].start && end <= last_end;
    }
    int64_t since = larger(last_end, schedule->last_new_time);
    if (kernel->has_run || start < since)
        return false;
    kernel->misses = kernel->last_start < since ? 1 : kernel->misses + 1;
    *plan = (struct stretch_plan){0, STEPS * larger(start - kernel->last_start, end - start)};
    kernel->last_start = start;
    kernel->has_run = kernel->misses >= FEWEST_LAUNCHES && can_open(schedule);
    return kernel->has_run;
}

void schedule_open(struct schedule *schedule, struct stretch_plan plan, int64_t now)
{
    schedule->launches_left = plan.launches;
    schedule->stretches[schedule->stretch_count].start = now;
    schedule->stretches[schedule->stretch_count++].end = INT64_MAX;
}

void schedule_close(struct schedule *schedule, int64_t now)
{
    schedule->stretches[schedule->stretch_count - 1].end = now;
}

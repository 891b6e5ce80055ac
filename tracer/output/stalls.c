#include "tracer/output/stalls.h"

#include "tracer/base/clock.h"

#define DAY (86400 * SECOND)

static int64_t bin_width(const struct stalls *stalls)
{
    return stalls->limit / 4 < SECOND / 4 ? stalls->limit / 4 : SECOND / 4;
}

void stalls_note_progress(struct stalls *stalls, int64_t time)
{
    if (time <= 0)
        return;
    int64_t number = time / bin_width(stalls);
    struct stall_bin *bin = &stalls->bins[number % STALL_BINS];
    if (number < stalls->next_bin)
        stalls->progress = time > stalls->progress ? time : stalls->progress;
    else if (bin->number != number)
        *bin = (struct stall_bin){number, time, time};
    else
        *bin = (struct stall_bin){number, time < bin->first ? time : bin->first,
                                  time > bin->last ? time : bin->last};
}

/* No work finished between the last progress and `time`. */
static void note_silence(struct stalls *stalls, int64_t time)
{
    if (!stalls->progress || time - stalls->progress < stalls->limit ||
        stalls->latest == stalls->progress)
        return;
    stalls->latest = stalls->progress;
    if (!stalls->start)
        stalls->start = stalls->progress;
}

static void judge_bins(struct stalls *stalls, int64_t known)
{
    int64_t end = known / bin_width(stalls);
    if (stalls->next_bin < end - STALL_BINS)
        stalls->next_bin = end - STALL_BINS;
    for (; stalls->next_bin < end; stalls->next_bin++) {
        const struct stall_bin *bin = &stalls->bins[stalls->next_bin % STALL_BINS];
        if (bin->number != stalls->next_bin)
            continue;
        note_silence(stalls, bin->first);
        if (stalls->start && !stalls->end)
            stalls->end = bin->first;
        stalls->progress = bin->last;
    }
    note_silence(stalls, end * bin_width(stalls));
}

bool stalls_are_over_quota(const struct stalls *stalls, int64_t now)
{
    return stalls->dump_count >= STALL_DUMPS_A_DAY &&
           now - stalls->dumps[stalls->dump_count % STALL_DUMPS_A_DAY] < DAY;
}

/* Dumps are half a span apart, so a stall that waits for its turn is still in the next one. */
int64_t stalls_judge(struct stalls *stalls, int64_t known)
{
    judge_bins(stalls, known);
    int64_t aftermath = stalls->span / 4 < SECOND ? stalls->span / 4 : SECOND;
    bool is_ripe =
        stalls->end ? known - stalls->end >= aftermath : known - stalls->start >= stalls->span / 2;
    bool is_turn =
        stalls->dump_count == 0 ||
        known - stalls->dumps[(stalls->dump_count - 1) % STALL_DUMPS_A_DAY] >= stalls->span / 2;
    if (!stalls->start || !is_ripe || !is_turn)
        return 0;
    int64_t length = (stalls->end ? stalls->end : known) - stalls->start;
    stalls->start = stalls->end = 0;
    if (stalls_are_over_quota(stalls, known))
        return 0;
    stalls->dumps[stalls->dump_count++ % STALL_DUMPS_A_DAY] = known;
    return length;
}

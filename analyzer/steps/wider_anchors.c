#include "analyzer/steps/wider_anchors.h"

#include "analyzer/steps/levels.h"

bool census_take(struct census *census, const struct anchor *anchor, const struct beats *beats,
                 struct error *err)
{
    const struct lane *lane = beats->lane;
    census->of_item = array_new(lane->tables->item_count, sizeof *census->of_item, err);
    census->of_work = array_new(interner_count(&lane->run->works), sizeof *census->of_work, err);
    if (!census->of_item || !census->of_work ||
        !anchor_occurrences(&census->at, anchor, beats, err))
        return false;
    for (size_t i = 1; i < census->at.count; i++) {
        if (census->at.items[i] - census->at.items[i - 1] == anchor->length) {
            census->from = census->at.items[i - 1];
            census->to = census->at.items[i];
        }
    }
    for (size_t beat = census->from; beat < census->to; beat++) {
        census->of_item[beat_item(beats, beat)]++;
        census->of_work[beat_work(beats, beat)]++;
    }
    return true;
}

void census_free(struct census *census)
{
    ARRAY_FREE(&census->at);
    free(census->of_item);
    free(census->of_work);
}

/* Pairs are not counted: where one phase lacks a kernel, its pairs differ too. */
static bool comes_once(const struct anchor *anchor, const struct census *census,
                       const struct beats *beats)
{
    if (anchor->form == ANCHOR_NAME)
        return census->of_item[beat_item(beats, anchor->first)] == 1;
    if (anchor->form == ANCHOR_SHAPE)
        return census->of_work[beat_work(beats, anchor->first)] == 1;
    size_t count = 0;
    for (size_t beat = census->from; anchor->form == ANCHOR_MARK && beat < census->to; beat++)
        count += (beats->marks[beat] & anchor->mark) != 0;
    return count == 1;
}

void anchors_keep_wider(anchor_list *anchors, const struct anchor *narrow,
                        const struct census *census, const struct beats *beats)
{
    size_t kept = 0;
    for (size_t i = 0; i < anchors->count; i++)
        if (anchors->items[i].count >= narrow->count + LEAST_PHASE_STEPS &&
            comes_once(&anchors->items[i], census, beats))
            anchors->items[kept++] = anchors->items[i];
    anchors->count = kept;
}

static bool is_variant(const struct census *census, const struct beats *beats, size_t from,
                       size_t to)
{
    size_t typical = census->to - census->from;
    size_t shorter = to - from < typical ? to - from : typical;
    size_t longer = to - from + typical - shorter;
    size_t shared = 0;
    for (size_t beat = from; beat < to; beat++)
        shared += census->of_item[beat_item(beats, beat)] > 0;
    return shorter >= LEAST_MAIN_LENGTH && longer <= MOST_PHASE_RATIO * shorter &&
           10 * shared >= 7 * shorter;
}

/* The added steps must come in streaks, or they are only pieces of the narrow anchor's. */
static bool cuts_a_phase(const position_list *cuts, const struct census *census,
                         const struct beats *beats)
{
    size_t kept = 0;
    size_t added = 0;
    size_t variants = 0;
    size_t streaks = 0;
    size_t next = 0;
    bool is_in_streak = false;
    for (size_t i = 0; i + 1 < cuts->count; i++) {
        size_t held = 0;
        for (; next < census->at.count && census->at.items[next] < cuts->items[i + 1]; next++)
            held++;
        kept += held == 1;
        added += held == 0;
        streaks += held == 0 && !is_in_streak;
        is_in_streak = held == 0;
        variants += held == 0 && is_variant(census, beats, cuts->items[i], cuts->items[i + 1]);
    }
    return kept >= 0.9 * (double)(census->at.count - 1) && streaks > 0 &&
           variants >= LEAST_PHASE_STEPS * streaks && variants >= 0.8 * (double)added;
}

bool anchor_adds_a_phase(bool *adds, const struct anchor *wide, const struct census *census,
                         const struct beats *beats, struct error *err)
{
    position_list cuts = {0};
    bool ok = anchor_occurrences(&cuts, wide, beats, err);
    *adds = ok && cuts_a_phase(&cuts, census, beats);
    ARRAY_FREE(&cuts);
    return ok;
}

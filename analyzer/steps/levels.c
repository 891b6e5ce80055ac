#include "analyzer/steps/levels.h"

#include "analyzer/steps/wider_anchors.h"

enum {
    FEW_REPEATS = 5,
    MANY_REPEATS = 10,
    LONG_LOOP = 30,   /* repeats of an inner level, which no model has as many layers as */
    WHOLE_MODEL = 24, /* beats */
};
static const double LEAST_SHARE_OF_HEAVIEST = 0.1;
static const double LEVEL_WIDTH = 1.4; /* anchors this close in length are one level */

static size_t span_of(const struct anchor *anchor)
{
    return anchor->last - anchor->first + anchor->length;
}

static bool is_even(const struct anchor *anchor)
{
    return anchor->even >= 0.8 * anchor->covered;
}

/* Pairs and shapes also recur by chance, as threads interleave and inputs vary in size. */
static bool is_regular(const struct anchor *anchor)
{
    bool may_be_ragged = anchor->form == ANCHOR_NAME || anchor->form == ANCHOR_MARK;
    return anchor->covered >= 0.6 * span_of(anchor) && (may_be_ragged || is_even(anchor));
}

/* Autotuning can launch far more than the loop after it, but always in shorter repeats. */
static bool is_sustained(const struct anchor *anchor, const struct anchor *heaviest)
{
    if (!is_regular(anchor))
        return false;
    return anchor->covered >= LEAST_SHARE_OF_HEAVIEST * heaviest->covered ||
           (anchor->count >= MANY_REPEATS && anchor->length > heaviest->length && is_even(anchor));
}

/* The longest even repeat among those that hold most of the run; zeroes if there is none. */
static struct anchor main_loop_of(const anchor_list *anchors, const struct anchor *heaviest)
{
    struct anchor loop = {0};
    for (size_t i = 0; i < anchors->count; i++) {
        const struct anchor *anchor = &anchors->items[i];
        if (is_regular(anchor) && is_even(anchor) && anchor->count >= MANY_REPEATS &&
            anchor->length >= LEAST_MAIN_LENGTH && anchor->covered >= 0.8 * heaviest->covered &&
            anchor->length > loop.length)
            loop = *anchor;
    }
    return loop;
}

/* A lighter loop of far shorter repeats after the main one only tidies up. */
static bool is_epilogue(const struct anchor *anchor, const struct anchor *loop)
{
    return anchor->first > loop->last && 2 * anchor->length <= loop->length &&
           anchor->covered < 0.8 * loop->covered;
}

static void keep_last_sustained(anchor_list *anchors)
{
    struct anchor heaviest = {0};
    for (size_t i = 0; i < anchors->count; i++)
        if (is_regular(&anchors->items[i]) && anchors->items[i].covered > heaviest.covered)
            heaviest = anchors->items[i];
    struct anchor loop = main_loop_of(anchors, &heaviest);
    size_t end = 0;
    for (size_t i = 0; i < anchors->count; i++)
        if (is_sustained(&anchors->items[i], &heaviest) &&
            !is_epilogue(&anchors->items[i], &loop) && anchors->items[i].last > end)
            end = anchors->items[i].last;
    size_t kept = 0;
    for (size_t i = 0; i < anchors->count; i++) {
        struct anchor anchor = anchors->items[i];
        bool lasts = anchor.last + 2 * anchor.length + anchor.covered / 10 >= end;
        if (is_sustained(&anchor, &heaviest) && lasts && anchor.first <= end)
            anchors->items[kept++] = anchor;
    }
    anchors->count = kept;
}

static int compare_lengths(const void *left, const void *right)
{
    return COMPARE(((const struct anchor *)right)->length, ((const struct anchor *)left)->length);
}

static int compare_counts(const void *left, const void *right)
{
    return COMPARE(((const struct anchor *)right)->count, ((const struct anchor *)left)->count);
}

/* Of anchors sorted by count. */
static size_t commonest_count(const struct anchor *anchors, size_t count)
{
    size_t best = 0;
    size_t best_votes = 0;
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && anchors[to].count == anchors[from].count)
            to++;
        if (to - from > best_votes) {
            best = anchors[from].count;
            best_votes = to - from;
        }
    }
    return best;
}

static bool starts_steps_better(const struct anchor *a, const struct anchor *b, size_t usual_count)
{
    if (a->edge != b->edge)
        return a->edge > b->edge;
    if ((a->count == usual_count) != (b->count == usual_count))
        return a->count == usual_count;
    if (a->first != b->first)
        return a->first < b->first;
    return a->form != b->form ? a->form < b->form : a->mark < b->mark;
}

static struct anchor best_of_usual_count(struct anchor *anchors, size_t count)
{
    array_sort(anchors, count, sizeof *anchors, compare_counts);
    size_t usual = commonest_count(anchors, count);
    const struct anchor *best = NULL;
    for (size_t i = 0; i < count; i++) {
        bool is_usual = anchors[i].count + 1 >= usual && anchors[i].count <= usual + 1;
        if (is_usual && (!best || starts_steps_better(&anchors[i], best, usual)))
            best = &anchors[i];
    }
    return best ? *best : anchors[0];
}

/* The anchor to stand for a level: one that misses no repeat and adds none, at the step's edge. */
static struct anchor best_of_level(struct anchor *anchors, size_t count)
{
    const struct anchor *evenest = anchors;
    for (size_t i = 0; i < count; i++)
        evenest = anchors[i].even > evenest->even ? &anchors[i] : evenest;
    struct anchor best = *evenest;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_even(&best) || anchors[i].even + 3 * best.length / 2 >= best.even)
            anchors[kept++] = anchors[i];
    return best_of_usual_count(anchors, kept);
}

static bool judge_containment(struct level *level, const struct beats *beats, struct error *err)
{
    position_list at = {0};
    bool ok = anchor_occurrences(&at, &level->anchor, beats, err);
    size_t contained = 0;
    for (size_t i = 1; ok && i < at.count; i++) {
        size_t beat = at.items[i];
        while (beat > at.items[i - 1] && !(beats->marks[beat] & ~STARTS_GRAPH))
            beat--;
        contained += beat > at.items[i - 1];
    }
    level->is_self_contained = contained >= 0.9 * (double)(level->anchor.count - 1);
    ARRAY_FREE(&at);
    return ok;
}

static bool has_layers(const struct levels *levels, size_t index)
{
    const struct anchor *anchor = &levels->items[index].anchor;
    for (size_t inner = index + 1; inner < levels->count; inner++)
        if (levels->items[inner].anchor.even >= 0.5 * anchor->covered &&
            levels->items[inner].anchor.count >= 2 * anchor->count)
            return anchor->length >= WHOLE_MODEL;
    return false;
}

/* Whether the outer level is only a grouping of steps: epochs, requests, a line of logging. */
static bool inner_is_the_step(const struct levels *levels, size_t outer_index, size_t inner_index)
{
    const struct level *outer = &levels->items[outer_index];
    const struct level *inner = &levels->items[inner_index];
    if (inner->anchor.covered < 0.8 * outer->anchor.covered)
        return false;
    bool outer_is_rare = outer->anchor.count < FEW_REPEATS;
    bool outer_varies = outer->anchor.even < 0.9 * outer->anchor.covered;
    if (inner->is_self_contained)
        return outer_is_rare || outer_varies || has_layers(levels, inner_index);
    if (inner->anchor.even < 0.85 * outer->anchor.covered)
        return false;
    return (outer_is_rare && inner->anchor.count >= LONG_LOOP * outer->anchor.count) ||
           (outer_varies && !outer->is_self_contained);
}

/* Uses up the anchors. */
static bool form_levels(struct levels *levels, anchor_list *anchors, const struct beats *beats,
                        struct error *err)
{
    keep_last_sustained(anchors);
    array_sort(anchors->items, anchors->count, sizeof *anchors->items, compare_lengths);
    for (size_t from = 0, to = 0; from < anchors->count && levels->count < MOST_LEVELS; from = to) {
        while (to < anchors->count &&
               LEVEL_WIDTH * anchors->items[to].length >= anchors->items[from].length)
            to++;
        struct level *level = &levels->items[levels->count++];
        level->anchor = best_of_level(anchors->items + from, to - from);
        if (!judge_containment(level, beats, err))
            return false;
    }
    for (size_t inner = 1; inner < levels->count; inner++)
        if (inner_is_the_step(levels, levels->preferred, inner))
            levels->preferred = inner;
    return true;
}

/* Uses up the anchors. */
static bool take_in_other_phases(struct level *level, anchor_list *anchors,
                                 const struct census *census, const struct beats *beats,
                                 struct error *err)
{
    anchors_keep_wider(anchors, &level->anchor, census, beats);
    if (anchors->count == 0)
        return true;
    struct anchor wide = best_of_usual_count(anchors->items, anchors->count);
    bool adds_a_phase;
    if (!anchor_adds_a_phase(&adds_a_phase, &wide, census, beats, err))
        return false;
    if (adds_a_phase)
        level->anchor = wide;
    return true;
}

bool levels_find(struct levels *levels, const struct beats *beats, struct error *err)
{
    *levels = (struct levels){0};
    anchor_list anchors = {0};
    anchor_list copy = {0};
    bool ok = anchors_find(&anchors, beats, err);
    for (size_t i = 0; ok && i < anchors.count; i++)
        ok = ARRAY_PUSH(&copy, err, anchors.items[i]);
    ok = ok && form_levels(levels, &copy, beats, err);
    if (ok && levels->count > 0) {
        struct level *level = &levels->items[levels->preferred];
        struct census census = {0};
        ok = census_take(&census, &level->anchor, beats, err) &&
             take_in_other_phases(level, &anchors, &census, beats, err);
        census_free(&census);
    }
    ARRAY_FREE(&anchors);
    ARRAY_FREE(&copy);
    return ok;
}

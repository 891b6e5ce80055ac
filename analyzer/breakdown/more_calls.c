#include <stdio.h>
#include <string.h>

#include "analyzer/breakdown/leaves.h"

static const double LEAST_MORE = 0.5, LEAST_GROWTH = 1.2; /* calls a step, and their ratio */

struct spot {
    double gain;
    const struct context *leaf;
};

struct spots {
    struct interner keys;
    ARRAY(struct spot) list; /* for each of those */
};

/* A library's lines move with its version, so of its frames only the function counts. */
static bool add_leaf(struct spots *spots, const struct context *leaf, double gain,
                     struct error *err)
{
    const struct context *own = context_own_frame(leaf), *frame = context_frame(leaf);
    char key[CONTEXT_KEY_SIZE];
    snprintf(key, sizeof key, "%u %.200s %.200s", own ? own->line : 0, own ? own->name : "",
             frame ? frame->name : "");
    uint32_t id;
    if (!interner_add(&spots->keys, key, strlen(key), &id, err) ||
        (id == spots->list.count && !ARRAY_PUSH(&spots->list, err, (struct spot){0})))
        return false;
    struct spot *spot = &spots->list.items[id];
    spot->gain += gain;
    if (gain > 0 && (!spot->leaf || leaf->calls > spot->leaf->calls))
        spot->leaf = leaf;
    return true;
}

static bool add_side(struct spots *spots, struct more_calls *more, const struct side *side, int at,
                     enum context_kind kind, struct error *err)
{
    for (size_t run = 0; run < side->repeat_count; run++) {
        const struct contexts *contexts = &side->repeats[run].digest->contexts;
        for (const struct context *leaf = contexts->items; leaf < ARRAY_END(contexts); leaf++) {
            double calls = leaf->calls / (double)side->repeat_count;
            if (leaf->kind != kind || (kind == CONTEXT_WORK && leaf->work != WORK_COPY))
                continue;
            more->calls[at] += calls;
            if (!add_leaf(spots, leaf, at == SIDE_B ? calls : -calls, err))
                return false;
        }
    }
    return true;
}

bool find_more_calls(struct more_calls *more, const struct comparison *comparison,
                     enum context_kind kind, struct error *err)
{
    enum idle_use idle;
    *more = (struct more_calls){0};
    if (!contexts_are_comparable(comparison, &idle))
        return true;
    struct spots spots = {0};
    bool ok = add_side(&spots, more, &comparison->sides[SIDE_A], SIDE_A, kind, err) &&
              add_side(&spots, more, &comparison->sides[SIDE_B], SIDE_B, kind, err);
    double a = more->calls[SIDE_A], b = more->calls[SIDE_B], most = 0;
    for (size_t i = 0; ok && b - a >= LEAST_MORE && b >= LEAST_GROWTH * a && i < spots.list.count;
         i++) {
        if (spots.list.items[i].gain > most) {
            most = spots.list.items[i].gain;
            more->leaf = spots.list.items[i].leaf;
        }
    }
    interner_free(&spots.keys);
    ARRAY_FREE(&spots.list);
    return ok;
}

/* The slowest of several GPUs can hide a change in another, so the one that changed most is
 * compared. */
#include <math.h>

#include "analyzer/compare/alignment/alignment.h"

static const double CLEAR_LEAD = 0.05; /* of a step */

static bool lanes_differ(const struct digest *digest)
{
    for (size_t i = 1; i < digest->lane_count; i++)
        if (digest->lanes[i].signature != digest->lanes[0].signature)
            return true;
    return false;
}

/* Those of one job wait for each other there, so the slowest speaks for all. */
static bool has_collectives(const struct digest *digest)
{
    for (size_t i = 0; i < digest->lane_count; i++)
        if (digest->lanes[i].collective_ns > 0)
            return true;
    return false;
}

static size_t place_by_work(const struct digest *digest, size_t lane)
{
    size_t place = 0;
    for (size_t i = 0; i < digest->lane_count; i++)
        place += digest->lanes[i].gpu_ns > digest->lanes[lane].gpu_ns ||
                 (digest->lanes[i].gpu_ns == digest->lanes[lane].gpu_ns && i < lane);
    return place;
}

/* Lanes that launch the same kernels may have changed places, so they go by how much they work. */
static bool are_counterparts(const struct digest *a, size_t a_lane, const struct digest *b,
                             size_t b_lane)
{
    const struct lane_summary *x = &a->lanes[a_lane];
    const struct lane_summary *y = &b->lanes[b_lane];
    if ((x->step_count > 0) != (y->step_count > 0))
        return false;
    if (!lanes_differ(a))
        return place_by_work(a, a_lane) == place_by_work(b, b_lane);
    int64_t rank = a->run->processes.items[x->process].rank;
    return rank == b->run->processes.items[y->process].rank &&
           (rank != UNKNOWN || x->process == y->process) &&
           a->run->devices.items[x->device].number == b->run->devices.items[y->device].number;
}

/* Its index in `other` plus one, or 0. */
static size_t counterpart_of(const struct digest *digest, size_t lane, const struct digest *other)
{
    for (size_t i = 0; i < other->lane_count; i++)
        if (are_counterparts(digest, lane, other, i))
            return i + 1;
    return 0;
}

/* NAN for a lane with no counterpart, or without the steps that others have. */
static double change_in(const struct digest *a, size_t lane, const struct digest *b)
{
    size_t counterpart = counterpart_of(a, lane, b);
    if (counterpart == 0 || (a->lanes[lane].step_count > 0) != a->has_steps)
        return NAN;
    const struct lane_summary *x = &a->lanes[lane];
    const struct lane_summary *y = &b->lanes[counterpart - 1];
    return fabs(y->wall_ns - x->wall_ns) +
           fabs((y->gpu_ns - y->collective_ns) - (x->gpu_ns - x->collective_ns));
}

/* Its index in `a` plus one; 0 where none changed by more than `least`. */
static size_t most_changed_lane(const struct digest *a, const struct digest *b, double least)
{
    size_t most_changed = 0;
    for (size_t i = 0; i < a->lane_count; i++) {
        double change = change_in(a, i, b);
        if (change > least) {
            least = change;
            most_changed = i + 1;
        }
    }
    return most_changed;
}

static size_t lane_to_compare(const struct digest *a, const struct digest *b)
{
    if (lanes_differ(a) && lanes_differ(b))
        return most_changed_lane(a, b, -1);
    if (lanes_differ(a) || lanes_differ(b) || a->lane_count < 2 || a->lane_count != b->lane_count ||
        has_collectives(a) || has_collectives(b))
        return 0;
    /* Among like lanes the slowest stands, unless another changed by clearly more. */
    double step_ns = fmin(digest_step_ns(a), digest_step_ns(b));
    return most_changed_lane(a, b, change_in(a, a->slowest_lane, b) + CLEAR_LEAD * step_ns);
}

bool choose_lanes(struct side sides[SIDE_COUNT], struct error *err)
{
    size_t chosen = lane_to_compare(sides[SIDE_A].first, sides[SIDE_B].first);
    for (int side = 0; chosen > 0 && side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides[side].repeat_count; i++) {
            struct repeat *repeat = &sides[side].repeats[i];
            repeat->options.wanted_lane =
                counterpart_of(sides[SIDE_A].first, chosen - 1, repeat->digest);
            if (!side_reanalyse(&sides[side], repeat, err))
                return false;
        }
    }
    return true;
}

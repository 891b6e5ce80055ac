/*
 * A service's mean step depends on its requests. To compare like with like, kinds of step are
 * paired by what they launch, and each pair weighs the same on both sides.
 */
#include <math.h>
#include <string.h>

#include "analyzer/compare/alignment/alignment.h"

static const double LEAST_LIKENESS = 0.7;

/* For each kind of one run, its like in another, or -1. */
struct likes {
    int of[MOST_STEP_KINDS];
};

struct likeness {
    double of[MOST_STEP_KINDS][MOST_STEP_KINDS];
};

struct tally {
    uint32_t of[SIDE_COUNT][MOST_STEP_KINDS];
};

/* For each thing that is launched, how often each kind of either run launches it. */
struct tallies {
    struct interner keys;
    ARRAY(struct tally) counts;
    uint32_t totals[SIDE_COUNT][MOST_STEP_KINDS];
};

/* What is launched, in a form that two runs share. */
struct launch {
    uint32_t grid[3];
    char operation[52];
};

static struct launch launch_of(const struct digest *digest, uint32_t work, bool by_shape)
{
    const char *operation =
        digest->tables.items[digest->tables.item_of_work[work]].identity.operation;
    struct launch launch = {{0}, {0}};
    if (by_shape)
        memcpy(launch.grid, run_work(digest->run, work)->shape.grid, sizeof launch.grid);
    memcpy(launch.operation, operation, strnlen(operation, sizeof launch.operation));
    return launch;
}

static bool tally_kind(struct tallies *tallies, int side, const struct digest *digest, size_t kind,
                       bool by_shape, struct error *err)
{
    for (size_t i = 0; i < digest->kinds[kind].typical_op_count; i++) {
        uint32_t work = digest->run->ops.work[digest->kinds[kind].typical_ops[i]];
        const struct item *item = &digest->tables.items[digest->tables.item_of_work[work]];
        if (item->kind != WORK_KERNEL)
            continue;
        struct launch key = launch_of(digest, work, by_shape);
        uint32_t id;
        if (!interner_add(&tallies->keys, &key, sizeof key, &id, err) ||
            (id == tallies->counts.count &&
             !ARRAY_PUSH(&tallies->counts, err, (struct tally){{{0}}})))
            return false;
        tallies->counts.items[id].of[side][kind]++;
        tallies->totals[side][kind]++;
    }
    return true;
}

/* The share of their launches that two kinds have in common. */
static bool measure_likeness(struct likeness *likeness, const struct digest *a,
                             const struct digest *b, bool by_shape, struct error *err)
{
    struct tallies tallies = {0};
    bool ok = true;
    for (size_t kind = 0; ok && kind < MOST_STEP_KINDS; kind++)
        ok = tally_kind(&tallies, SIDE_A, a, kind, by_shape, err) &&
             tally_kind(&tallies, SIDE_B, b, kind, by_shape, err);
    for (size_t i = 0; ok && i < a->kind_count; i++) {
        for (size_t j = 0; j < b->kind_count; j++) {
            double shared = 0;
            for (size_t id = 0; id < tallies.counts.count; id++)
                shared += fmin(tallies.counts.items[id].of[SIDE_A][i],
                               tallies.counts.items[id].of[SIDE_B][j]);
            likeness->of[i][j] =
                shared / fmax(fmax(tallies.totals[SIDE_A][i], tallies.totals[SIDE_B][j]), 1);
        }
    }
    interner_free(&tallies.keys);
    ARRAY_FREE(&tallies.counts);
    return ok;
}

static double share_of(const struct digest *digest, size_t kind)
{
    return (double)digest->kinds[kind].count / (double)digest->steady_count;
}

static bool is_taken(const struct likes *likes, size_t kind)
{
    for (size_t i = 0; i < MOST_STEP_KINDS; i++)
        if (likes->of[i] == (int)kind)
            return true;
    return false;
}

static bool has_variants(const struct digest *digest, size_t kind)
{
    for (size_t other = 0; other < digest->kind_count; other++)
        if (steps_are_variants(&digest->steps, kind, other))
            return true;
    return false;
}

/* Among kinds that are alike, the commonest pair first; but variants can differ by one launch. */
static bool pair_best(struct likes *likes, const struct likeness *likeness, const struct digest *a,
                      const struct digest *b)
{
    double best = 0;
    size_t best_i = 0;
    size_t best_j = 0;
    for (size_t i = 0; i < a->kind_count; i++) {
        for (size_t j = 0; likes->of[i] < 0 && j < b->kind_count; j++) {
            double bonus = has_variants(a, i) || has_variants(b, j) ? 1e-6 : 0.2;
            double score = likeness->of[i][j] + bonus * fmin(share_of(a, i), share_of(b, j));
            if (likeness->of[i][j] >= LEAST_LIKENESS && score > best && !is_taken(likes, j)) {
                best = score;
                best_i = i;
                best_j = j;
            }
        }
    }
    if (best > 0)
        likes->of[best_i] = (int)best_j;
    return best > 0;
}

static bool has_main_kind(const struct likes *likes, const struct digest *a, const struct digest *b)
{
    return likes->of[a->main_kind] >= 0 || is_taken(likes, b->main_kind);
}

static bool is_paired(const struct likes *likes, int side, size_t kind)
{
    return side == SIDE_A ? likes->of[kind] >= 0 : is_taken(likes, kind);
}

/* A variant of the kind that launches more and has no like yet; or -1. */
static int unpaired_extension(const struct likes *likes, int side, const struct digest *digest,
                              size_t kind)
{
    for (size_t other = 0; other < digest->kind_count; other++)
        if (steps_are_variants(&digest->steps, kind, other) && !is_paired(likes, side, other) &&
            digest->kinds[other].typical_op_count > digest->kinds[kind].typical_op_count)
            return (int)other;
    return -1;
}

/* What each run adds to the same kind does the same job, whichever kernels it takes. */
static void pair_extensions(struct likes *likes, const struct digest *a, const struct digest *b)
{
    for (size_t kind = 0; kind < a->kind_count; kind++) {
        if (likes->of[kind] < 0)
            continue;
        int in_a = unpaired_extension(likes, SIDE_A, a, kind);
        int in_b = unpaired_extension(likes, SIDE_B, b, (size_t)likes->of[kind]);
        if (in_a >= 0 && in_b >= 0)
            likes->of[in_a] = in_b;
    }
}

/*
 * Where not even a main kind has its like in shapes, an upgrade has changed the shapes. Where it
 * has none in operations either, nothing is paired, and steps are taken as they came.
 */
static bool pair_kinds(struct likes *likes, const struct digest *a, const struct digest *b,
                       struct error *err)
{
    static const bool by_shape[] = {true, false};
    memset(likes, 0xff, sizeof *likes);
    if (a->kind_count <= 1 && b->kind_count <= 1)
        return true;
    for (size_t attempt = 0; attempt < COUNT_OF(by_shape); attempt++) {
        struct likeness likeness;
        if (!measure_likeness(&likeness, a, b, by_shape[attempt], err))
            return false;
        while (pair_best(likes, &likeness, a, b))
            continue;
        pair_extensions(likes, a, b);
        if (has_main_kind(likes, a, b))
            break;
        memset(likes, 0xff, sizeof *likes);
    }
    return true;
}

static bool add_steady_launches(struct interner *launches, const struct digest *digest,
                                struct error *err)
{
    for (uint32_t work = 0; work < interner_count(&digest->run->works); work++) {
        if (digest->work_calls[work] == 0 || run_work(digest->run, work)->kind != WORK_KERNEL)
            continue;
        struct launch launch = launch_of(digest, work, true);
        uint32_t id;
        if (!interner_add(launches, &launch, sizeof launch, &id, err))
            return false;
    }
    return true;
}

/* Whether nearly all of its work is in steps as long as the typical one. */
static bool has_even_steps(const struct digest *digest)
{
    double all = 0;
    double even = 0;
    for (size_t i = 0; i < digest->steps.list.count; i++) {
        const struct step *step = &digest->steps.list.items[i];
        size_t ops = step->state == STEP_STEADY ? step->last - step->first : 0;
        all += (double)ops;
        even += ops == digest->kinds[step->kind].typical_op_count ? (double)ops : 0;
    }
    return even >= 0.95 * all;
}

/*
 * Steps that vary can pass for one kind in one run and for several in the next. The run with one
 * kind then launches all that the other does, and lacks nothing. That says nothing of variants,
 * as training launches all that validation does: there, it is whether the one kind is even.
 */
static bool is_one_kind_split(bool *is_split, const struct digest *a, const struct digest *b,
                              struct error *err)
{
    *is_split = false;
    if ((a->kind_count == 1) == (b->kind_count == 1))
        return true;
    const struct digest *whole = a->kind_count == 1 ? a : b;
    const struct digest *parted = a->kind_count == 1 ? b : a;
    if (has_variants(parted, parted->main_kind)) {
        *is_split = !has_even_steps(whole);
        return true;
    }
    struct interner launches = {0};
    bool ok = add_steady_launches(&launches, whole, err);
    uint32_t in_one_kind = interner_count(&launches);
    ok = ok && add_steady_launches(&launches, parted, err);
    *is_split = interner_count(&launches) == in_one_kind;
    interner_free(&launches);
    return ok;
}

static bool comes_after(const struct steps *steps, size_t kind, size_t earlier_kind)
{
    bool has_begun = false;
    for (size_t i = 0; i < steps->list.count; i++) {
        const struct step *step = &steps->list.items[i];
        if (step->state == STEP_STEADY && has_begun && step->kind == kind)
            return true;
        has_begun |= step->state == STEP_STEADY && step->kind == earlier_kind;
    }
    return false;
}

/* Work that one run alone comes to add to a shared kind is a change, and not another mix. */
static bool adds_work(const struct likes *likes, int side, const struct digest *digest)
{
    for (size_t kind = 0; kind < digest->kind_count; kind++) {
        int added = unpaired_extension(likes, side, digest, kind);
        if (is_paired(likes, side, kind) && added >= 0 &&
            comes_after(&digest->steps, (size_t)added, kind))
            return true;
    }
    return false;
}

static bool spread_to_repeats(struct side *side, struct error *err)
{
    const struct digest *first = side->first;
    const struct mix *mix = &side->repeats[0].mix;
    for (size_t kind = 0; kind < first->kind_count; kind++)
        if (mix->weights[kind] == 0)
            side->unpaired_share += share_of(first, kind) *
                                    first->kinds[kind].profile.means[MEASURE_WALL] /
                                    fmax(first->profile.means[MEASURE_WALL], 1);
    for (size_t i = 1; i < side->repeat_count; i++) {
        struct likes likes;
        if (!pair_kinds(&likes, first, side->repeats[i].digest, err))
            return false;
        double total = 0;
        for (size_t kind = 0; kind < first->kind_count; kind++)
            total += likes.of[kind] >= 0 ? mix->weights[kind] : 0;
        for (size_t kind = 0; total > 0 && kind < first->kind_count; kind++)
            if (likes.of[kind] >= 0)
                side->repeats[i].mix.weights[likes.of[kind]] = mix->weights[kind] / total;
    }
    return true;
}

bool balance_mixes(struct side sides[SIDE_COUNT], struct error *err)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        sides[side].unpaired_share = 0;
        for (size_t i = 0; i < sides[side].repeat_count; i++)
            sides[side].repeats[i].mix = (struct mix){{0}};
    }
    if (sides[SIDE_A].source != SOURCE_TIMELINE || sides[SIDE_B].source != SOURCE_TIMELINE)
        return true;
    const struct digest *a = sides[SIDE_A].first;
    const struct digest *b = sides[SIDE_B].first;
    bool is_split;
    if (!is_one_kind_split(&is_split, a, b, err))
        return false;
    if (is_split)
        return true;
    struct likes likes;
    if (!pair_kinds(&likes, a, b, err))
        return false;
    double weights[MOST_STEP_KINDS] = {0};
    double total = 0;
    for (size_t kind = 0; kind < a->kind_count; kind++)
        if (likes.of[kind] >= 0)
            total += weights[kind] = share_of(a, kind) + share_of(b, (size_t)likes.of[kind]);
    if (total == 0 || adds_work(&likes, SIDE_A, a) || adds_work(&likes, SIDE_B, b))
        return true;
    for (size_t kind = 0; kind < a->kind_count; kind++)
        if (likes.of[kind] >= 0)
            sides[SIDE_A].repeats[0].mix.weights[kind] =
                sides[SIDE_B].repeats[0].mix.weights[likes.of[kind]] = weights[kind] / total;
    return spread_to_repeats(&sides[SIDE_A], err) && spread_to_repeats(&sides[SIDE_B], err);
}

/*
 * The types of all runs fall into classes, by the operations that every run has and by the size of
 * their input. Classes that every run has are given one common mix:
 *
 *               training    validation   fallback
 *     A            80%         20%
 *     B            36%         54%         10%
 *     A, balanced  60%         40%
 *     B, balanced  54%         36%         10%
 *
 * What balancing changes is the term `mix`. A class that some run lacks keeps its share, so it is
 * part of `amount`; unless it differs from a common one only in its input, and so is part of `mix`.
 */
#include "analyzer/compare/mix.h"

#include <math.h>

#include "analyzer/tables/operations.h"

struct class
{
    struct presence presence;
    uint32_t parent; /* the class of all sizes of input; its own index if it is that */
    bool has_common_size;
    double share; /* in the common mix */
};

struct balancer {
    struct comparison *comparison;
    ARRAY(struct repeat *) repeats;
    struct operations operations;
    struct presence *steady; /* for each operation */
    struct interner keys;
    ARRAY(struct class) classes;
    uint32_t (*class_of)[MOST_STEP_TYPES]; /* for each repeat */
};

/* Whether it is more than slight in some type of step. */
static bool is_trait(const struct balancer *balancer, size_t run, size_t item)
{
    const struct digest *digest = balancer->repeats.items[run]->digest;
    for (const struct step_type *type = digest->types;
         type < END_OF(digest->types, digest->type_count); type++)
        if (type->means[measure_of_time(item)] >
            balancer->comparison->parameters->least_trait * type->means[MEASURE_BUSY])
            return true;
    return false;
}

static bool list_operations(struct balancer *balancer, struct error *err)
{
    bool ok = true;
    for (size_t run = 0; ok && run < balancer->repeats.count; run++)
        ok = operations_add_run(&balancer->operations,
                                &balancer->repeats.items[run]->digest->tables, err);
    ok = ok && operations_share(&balancer->operations, err);
    balancer->steady =
        ok ? array_new(balancer->operations.count, sizeof(struct presence), err) : NULL;
    for (size_t run = 0; balancer->steady && run < balancer->repeats.count; run++) {
        const struct run_operations *own = &balancer->operations.runs.items[run];
        for (size_t i = 0; i < own->tables->item_count; i++)
            if (kind_computes(own->tables->items[i].kind) && is_trait(balancer, run, i))
                presence_add(&balancer->steady[own->of_item[i]], run);
    }
    return balancer->steady != NULL;
}

static bool count_class(struct balancer *balancer, size_t run, const int64_t key[2],
                        uint32_t parent, uint32_t *id, struct error *err)
{
    if (!interner_add(&balancer->keys, key, 2 * sizeof *key, id, err) ||
        (*id == balancer->classes.count &&
         !ARRAY_PUSH(&balancer->classes, err,
                     (struct class){.parent = parent == NO_ID ? *id : parent})))
        return false;
    struct class *class = &balancer->classes.items[*id];
    presence_add(&class->presence, run);
    if (parent != NO_ID && class->presence.runs == balancer->repeats.count)
        balancer->classes.items[parent].has_common_size = true;
    return true;
}

static bool classify(struct balancer *balancer, size_t run, struct error *err)
{
    const struct digest *digest = balancer->repeats.items[run]->digest;
    const uint32_t *operation_of = balancer->operations.runs.items[run].of_item;
    uint8_t *seen_in = array_new(balancer->operations.count, sizeof *seen_in, err);
    bool ok = seen_in != NULL;
    for (size_t t = 0; ok && t < digest->type_count; t++) {
        const struct step_type *type = &digest->types[t];
        uint64_t signature = 0;
        for (size_t i = 0; type->count > 0 && i < digest->tables.item_count; i++) {
            uint32_t operation = operation_of[i];
            if (type->means[measure_of_calls(i)] == 0 || seen_in[operation] == t + 1 ||
                balancer->steady[operation].runs < balancer->repeats.count)
                continue;
            seen_in[operation] = (uint8_t)(t + 1);
            signature += scatter(operation);
        }
        int64_t key[] = {(int64_t)(signature >> 1), -1};
        uint32_t parent;
        ok = type->count == 0 || count_class(balancer, run, key, NO_ID, &parent, err);
        key[1] = size_class_of(type->input_bytes, balancer->comparison->parameters);
        ok = ok && (type->count == 0 ||
                    count_class(balancer, run, key, parent, &balancer->class_of[run][t], err));
    }
    free(seen_in);
    return ok;
}

/* Sizes tell classes apart only if some size is common: else the upgrade itself changed them. */
static struct class *class_at(const struct balancer *balancer, size_t run, size_t type)
{
    struct class *class = &balancer->classes.items[balancer->class_of[run][type]];
    struct class *parent = &balancer->classes.items[class->parent];
    return parent->has_common_size ? class : parent;
}

static bool is_common(const struct balancer *balancer, const struct class *class)
{
    return class->presence.runs == balancer->repeats.count;
}

/* How many of a run's steps are in one class, in common classes, and in those or their parents. */
struct tally {
    double own, common, pool;
};

static struct tally tally_of(const struct balancer *balancer, size_t run, const struct class *own)
{
    const struct digest *digest = balancer->repeats.items[run]->digest;
    struct tally tally = {0};
    for (size_t t = 0; t < digest->type_count; t++) {
        double count = (double)digest->types[t].count;
        const struct class *class = count > 0 ? class_at(balancer, run, t) : NULL;
        tally.own += class == own ? count : 0;
        tally.common += class && is_common(balancer, class) ? count : 0;
        tally.pool +=
            class && is_common(balancer, &balancer->classes.items[class->parent]) ? count : 0;
    }
    return tally;
}

static void set_common_mix(struct balancer *balancer)
{
    const struct side *sides = balancer->comparison->sides;
    for (size_t run = 0; run < balancer->repeats.count; run++) {
        const struct digest *digest = balancer->repeats.items[run]->digest;
        const struct side *side = &sides[run >= sides[SIDE_A].repeat_count];
        double common = tally_of(balancer, run, NULL).common;
        for (size_t t = 0; t < digest->type_count; t++)
            if (digest->types[t].count > 0 && is_common(balancer, class_at(balancer, run, t)))
                class_at(balancer, run, t)->share += (double)digest->types[t].count / common /
                                                     (double)side->repeat_count / SIDE_COUNT;
    }
}

/*
 * How many steps of a type a run has is a matter of chance, as far as balancing leaves it free.
 * Each such step adds its distance from the mean of its class, or else of the run, to the variance.
 */
static void add_type(struct profile *profile, const struct balancer *balancer, size_t run, size_t t)
{
    const struct digest *digest = balancer->repeats.items[run]->digest;
    const struct class *class = class_at(balancer, run, t);
    struct tally tally = tally_of(balancer, run, class);
    double count = (double)digest->types[t].count;
    bool is_free = !is_common(balancer, &balancer->classes.items[class->parent]);
    double weight = is_free ? 1 : class->share * tally.pool / tally.own;
    double steps = fmax((double)digest->steady_count, 1);
    for (size_t measure = 0; measure < profile_measure_count(profile); measure++) {
        double mean = is_free ? digest->profile.means[measure] * digest->work / steps : 0;
        for (size_t other = 0; !is_free && tally.own > count && other < digest->type_count; other++)
            if (digest->types[other].count > 0 && class_at(balancer, run, other) == class)
                mean += digest->types[other].means[measure] * (double)digest->types[other].count /
                        tally.own;
        double own = digest->types[t].means[measure];
        double distance = is_free || tally.own > count ? weight * (own - mean) / digest->work : 0;
        profile->means[measure] += weight * count * own / digest->work;
        profile->mix_variances[measure] += count * distance * distance;
    }
    /*
     * A step that comes once says nothing of how its host time varies, and the first part of a
     * request holds the wait for it.
     */
    if (!is_free &&
        (tally.own == 1 || (balancer->comparison->basis == BASIS_PARTS && class->share < 0.5)))
        balancer->repeats.items[run]->lone_idle_ns +=
            weight * count *
            (digest->types[t].means[MEASURE_WALL] - digest->types[t].means[MEASURE_BUSY]) /
            digest->work;
}

static bool balance(struct balancer *balancer, size_t run, struct error *err)
{
    struct repeat *repeat = balancer->repeats.items[run];
    struct profile *profile = &repeat->balanced;
    struct arena *arena = &balancer->comparison->arena;
    profile->means = arena_new(arena, profile_measure_count(profile), sizeof(double), err);
    profile->mix_variances = arena_new(arena, profile_measure_count(profile), sizeof(double), err);
    if (!profile->means || !profile->mix_variances)
        return false;
    size_t sizes = 0;
    for (size_t t = 0; t < repeat->digest->type_count; t++) {
        if (repeat->digest->types[t].count == 0)
            continue;
        add_type(profile, balancer, run, t);
        const struct class *class = class_at(balancer, run, t);
        sizes += is_common(balancer, class) && class->parent == class - balancer->classes.items &&
                 !class->has_common_size &&
                 balancer->class_of[run][t] != balancer->class_of[run][0];
    }
    balancer->comparison->inputs_differ &= sizes > 0;
    return true;
}

/* Steps of other sizes in each run cannot be held against each other one by one. */
static bool has_comparable_steps(const struct digest *digest)
{
    return digest->type_count > 0 && fabs(digest->work - (double)digest->steady_count) < 0.5;
}

bool balance_mix(struct comparison *comparison, struct error *err)
{
    struct balancer balancer = {.comparison = comparison};
    bool ok = true, is_possible = true;
    for (struct side *side = comparison->sides; side < comparison->sides + SIDE_COUNT; side++) {
        for (struct repeat *own = side->repeats; ok && own < side->repeats + side->repeat_count;
             own++) {
            own->balanced = own->digest->profile;
            is_possible &= has_comparable_steps(own->digest);
            ok = ARRAY_PUSH(&balancer.repeats, err, own);
        }
    }
    size_t count = is_possible ? balancer.repeats.count : 0;
    balancer.class_of = ok ? array_new(count, sizeof *balancer.class_of, err) : NULL;
    ok = balancer.class_of && (!is_possible || list_operations(&balancer, err));
    for (size_t run = 0; ok && run < count; run++)
        ok = classify(&balancer, run, err);
    if (ok && is_possible)
        set_common_mix(&balancer);
    comparison->inputs_differ = is_possible;
    for (size_t run = 0; ok && run < count; run++)
        ok = balance(&balancer, run, err);
    free(balancer.class_of);
    ARRAY_FREE(&balancer.classes);
    interner_free(&balancer.keys);
    free(balancer.steady);
    operations_free(&balancer.operations);
    ARRAY_FREE(&balancer.repeats);
    return ok;
}

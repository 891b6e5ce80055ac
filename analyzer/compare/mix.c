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

struct step_class {
    struct presence presence;
    struct step_class *parent; /* the class of all sizes of input; itself if it is that */
    bool has_common_size;
    double share; /* in the common mix */
};

struct mixed_run {
    struct repeat *repeat;
    double weight;                               /* in the common mix */
    struct step_class *classes[MOST_STEP_TYPES]; /* NULL for a type with no steady steps */
    double pool;                                 /* steps whose classes' parents are common */
};

struct balancer {
    struct comparison *comparison;
    ARRAY(struct mixed_run) runs;
    struct operations operations;
    struct presence *traits; /* for each operation: the runs in which it is more than slight */
    struct interner keys;
    struct step_class *classes; /* for each key */
};

static bool is_common(const struct balancer *balancer, struct presence presence)
{
    return presence.runs == balancer->runs.count;
}

static void note_traits(struct balancer *balancer, size_t run)
{
    const struct digest *digest = balancer->runs.items[run].repeat->digest;
    for (const struct step_type *type = digest->types; type < digest->types + digest->type_count;
         type++)
        for (size_t i = 0; i < digest->tables.item_count; i++)
            if (kind_computes(digest->tables.items[i].kind) &&
                type->means[measure_of_time(i)] >
                    balancer->comparison->parameters->least_trait * type->means[MEASURE_BUSY])
                presence_add(&balancer->traits[balancer->operations.runs.items[run].of_item[i]],
                             run);
}

/* `seen_in` holds, for each operation, the type that last had it. */
static bool classify(struct balancer *balancer, size_t run, size_t t,
                     const struct step_type **seen_in, struct error *err)
{
    const struct run_operations *own = &balancer->operations.runs.items[run];
    const struct step_type *type = &balancer->runs.items[run].repeat->digest->types[t];
    uint64_t key[] = {0,
                      (uint64_t)size_class_of(type->input_bytes, balancer->comparison->parameters)};
    for (size_t i = 0; i < own->tables->item_count; i++) {
        uint32_t operation = own->of_item[i];
        if (type->means[measure_of_calls(i)] == 0 || seen_in[operation] == type)
            continue;
        seen_in[operation] = type;
        key[0] += is_common(balancer, balancer->traits[operation]) ? scatter(operation) : 0;
    }
    uint32_t ids[2];
    if (!interner_add(&balancer->keys, key, sizeof *key, &ids[0], err) ||
        !interner_add(&balancer->keys, key, sizeof key, &ids[1], err))
        return false;
    struct step_class *parent = &balancer->classes[ids[0]], *sized = &balancer->classes[ids[1]];
    sized->parent = parent->parent = parent;
    presence_add(&parent->presence, run);
    presence_add(&sized->presence, run);
    parent->has_common_size |= is_common(balancer, sized->presence);
    balancer->runs.items[run].classes[t] = sized;
    return true;
}

/* Sizes tell classes apart only if some size is common: else the upgrade itself changed them. */
static void add_to_common_mix(struct balancer *balancer, struct mixed_run *own)
{
    const struct digest *digest = own->repeat->digest;
    const struct step_class *first = own->classes[0];
    double common = 0;
    bool has_own_sizes = false;
    for (size_t t = 0; t < digest->type_count; t++) {
        struct step_class *sized = own->classes[t];
        if (!sized || !is_common(balancer, sized->parent->presence))
            continue;
        own->classes[t] = sized->parent->has_common_size ? sized : sized->parent;
        has_own_sizes |= !sized->parent->has_common_size && sized != first;
        own->pool += (double)digest->types[t].count;
        common +=
            is_common(balancer, own->classes[t]->presence) ? (double)digest->types[t].count : 0;
    }
    for (size_t t = 0; t < digest->type_count; t++)
        if (own->classes[t] && is_common(balancer, own->classes[t]->presence))
            own->classes[t]->share += own->weight * (double)digest->types[t].count / common;
    balancer->comparison->inputs_differ &= has_own_sizes;
}

/*
 * How many steps of a type a run has is a matter of chance, as far as balancing leaves it free.
 * Each such step adds its distance from the mean of its class, or else of the run, to the variance.
 */
static void add_type(const struct balancer *balancer, const struct mixed_run *own, size_t t)
{
    const struct digest *digest = own->repeat->digest;
    const struct step_class *class = own->classes[t];
    const double *means = digest->types[t].means;
    struct profile *profile = &own->repeat->balanced;
    double count = (double)digest->types[t].count, in_class = 0;
    for (size_t other = 0; other < digest->type_count; other++)
        in_class += own->classes[other] == class ? (double)digest->types[other].count : 0;
    bool is_free = !is_common(balancer, class->parent->presence);
    double weight = is_free ? 1 : class->share * own->pool / in_class;
    for (size_t measure = 0; measure < profile_measure_count(profile); measure++) {
        double mean = is_free ? digest->profile.means[measure] : 0;
        for (size_t other = 0; !is_free && in_class > count && other < digest->type_count; other++)
            if (own->classes[other] == class)
                mean += digest->types[other].means[measure] * (double)digest->types[other].count /
                        in_class;
        double distance =
            is_free || in_class > count ? weight * (means[measure] - mean) / digest->work : 0;
        profile->means[measure] += weight * count * means[measure] / digest->work;
        profile->mix_variances[measure] += count * distance * distance;
    }
    /* One step tells nothing of its host time's noise, and a request's first part waits for it. */
    if (!is_free &&
        (in_class == 1 || (balancer->comparison->basis == BASIS_PARTS && class->share < 0.5)))
        own->repeat->lone_idle_ns +=
            weight * count * (means[MEASURE_WALL] - means[MEASURE_BUSY]) / digest->work;
}

static bool balance(struct balancer *balancer, struct error *err)
{
    struct arena *arena = &balancer->comparison->arena;
    struct mixed_run *runs = balancer->runs.items;
    size_t count = balancer->runs.count, operations = balancer->operations.count;
    const struct step_type **seen_in = arena_new(arena, operations, sizeof(void *), err);
    balancer->traits = arena_new(arena, operations, sizeof *balancer->traits, err);
    balancer->classes = arena_new(arena, count, sizeof(struct step_class[2][MOST_STEP_TYPES]), err);
    bool ok = seen_in && balancer->traits && balancer->classes;
    for (size_t run = 0; ok && run < count; run++)
        note_traits(balancer, run);
    for (size_t run = 0; run < count; run++)
        for (size_t t = 0; ok && t < runs[run].repeat->digest->type_count; t++)
            ok = runs[run].repeat->digest->types[t].count == 0 ||
                 classify(balancer, run, t, seen_in, err);
    for (size_t run = 0; ok && run < count; run++)
        add_to_common_mix(balancer, &runs[run]);
    for (size_t run = 0; ok && run < count; run++) {
        struct profile *profile = &runs[run].repeat->balanced;
        profile->means = arena_new(arena, profile_measure_count(profile), sizeof(double), err);
        profile->mix_variances =
            arena_new(arena, profile_measure_count(profile), sizeof(double), err);
        ok = profile->means && profile->mix_variances;
        for (size_t t = 0; ok && t < runs[run].repeat->digest->type_count; t++)
            if (runs[run].classes[t])
                add_type(balancer, &runs[run], t);
    }
    return ok;
}

bool balance_mix(struct comparison *comparison, struct error *err)
{
    struct balancer balancer = {.comparison = comparison};
    bool ok = true, is_possible = true;
    for (struct side *side = comparison->sides; side < comparison->sides + SIDE_COUNT; side++) {
        for (size_t i = 0; ok && i < side->repeat_count; i++) {
            struct mixed_run own = {&side->repeats[i], .weight = 0.5 / (double)side->repeat_count};
            const struct digest *digest = own.repeat->digest;
            own.repeat->balanced = digest->profile;
            /* Steps of other sizes in each run cannot be held against each other one by one. */
            is_possible &=
                digest->type_count > 0 && fabs(digest->work - (double)digest->steady_count) < 0.5;
            ok = ARRAY_PUSH(&balancer.runs, err, own) &&
                 operations_add_run(&balancer.operations, &digest->tables, err);
        }
    }
    comparison->inputs_differ = is_possible;
    ok = ok &&
         (!is_possible || (operations_share(&balancer.operations, err) && balance(&balancer, err)));
    interner_free(&balancer.keys);
    operations_free(&balancer.operations);
    ARRAY_FREE(&balancer.runs);
    return ok;
}

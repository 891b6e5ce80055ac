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
#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/tables/operations.h"

struct step_class {
    struct presence presence;
    struct step_class *parent; /* the class of all sizes of input; itself if it is that */
    bool has_common_size;
    double share; /* in the common mix */
};

struct mixed_run {
    struct repeat *repeat;
    const struct digest *digest;
    double weight;                               /* in the common mix */
    struct step_class *classes[MOST_STEP_TYPES]; /* NULL for a type with no steady steps */
    double pool;                                 /* steps whose classes' parents are common */
};

struct balancer {
    struct comparison *comparison;
    ARRAY(struct mixed_run) runs;
    struct operations operations;
    struct trait {
        struct presence presence;        /* in runs where the operation is more than slight */
        const struct step_type *seen_in; /* the type that last had it */
    } * traits;
    struct interner keys;
    struct step_class *classes; /* for each key */
};

static bool is_common(const struct balancer *balancer, struct presence presence)
{
    return presence.runs == balancer->runs.count;
}

static void note_traits(struct balancer *balancer, size_t run)
{
    const struct digest *digest = balancer->runs.items[run].digest;
    const uint32_t *operation = balancer->operations.runs.items[run].of_item;
    double least = balancer->comparison->parameters->least_trait;
    for (const struct step_type *it = digest->types; it < digest->types + digest->type_count; it++)
        for (size_t i = 0; i < digest->tables.item_count; i++)
            if (kind_computes(digest->tables.items[i].kind) &&
                it->means[measure_of_time(i)] > least * it->means[MEASURE_BUSY])
                presence_add(&balancer->traits[operation[i]].presence, run);
}

static bool classify(struct balancer *balancer, size_t run, size_t t, struct error *err)
{
    const struct run_operations *own = &balancer->operations.runs.items[run];
    const struct step_type *type = &balancer->runs.items[run].digest->types[t];
    int64_t size = size_class_of(type->input_bytes, balancer->comparison->parameters);
    uint64_t key[] = {0, (uint64_t)size};
    for (size_t i = 0; i < own->tables->item_count; i++) {
        struct trait *trait = &balancer->traits[own->of_item[i]];
        if (type->means[measure_of_calls(i)] == 0 || trait->seen_in == type)
            continue;
        trait->seen_in = type;
        key[0] += is_common(balancer, trait->presence) ? scatter(own->of_item[i]) : 0;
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
    const struct step_class *first = own->classes[0];
    double common = 0;
    bool has_own_sizes = false;
    for (size_t t = 0; t < own->digest->type_count; t++) {
        struct step_class *sized = own->classes[t];
        double count = (double)own->digest->types[t].count;
        if (!sized || !is_common(balancer, sized->parent->presence))
            continue;
        own->classes[t] = sized->parent->has_common_size ? sized : sized->parent;
        has_own_sizes |= !sized->parent->has_common_size && sized != first;
        own->pool += count;
        common += is_common(balancer, own->classes[t]->presence) ? count : 0;
    }
    for (size_t t = 0; t < own->digest->type_count; t++)
        if (own->classes[t] && is_common(balancer, own->classes[t]->presence))
            own->classes[t]->share += own->weight * (double)own->digest->types[t].count / common;
    balancer->comparison->inputs_differ &= has_own_sizes;
}

/*
 * How many steps of a type a run has is a matter of chance, as far as balancing leaves it free.
 * Each such step adds its distance from the mean of its class, or else of the run, to the variance.
 */
static void add_type(const struct balancer *balancer, const struct mixed_run *own, size_t t)
{
    const struct digest *digest = own->digest;
    const struct step_class *class = own->classes[t];
    const struct step_type *members[MOST_STEP_TYPES];
    const double *means = digest->types[t].means;
    struct profile *profile = &own->repeat->balanced;
    double count = (double)digest->types[t].count, in_class = 0;
    size_t member_count = 0;
    for (size_t other = 0; other < digest->type_count; other++)
        if (own->classes[other] == class) {
            members[member_count++] = &digest->types[other];
            in_class += (double)digest->types[other].count;
        }
    bool is_free = !is_common(balancer, class->parent->presence);
    double weight = (is_free ? 1 : class->share * own->pool / in_class) / digest->work;
    for (size_t measure = 0; measure < profile_measure_count(profile); measure++) {
        double mean = is_free ? digest->profile.means[measure] : 0;
        for (size_t i = 0; !is_free && i < member_count; i++)
            mean += members[i]->means[measure] * ((double)members[i]->count / in_class);
        profile->means[measure] += weight * count * means[measure];
        profile->mix_variances[measure] += count * pow(weight * (means[measure] - mean), 2);
    }
    /* One step tells nothing of its host time's noise, and a request's first part waits for it. */
    if (!is_free &&
        (in_class == 1 || (balancer->comparison->basis == BASIS_PARTS && class->share < 0.5)))
        own->repeat->lone_idle_ns += weight * count * (means[MEASURE_WALL] - means[MEASURE_BUSY]);
}

static bool balance(struct balancer *balancer, struct error *err)
{
    struct arena *arena = &balancer->comparison->arena;
    struct mixed_run *runs = balancer->runs.items;
    size_t count = balancer->runs.count;
    balancer->traits = arena_new(arena, balancer->operations.count, sizeof(struct trait), err);
    balancer->classes = arena_new(arena, count, sizeof(struct step_class[2][MOST_STEP_TYPES]), err);
    bool ok = balancer->traits && balancer->classes;
    for (size_t run = 0; ok && run < count; run++)
        note_traits(balancer, run);
    for (size_t run = 0; run < count; run++)
        for (size_t t = 0; ok && t < runs[run].digest->type_count; t++)
            ok = runs[run].digest->types[t].count == 0 || classify(balancer, run, t, err);
    for (size_t run = 0; ok && run < count; run++)
        add_to_common_mix(balancer, &runs[run]);
    for (size_t run = 0; ok && run < count; run++) {
        struct profile *profile = &runs[run].repeat->balanced;
        size_t measures = profile_measure_count(profile);
        ok = (profile->means = arena_new(arena, measures, sizeof(double), err)) &&
             (profile->mix_variances = arena_new(arena, measures, sizeof(double), err));
        for (size_t t = 0; ok && t < runs[run].digest->type_count; t++)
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
        for (struct repeat *it = side->repeats; ok && it < side->repeats + side->repeat_count;
             it++) {
            struct mixed_run own = {it, it->digest, .weight = 0.5 / (double)side->repeat_count};
            it->balanced = it->digest->profile;
            is_possible &= it->digest->type_count > 0 && digest_step_is_unit(it->digest);
            ok = ARRAY_PUSH(&balancer.runs, err, own) &&
                 operations_add_run(&balancer.operations, &it->digest->tables, err);
        }
    }
    comparison->inputs_differ = is_possible;
    if (ok && is_possible)
        ok = operations_share(&balancer.operations, err) && balance(&balancer, err);
    interner_free(&balancer.keys);
    operations_free(&balancer.operations);
    ARRAY_FREE(&balancer.runs);
    return ok;
}

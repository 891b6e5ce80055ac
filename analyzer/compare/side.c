#include "analyzer/compare/side.h"

#include <math.h>
#include <string.h>

#include "analyzer/unknown.h"

static enum source poorer_of(enum source a, enum source b)
{
    static const int richness[] = {
        [SOURCE_NONE] = 0, [SOURCE_BENCHMARK] = 1, [SOURCE_SUMMARY] = 2, [SOURCE_TIMELINE] = 3};
    return richness[a] < richness[b] ? a : b;
}

/* Ties go by name, so that the order in which the runs were given changes nothing. */
static bool is_faster(const struct digest *a, const struct digest *b)
{
    return digest_step_ns(a) != digest_step_ns(b) ? digest_step_ns(a) < digest_step_ns(b)
                                                  : strcmp(a->info.name, b->info.name) < 0;
}

static size_t median_run(const struct digest_set *digests)
{
    for (size_t i = 0; i < digests->count; i++) {
        size_t faster = 0;
        for (size_t other = 0; other < digests->count; other++)
            faster += is_faster(digests->items[other], digests->items[i]);
        if (faster == (digests->count - 1) / 2)
            return i;
    }
    return 0;
}

static bool add_members(struct side *side, struct repeat *repeat, struct interner *names,
                        position_list *member_of_name, struct error *err)
{
    const struct digest *digest = repeat->digest;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        uint32_t name;
        if (!interner_add(names, item->name, strlen(item->name), &name, err))
            return false;
        bool is_new = name >= member_of_name->count;
        if (is_new && !ARRAY_PUSH(member_of_name, err, (uint32_t)side->members.count))
            return false;
        /* The typical run's rows stay apart even where their cut names collide. */
        if (!is_new && digest != side->typical) {
            repeat->member_of_item[i] = member_of_name->items[name];
            continue;
        }
        repeat->member_of_item[i] = (uint32_t)side->members.count;
        if (!ARRAY_PUSH(&side->members, err, (struct member){item, digest}))
            return false;
    }
    return true;
}

bool side_init(struct side *side, const struct digest_set *digests, struct arena *arena,
               struct error *err)
{
    size_t typical = median_run(digests);
    *side = (struct side){.repeats = array_new(digests->count, sizeof *side->repeats, err),
                          .repeat_count = digests->count,
                          .typical = digests->items[typical],
                          .holds = ~0U,
                          .source = SOURCE_TIMELINE};
    struct interner names = {0};
    position_list member_of_name = {0};
    bool ok = side->repeats != NULL;
    for (size_t i = 0; ok && i < digests->count; i++) {
        size_t at = (typical + i) % digests->count;
        struct repeat *repeat = &side->repeats[at];
        repeat->digest = digests->items[at];
        side->holds &= repeat->digest->info.holds;
        side->source = poorer_of(side->source, repeat->digest->source);
        repeat->member_of_item =
            arena_new(arena, repeat->digest->tables.item_count, sizeof(uint32_t), err);
        ok = repeat->member_of_item && add_members(side, repeat, &names, &member_of_name, err);
    }
    interner_free(&names);
    ARRAY_FREE(&member_of_name);
    return ok;
}

static bool scale_tail(const struct digest *digest, struct profile *profile, struct arena *arena,
                       struct error *err)
{
    bool is_timeline = digest->source == SOURCE_TIMELINE;
    const struct profile *whole = is_timeline ? &digest->tail : &digest->profile;
    double scale = known_or_nan(digest->step_time.p99) /
                   fmax(whole->means[is_timeline ? MEASURE_WALL : MEASURE_BUSY], 1);
    return profile_scale(profile, whole, scale, arena, err);
}

static bool profile_of_repeat(const struct repeat *repeat, enum profile_part part,
                              struct profile *profile, struct arena *arena, struct error *err)
{
    if (part == PART_TAIL)
        return scale_tail(repeat->digest, profile, arena, err);
    *profile = part == PART_STEADY ? repeat->balanced : repeat->digest->startup.profile;
    return true;
}

/* Puts a run's means in its column of the deviations. */
static void enter_sample(struct profile *profile, size_t column, const struct profile *sample,
                         const uint32_t *member_of_item)
{
    for (size_t measure = 0; measure < profile_measure_count(sample); measure++) {
        size_t to = measure;
        if (measure >= MEASURE_ITEMS)
            to = measure_of_time(member_of_item[(measure - MEASURE_ITEMS) / 2]) +
                 (measure - MEASURE_ITEMS) % 2;
        profile->deviations[to * profile->width + column] += sample->means[measure];
        profile->means[to] += sample->means[measure] / (double)profile->width;
    }
}

/* So that each round's runs are held against each other. Many rounds share a batch. */
static bool batch_by_round(struct profile *profile, struct arena *arena, struct error *err)
{
    struct profile runs = *profile;
    /* With MOST_BATCHES, an estimate would take them for batches of steps. */
    size_t per_batch = (runs.width + MOST_BATCHES - 2) / (MOST_BATCHES - 1);
    size_t width = runs.width / per_batch;
    if (!profile_init(profile, runs.item_count, width, arena, err))
        return false;
    profile->means = runs.means;
    profile->is_batched = true;
    double scale = sqrt((1 - 1.0 / (double)runs.width) / (1 - 1.0 / (double)width));
    for (size_t at = 0; at < profile_measure_count(profile) * runs.width; at++)
        profile->deviations[at / runs.width * width + at % runs.width * width / runs.width] +=
            scale * runs.deviations[at];
    return true;
}

bool side_profile(const struct side *side, enum profile_part part, struct profile *profile,
                  struct arena *arena, struct error *err)
{
    size_t count = side->repeat_count;
    if (count == 1)
        return profile_of_repeat(side->repeats, part, profile, arena, err);
    if (!profile_init(profile, side->members.count, count, arena, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct profile sample;
        if (!profile_of_repeat(&side->repeats[i], part, &sample, arena, err))
            return false;
        enter_sample(profile, i, &sample, side->repeats[i].member_of_item);
    }
    double scale = 1 / sqrt((double)count * (double)(count - 1));
    for (size_t at = 0; at < profile_measure_count(profile) * count; at++)
        profile->deviations[at] = (profile->deviations[at] - profile->means[at / count]) * scale;
    return !side->ran_in_turns || batch_by_round(profile, arena, err);
}

double side_mean_as_run(const struct side *side, size_t measure)
{
    double sum = 0;
    for (size_t i = 0; i < side->repeat_count; i++)
        sum += side->repeats[i].digest->profile.means[measure];
    return sum / (double)side->repeat_count;
}

double side_stalls_ns(const struct side *side)
{
    double sum = 0;
    for (size_t i = 0; i < side->repeat_count; i++)
        sum += side->repeats[i].digest->stalls.excess_ns / side->repeats[i].digest->work;
    return sum / (double)side->repeat_count;
}

double side_latency_ns(const struct side *side)
{
    double total = 0, count = 0;
    for (const struct repeat *it = side->repeats; it < side->repeats + side->repeat_count; it++) {
        for (size_t i = 0; i < it->digest->loop_count; i++) {
            total += (double)it->digest->loops[i].latency.total;
            count += (double)it->digest->loops[i].latency.count;
        }
    }
    return total / fmax(count, 1);
}

void side_free(struct side *side)
{
    free(side->repeats);
    ARRAY_FREE(&side->members);
}

bool side_lacks_gpu_work(const struct side *side)
{
    for (size_t i = 0; i < side->repeat_count; i++)
        if (digest_lacks_gpu_work(side->repeats[i].digest))
            return true;
    return false;
}

bool calls_are_balanced(double a, double b)
{
    return fabs(a - b) <= 0.1 * fmax(a, b);
}

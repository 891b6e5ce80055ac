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

bool side_reanalyse(struct side *side, struct repeat *repeat, struct error *err)
{
    struct digest *digest = digest_new(repeat->digest->run, &repeat->options, err);
    if (!digest)
        return false;
    digest_free(repeat->digest);
    repeat->digest = digest;
    side->first = side->repeats[0].digest;
    side->source = poorer_of(side->source, digest->source);
    return true;
}

bool side_analyse(struct side *side, const struct run_set *runs, const struct plan_options *options,
                  struct error *err)
{
    *side = (struct side){.holds = ~0U, .source = SOURCE_TIMELINE};
    side->repeats = array_new(runs->count, sizeof *side->repeats, err);
    if (!side->repeats)
        return false;
    for (size_t i = 0; i < runs->count; i++) {
        struct digest *digest = digest_new(runs->items[i], options, err);
        if (!digest)
            return false;
        side->repeats[side->repeat_count++] =
            (struct repeat){.options = *options, .digest = digest};
        side->holds &= digest->info.holds;
        side->source = poorer_of(side->source, digest->source);
    }
    side->first = side->repeats[0].digest;
    return true;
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
        /* The first run's rows stay apart even where their cut names collide. */
        if (!is_new && digest != side->first) {
            repeat->member_of_item[i] = member_of_name->items[name];
            continue;
        }
        repeat->member_of_item[i] = (uint32_t)side->members.count;
        if (!ARRAY_PUSH(&side->members, err, (struct member){item, digest}))
            return false;
    }
    return true;
}

bool side_list_members(struct side *side, struct arena *arena, struct error *err)
{
    struct interner names = {0};
    position_list member_of_name = {0};
    side->members.count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < side->repeat_count; i++) {
        struct repeat *repeat = &side->repeats[i];
        repeat->member_of_item =
            arena_new(arena, repeat->digest->tables.item_count, sizeof(uint32_t), err);
        ok = repeat->member_of_item && add_members(side, repeat, &names, &member_of_name, err);
    }
    interner_free(&names);
    ARRAY_FREE(&member_of_name);
    return ok;
}

static bool blend_kinds(const struct repeat *repeat, struct profile *profile, struct arena *arena,
                        struct error *err)
{
    const struct digest *digest = repeat->digest;
    struct profile parts[MOST_STEP_KINDS];
    double total = 0;
    for (size_t kind = 0; kind < digest->kind_count; kind++) {
        parts[kind] = digest->kinds[kind].profile;
        total += repeat->mix.weights[kind];
    }
    *profile = digest->profile;
    return total == 0 ||
           profile_blend(profile, parts, repeat->mix.weights, digest->kind_count, arena, err);
}

static bool scale_tail(const struct digest *digest, struct profile *profile, struct arena *arena,
                       struct error *err)
{
    bool is_timeline = digest->source == SOURCE_TIMELINE;
    const struct profile *whole = is_timeline ? &digest->tail : &digest->profile;
    double scale = known_or_nan(digest->step_time.p99) /
                   fmax(whole->means[is_timeline ? MEASURE_WALL : MEASURE_BUSY], 1);
    return profile_blend(profile, whole, &scale, 1, arena, err);
}

static bool profile_of_repeat(const struct repeat *repeat, enum profile_part part,
                              struct profile *profile, struct arena *arena, struct error *err)
{
    if (part == PART_STEADY)
        return blend_kinds(repeat, profile, arena, err);
    if (part == PART_TAIL)
        return scale_tail(repeat->digest, profile, arena, err);
    *profile = repeat->digest->startup.profile;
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
    return true;
}

void side_free(struct side *side)
{
    for (size_t i = 0; i < side->repeat_count; i++)
        digest_free(side->repeats[i].digest);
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

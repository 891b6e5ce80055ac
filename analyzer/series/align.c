/*
 * A plan for several runs can cut them anew until they match. A digest is cut already, so the
 * plan's questions are only asked again, and a wrong answer withholds the verdict:
 *
 *   1. Is a step the same work in all? The evidence is that of plan/equal_work.c.
 *   2. Would the stretch that all have give the same change? A context that grows makes 400 tokens
 *      slower each than 100, and a slow start in one run only is its warm-up but their difference.
 *   3. Did another GPU or process change by more than the slowest one, which a digest describes?
 */
#include "analyzer/series/align.h"

#include "analyzer/plan/vote.h"
#include "analyzer/tables/operations.h"

/* Whether the commonest ratio of calls is 1. `means` are those of a step of each. */
static bool launch_alike(bool *are_alike, const struct operations *operations,
                         const double *const means[2], double steps,
                         const struct parameters *parameters, struct error *err)
{
    struct arena arena = {0};
    struct ballot ballot;
    bool ok = ballot_init(&ballot, operations->count, 2, &arena, err);
    for (size_t run = 0; ok && run < 2; run++) {
        const struct run_operations *own = &operations->runs.items[run];
        for (size_t i = 0; i < own->tables->item_count; i++)
            if (kind_computes(own->tables->items[i].kind))
                ballot.calls[own->of_item[i] * ballot.runs + run] +=
                    steps * means[run][measure_of_calls(i)];
    }
    if (ok)
        ballot_count(&ballot, parameters);
    *are_alike = ok && are_near(ballot.work[0], ballot.work[1], parameters->same_ratio);
    arena_free(&arena);
    return ok;
}

/* Their mean steps do, or else their main types, where only the mix of types differs. */
static bool steps_launch_alike(bool *are_alike, const struct digest *a, const struct digest *b,
                               const struct parameters *parameters, struct error *err)
{
    struct operations operations = {0};
    double steps = fmin(a->work, b->work);
    bool ok =
        operations_add_run(&operations, &a->tables, err) &&
        operations_add_run(&operations, &b->tables, err) && operations_share(&operations, err) &&
        launch_alike(are_alike, &operations, (const double *[]){a->profile.means, b->profile.means},
                     steps, parameters, err);
    if (ok && !*are_alike && a->types && b->types)
        ok = launch_alike(
            are_alike, &operations,
            (const double *[]){a->types[a->main_type].means, b->types[b->main_type].means}, steps,
            parameters, err);
    operations_free(&operations);
    return ok;
}

struct traffic {
    double input_bytes, downloads; /* a step */
    double all_uploads, all_downloads;
};

static struct traffic traffic_of(const struct digest *digest)
{
    struct traffic traffic = {
        .all_uploads = tables_copy_count(&digest->tables, COPY_HOST_TO_DEVICE),
        .all_downloads = tables_copy_count(&digest->tables, COPY_DEVICE_TO_HOST)};
    double steps = 0;
    for (size_t i = 0; i < digest->type_count; i++) {
        const struct step_type *type = &digest->types[i];
        traffic.input_bytes += type->input_bytes * (double)type->count;
        steps += (double)type->count;
    }
    traffic.input_bytes /= fmax(steps, 1);
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        if (item->kind == WORK_COPY && item->direction == COPY_DEVICE_TO_HOST)
            traffic.downloads += item->step_calls;
    }
    return traffic;
}

/* The same job in another number of steps, which are therefore not the same work. */
static bool split_one_job(const struct digest *a, const struct digest *b,
                          const struct parameters *parameters)
{
    struct traffic of_a = traffic_of(a), of_b = traffic_of(b);
    double steps[] = {(double)a->step_count, (double)b->step_count};
    if (!a->has_steps || !b->has_steps || are_near(steps[0], steps[1], parameters->same_ratio))
        return false;
    if (a->source == SOURCE_TIMELINE && b->source == SOURCE_TIMELINE)
        return of_a.input_bytes > 0 &&
               are_near(of_a.input_bytes * steps[0], of_b.input_bytes * steps[1],
                        parameters->same_ratio);
    return of_a.all_uploads == of_b.all_uploads && of_a.all_downloads == of_b.all_downloads &&
           fmin(of_a.all_uploads, of_a.all_downloads) >= parameters->least_repeats;
}

bool digests_weigh(enum work_basis *basis, const struct digest *a, const struct digest *b,
                   const struct parameters *parameters, struct error *err)
{
    bool are_alike = a->source == SOURCE_BENCHMARK || b->source == SOURCE_BENCHMARK;
    if (!are_alike && !steps_launch_alike(&are_alike, a, b, parameters, err))
        return false;
    struct traffic of_a = traffic_of(a), of_b = traffic_of(b);
    bool are_as_many = a->step_count == b->step_count;
    if (steps_have_one_marker(&a->steps, &b->steps))
        *basis = BASIS_MARKERS;
    else if (split_one_job(a, b, parameters))
        *basis = BASIS_UNCLEAR;
    else if (are_alike)
        *basis = BASIS_STEPS;
    else if (a->steps.has_input && b->steps.has_input &&
             (are_as_many ||
              (are_near(of_a.input_bytes, of_b.input_bytes, parameters->size_class) &&
               (fabs(of_a.downloads - of_b.downloads) < 1 ||
                fmin(of_a.downloads, of_b.downloads) >= parameters->least_repeats))))
        *basis = BASIS_INPUT;
    else
        *basis =
            are_as_many && a->steps.has_wait && b->steps.has_wait ? BASIS_WAITS : BASIS_UNCLEAR;
    return true;
}

struct stretch {
    size_t first, end;
    bool takes_epilogue;
};

static bool is_cut(const struct digest *digest)
{
    return digest->source == SOURCE_TIMELINE && digest->has_steps;
}

/* As plan/stretch.c chooses it. It is empty unless every run is cut into steps. */
static struct stretch common_stretch(const struct digest_set sides[SIDE_COUNT],
                                     const struct parameters *parameters)
{
    double startup = 0, slow = INFINITY, shortest = INFINITY, longest = 0;
    for (const struct digest_set *side = sides; side < sides + SIDE_COUNT; side++) {
        for (size_t i = 0; i < side->count; i++) {
            const struct digest *digest = side->items[i];
            double count = is_cut(digest) ? (double)steps_count(&digest->steps) : 0;
            startup = fmax(startup, fmin((double)digest->warmup_count, parameters->few_steps));
            slow = fmin(slow, (double)digest->warmup_count);
            shortest = fmin(shortest, count);
            longest = fmax(longest, count);
        }
    }
    return (struct stretch){(size_t)fmin(fmax(startup, slow), shortest / 2), (size_t)shortest,
                            shortest == longest};
}

/* How much longer a step is in that stretch than in the run's own. */
static double shift_in(const struct digest *digest, struct stretch stretch)
{
    const struct steps *steps = &digest->steps;
    double ns = 0, count = 0;
    for (size_t i = stretch.first; i < stretch.end; i++) {
        if (steps->list.items[i].state == STEP_LEFT_OUT)
            continue;
        ns += (double)step_ns(&steps->list.items[i]);
        count++;
    }
    if (count > 0 && stretch.takes_epilogue && steps->has_epilogue)
        ns += (double)step_ns(&steps->list.items[stretch.end]);
    return count > 0 ? ns / count - digest_step_ns(digest) : 0;
}

/* How much longer its start-up is if that ends where the stretch begins. */
static double startup_shift_in(const struct digest *digest, struct stretch stretch)
{
    const struct step *list = digest->steps.list.items;
    size_t own = (size_t)digest->warmup_count;
    return stretch.first < stretch.end && own < digest->steps.list.count
               ? (double)list[stretch.first].start - (double)list[own].start
               : 0;
}

/* Whether the common stretch would give another verdict, or a change of quite another size. */
static bool stretch_matters(const struct digest_set sides[SIDE_COUNT], enum metric metric,
                            const struct parameters *parameters)
{
    struct stretch stretch = common_stretch(sides, parameters);
    double ns[SIDE_COUNT] = {0}, shift[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            const struct digest *digest = sides[side].items[i];
            double count = (double)sides[side].count;
            bool is_startup = metric == METRIC_STARTUP;
            ns[side] += (is_startup ? digest->startup.ns : digest_step_ns(digest)) / count;
            shift[side] += (is_startup ? startup_shift_in : shift_in)(digest, stretch) / count;
        }
    }
    double least = parameters->same_within * fmin(ns[SIDE_A], ns[SIDE_B]);
    double change = ns[SIDE_B] - ns[SIDE_A], error = shift[SIDE_B] - shift[SIDE_A];
    if (fabs(change) <= least)
        return fabs(change + error) > least;
    return fabs(change + error) <= least || fabs(error) > parameters->unsettled * fabs(change);
}

static double change_in(const struct lane_summary *a, const struct lane_summary *b)
{
    return fabs(b->wall_ns - a->wall_ns) +
           fabs(b->gpu_ns - b->collective_ns - (a->gpu_ns - a->collective_ns));
}

/* Lanes that a collective keeps in step all take as long as the slowest. */
static bool other_lane_changed(const struct digest *a, const struct digest *b,
                               const struct parameters *parameters)
{
    if (a->lane_count < 2 || b->lane_count < 2 || a->lanes[a->slowest_lane].collective_ns > 0)
        return false;
    const struct lane_summary *own = &a->lanes[a->slowest_lane];
    double most =
        change_in(own, &b->lanes[b->slowest_lane]) + parameters->least_host_noise * own->wall_ns;
    for (size_t i = 0; i < a->lane_count; i++) {
        double least = INFINITY;
        for (size_t other = 0; other < b->lane_count; other++)
            least = fmin(least, change_in(&a->lanes[i], &b->lanes[other]));
        if (least > most)
            return true;
    }
    return false;
}

bool digests_align(const struct digest_set sides[SIDE_COUNT],
                   const struct comparison_options *options, struct error *err)
{
    const struct parameters *parameters = options->parameters;
    const struct digest *a = sides[SIDE_A].items[0], *b = sides[SIDE_B].items[0];
    enum work_basis weakest = BASIS_STEPS;
    for (const struct digest_set *side = sides; side < sides + SIDE_COUNT; side++) {
        for (size_t i = side == sides; i < side->count; i++) {
            enum work_basis basis;
            if (!digests_weigh(&basis, a, side->items[i], parameters, err))
                return false;
            weakest = basis > weakest ? basis : weakest;
        }
    }
    enum mismatch mismatch = MISMATCH_NONE;
    if (weakest == BASIS_UNCLEAR || (a->has_steps != b->has_steps && a->source && b->source))
        mismatch = MISMATCH_STEPS;
    else if (stretch_matters(sides, options->metric, parameters))
        mismatch = MISMATCH_STRETCH;
    else if (other_lane_changed(a, b, parameters) || other_lane_changed(b, a, parameters))
        mismatch = MISMATCH_LANE;
    for (const struct digest_set *side = sides; side < sides + SIDE_COUNT; side++) {
        for (size_t i = 0; i < side->count; i++) {
            side->items[i]->basis = mismatch == MISMATCH_NONE ? weakest : BASIS_UNCLEAR;
            side->items[i]->mismatch = mismatch;
        }
    }
    return true;
}

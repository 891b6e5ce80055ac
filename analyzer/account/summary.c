/* Profiles of sources that have no timeline. What such a source lacks stays NAN. */
#include <math.h>

#include "analyzer/account/sources.h"
#include "analyzer/unknown.h"
#include "common/text.h"

static bool start_profile(struct digest *digest, struct profile *profile, size_t width,
                          struct error *err)
{
    if (!profile_init(profile, digest->tables.item_count, width, &digest->arena, err))
        return false;
    for (size_t measure = 0; measure < MEASURE_ITEMS; measure++)
        profile->means[measure] = measure == MEASURE_UNLISTED ? 0 : NAN;
    return true;
}

static double enter_item(struct profile *profile, struct item *item, size_t index, double steps)
{
    profile->means[measure_of_time(index)] = (double)item->timing.total / steps;
    profile->means[measure_of_calls(index)] = (double)item->timing.count / steps;
    for (size_t i = 0; i < item->shape_count; i++) {
        item->shapes[i].step_calls = (double)item->shapes[i].calls / steps;
        item->shapes[i].step_ns = (double)item->shapes[i].total_ns / steps;
    }
    return profile->means[measure_of_time(index)];
}

/* A call that is rare is start-up, and so is the one call of many that holds most of their time. */
static void split_calls(struct digest *digest, int64_t steps)
{
    double *startup = digest->startup.profile.means;
    double *steady = digest->profile.means;
    for (int owner = 0; owner < OWNER_QUEUED; owner++)
        startup[MEASURE_IDLE + owner] = 0;
    steady[MEASURE_RECOVERABLE + RECOVERABLE_ALLOCATION] =
        steady[MEASURE_RECOVERABLE + RECOVERABLE_LAUNCHES] = 0;
    for (size_t i = 0; i < digest->tables.apis.count; i++) {
        const struct named_timing *row = &digest->tables.apis.rows[i];
        double total = (double)row->timing.total;
        double once = row->timing.max > row->timing.total / 2 ? (double)row->timing.max : 0;
        if (row->timing.count < steps * 9 / 10)
            once = total;
        /* A trivial call that takes long is creating the context. */
        enum owner owner = row->api_kind == API_OTHER ? OWNER_LOAD : owner_of_api(row->api_kind);
        /* Waits and copies last as long as the GPU work before them, which is counted already. */
        if (row->api_kind != API_SYNC && row->api_kind != API_COPY)
            startup[MEASURE_IDLE + owner] += once;
        if (row->api_kind == API_ALLOC && digest->has_steps && !text_contains(row->name, "Free"))
            steady[MEASURE_RECOVERABLE + RECOVERABLE_ALLOCATION] += (total - once) / (double)steps;
        if (row->api_kind == API_LAUNCH)
            steady[MEASURE_RECOVERABLE + RECOVERABLE_LAUNCHES] += (total - once) / (double)steps;
    }
    /* Launches starve the GPU for at least as long as they outlast its work. */
    steady[MEASURE_RECOVERABLE + RECOVERABLE_LAUNCHES] =
        fmax(steady[MEASURE_RECOVERABLE + RECOVERABLE_LAUNCHES] - steady[MEASURE_BUSY], 0);
}

/*
 * A few calls beyond a whole number a step, far longer than the rest, load the input or fetch the
 * result. They are taken out of the step, and their time is returned.
 */
static double set_apart_rare_calls(struct profile *profile, const struct item *item, size_t index,
                                   int64_t steps)
{
    const struct timing *timing = &item->timing;
    int64_t extra = timing->count % steps;
    if (timing->count < steps || 10 * extra > timing->count || timing->min == UNKNOWN ||
        timing->max / 10 <= timing->mean)
        return 0;
    double others_least = (double)(timing->count - extra) * (double)timing->min;
    double ns =
        fmax(fmin((double)extra * (double)timing->max, (double)timing->total - others_least), 0);
    profile->means[measure_of_time(index)] -= ns / (double)steps;
    profile->means[measure_of_calls(index)] -= (double)extra / (double)steps;
    return ns;
}

/* A graph's launch starts at least one kernel, so those would outnumber the other launch calls. */
static bool hides_graphs(const struct digest *digest)
{
    double graphs = 0, unexplained = (double)digest->tables.totals.kernel_launches;
    for (size_t i = 0; i < digest->tables.apis.count; i++) {
        const struct named_timing *row = &digest->tables.apis.rows[i];
        if (text_contains(row->name, "GraphLaunch"))
            graphs = fmax(graphs, (double)row->timing.count);
        else if (text_contains(row->name, "LaunchKernel"))
            unexplained -= (double)row->timing.count;
    }
    return graphs > 0 && unexplained < graphs && !tables_hold(&digest->tables, WORK_GRAPH);
}

static bool account_rows(struct digest *digest, const struct run *run, struct error *err)
{
    struct tables *tables = &digest->tables;
    int64_t steps = llround(fmin(fmax(digest->work, 1), (double)TIME_SPAN_LIMIT));
    if (digest->has_steps)
        digest->step_count = digest->steady_count = steps;
    if (!start_profile(digest, &digest->profile, 0, err) ||
        !start_profile(digest, &digest->startup.profile, 0, err))
        return false;
    double *busy = &digest->profile.means[MEASURE_BUSY];
    digest->startup.profile.means[MEASURE_BUSY] = 0;
    *busy = digest->profile.means[MEASURE_UNLISTED] =
        run->summary.states_total ? run->summary.unlisted_ns / digest->work : 0;
    for (size_t i = 0; i < tables->item_count; i++) {
        struct item *item = &tables->items[i];
        double once = (double)item->timing.total;
        if (!digest->has_steps || calls_are_steady(item->timing.count, steps)) {
            enter_item(&digest->profile, item, i, digest->work);
            once = set_apart_rare_calls(&digest->profile, item, i, steps);
        }
        *busy += digest->profile.means[measure_of_time(i)];
        digest->startup.profile.means[measure_of_time(i)] = once;
        digest->startup.profile.means[MEASURE_BUSY] += once;
    }
    digest->hides_graphs = hides_graphs(digest);
    if (tables->apis.count > 0)
        split_calls(digest, steps);
    digest->startup.is_known = tables->apis.count > 0 && (run->holds & HOLDS_STARTUP);
    return true;
}

static void enter_query_noise(struct profile *profile, size_t measure,
                              const struct benchmark *benchmark, enum query_phase phase)
{
    double count = (double)benchmark->queries.count;
    double scale = sqrt((double)profile->width / ((double)profile->width - 1)) / count;
    double mean = 0;
    for (size_t i = 0; i < benchmark->queries.count; i++)
        mean += known_or_nan(benchmark->queries.items[i].duration[phase]) / count;
    for (size_t i = 0; !isnan(mean) && i < benchmark->queries.count; i++)
        profile->deviations[measure * profile->width +
                            i * profile->width / benchmark->queries.count] +=
            ((double)benchmark->queries.items[i].duration[phase] - mean) * scale;
}

static bool account_benchmark(struct digest *digest, const struct run *run, struct error *err)
{
    const struct benchmark *benchmark = &run->benchmark;
    struct profile *profile = &digest->profile;
    if (!start_profile(digest, profile, benchmark->queries.count >= MOST_BATCHES ? MOST_BATCHES : 0,
                       err))
        return false;
    double layers_ns = NAN;
    int64_t iterations = UNKNOWN;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        struct item *item = &digest->tables.items[i];
        if (item->kind != WORK_LAYER || item->timing.count == 0)
            continue;
        iterations = item->timing.count;
        layers_ns = fmax(layers_ns, 0) + enter_item(profile, item, i, (double)iterations);
    }
    digest->has_steps = true;
    digest->step_time = benchmark->phases[QUERY_COMPUTE];
    digest->steady_count = benchmark->query_count != UNKNOWN ? benchmark->query_count : iterations;
    digest->warmup_count = benchmark->warmup_count;
    digest->step_count = digest->steady_count;
    if (digest->step_count != UNKNOWN && digest->warmup_count != UNKNOWN)
        digest->step_count =
            rounded_or_unknown((double)digest->step_count + (double)digest->warmup_count);
    double compute_ns = known_or_nan(digest->step_time.mean);
    profile->means[MEASURE_BUSY] = isnan(compute_ns) ? layers_ns : compute_ns;
    profile->means[MEASURE_WALL] = known_or_nan(benchmark->phases[QUERY_LATENCY].mean);
    if (profile->width > 0) {
        profile->is_batched = true;
        enter_query_noise(profile, MEASURE_BUSY, benchmark, QUERY_COMPUTE);
        enter_query_noise(profile, MEASURE_WALL, benchmark, QUERY_LATENCY);
    }
    return true;
}

bool account_summary(struct digest *digest, const struct run *run, struct error *err)
{
    if (digest->source == SOURCE_SUMMARY)
        return account_rows(digest, run, err);
    if (digest->source == SOURCE_BENCHMARK)
        return account_benchmark(digest, run, err);
    return start_profile(digest, &digest->profile, 0, err);
}

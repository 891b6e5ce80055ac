/* Step times and the machine's gauges across a run, each as a few hundred points at most. */
#include "cli/view/build.h"

enum { MOST_STEP_POINTS = 400 };

struct spread {
    size_t count;
    double sum, min, max;
};

static void spread_add(struct spread *spread, double value)
{
    spread->min = spread->count ? fmin(spread->min, value) : value;
    spread->max = spread->count ? fmax(spread->max, value) : value;
    spread->sum += value;
    spread->count++;
}

static double mean_of(struct spread spread)
{
    return spread.sum / (double)spread.count;
}

static bool has_step_list(const struct digest *digest)
{
    return digest->source == SOURCE_TIMELINE && digest->has_steps && digest->steps.list.count > 1;
}

static struct step_point step_point_of(const struct digest *digest, size_t first, size_t end)
{
    struct spread steady = {0};
    struct spread others = {0};
    for (size_t i = first; i < end; i++) {
        if (has_step_list(digest)) {
            const struct step *step = &digest->steps.list.items[i];
            spread_add(step->state == STEP_STEADY ? &steady : &others,
                       (double)(step->end - step->start));
        } else if (digest->info.benchmark.queries.items[i].duration[QUERY_COMPUTE] != UNKNOWN) {
            spread_add(&steady,
                       (double)digest->info.benchmark.queries.items[i].duration[QUERY_COMPUTE]);
        }
    }
    struct spread spread = steady.count ? steady : others;
    return (struct step_point){mean_of(spread), spread.min, spread.max, steady.count > 0};
}

static void find_warmup(struct step_chart *chart, const struct steps *steps)
{
    struct spread warmup = {0};
    size_t end = 0;
    for (size_t i = 0; i < steps->list.count; i++) {
        if (steps->list.items[i].state != STEP_WARMUP)
            continue;
        spread_add(&warmup, (double)(steps->list.items[i].end - steps->list.items[i].start));
        end = i + 1;
    }
    chart->warmup_end = end;
    chart->longest_warmup_ns = warmup.max;
}

void make_step_chart(struct view *view, int side)
{
    const struct digest *digest = view->digests[side];
    struct step_chart *chart = &view->charts[side].steps;
    size_t count = has_step_list(digest)                ? digest->steps.list.count
                   : digest->source == SOURCE_BENCHMARK ? digest->info.benchmark.queries.count
                                                        : 0;
    if (count < 2)
        return;
    size_t per_point = (count + MOST_STEP_POINTS - 1) / MOST_STEP_POINTS;
    *chart = (struct step_chart){.step_count = count, .steps_per_point = per_point};
    find_warmup(chart, &digest->steps);
    chart->points = view_array(view, MOST_STEP_POINTS, sizeof *chart->points);
    for (size_t first = 0; chart->points && first < count; first += per_point)
        chart->points[chart->point_count++] =
            step_point_of(digest, first, first + per_point < count ? first + per_point : count);
}

struct gauge_look {
    enum gauge gauge;
    enum gauge limit; /* GAUGE_COUNT for a load */
    const char *name;
};

/* Where a time lies among the steps, from 0 to their number; NAN outside them. */
static double position_in(const struct steps *steps, int64_t time)
{
    size_t at = steps_first_ending_after(steps, time);
    if (at == steps->list.count || time < steps->list.items[0].start)
        return NAN;
    const struct step *step = &steps->list.items[at];
    return (double)at + fmax((double)(time - step->start) / (double)(step->end - step->start), 0);
}

struct gauge_axis {
    bool follows_steps;
    double length;
};

static double position_of(const struct digest *digest, bool follows_steps, size_t index)
{
    const struct sample *sample = &digest->info.samples.items[index];
    if (digest->lane_count > 1 && sample->process != NO_ID &&
        sample->process != digest->lanes[digest->slowest_lane].process)
        return NAN;
    if (!follows_steps)
        return (double)index + 0.5;
    return sample->time == UNKNOWN ? NAN : position_in(&digest->steps, sample->time);
}

static struct gauge_axis axis_for(const struct digest *digest, enum gauge gauge)
{
    const struct run_info *info = &digest->info;
    size_t among_steps = 0;
    for (size_t i = 0; has_step_list(digest) && i < info->samples.count; i++)
        among_steps += info->samples.items[i].reading.values[gauge] != UNKNOWN &&
                       !isnan(position_of(digest, true, i));
    return among_steps > 1 ? (struct gauge_axis){true, (double)digest->steps.list.count}
                           : (struct gauge_axis){false, (double)info->samples.count};
}

static void add_gauge_chart(struct side_charts *charts, const struct digest *digest,
                            struct gauge_look look)
{
    const struct run_info *info = &digest->info;
    struct gauge_axis axis = axis_for(digest, look.gauge);
    bool is_load = look.limit == GAUGE_COUNT;
    double unit = is_load ? 10 : 1e6;
    struct spread positions[MOST_GAUGE_POINTS] = {{0}};
    struct spread values[MOST_GAUGE_POINTS] = {{0}};
    struct spread all = {0};
    for (size_t i = 0; i < info->samples.count; i++) {
        int64_t value = info->samples.items[i].reading.values[look.gauge];
        double position = position_of(digest, axis.follows_steps, i);
        if (value == UNKNOWN || isnan(position))
            continue;
        size_t point =
            (size_t)fmin(position / axis.length * MOST_GAUGE_POINTS, MOST_GAUGE_POINTS - 1);
        spread_add(&positions[point], position);
        spread_add(&values[point], (double)value / unit);
        spread_add(&all, (double)value / unit);
    }
    if (all.count == 0 || (is_load && digest->source == SOURCE_TIMELINE))
        return;
    struct gauge_chart *chart = &charts->gauges[charts->gauge_count++];
    *chart = (struct gauge_chart){.name = look.name,
                                  .unit = is_load ? "%" : " MHz",
                                  .limit = is_load ? 100 : info_gauge(info, look.limit).max / unit,
                                  .min = all.min,
                                  .max = all.max,
                                  .follows_steps = axis.follows_steps,
                                  .length = axis.length};
    for (size_t point = 0; point < MOST_GAUGE_POINTS; point++) {
        if (values[point].count == 0)
            continue;
        chart->points[chart->point_count].position = mean_of(positions[point]);
        chart->points[chart->point_count++].value = mean_of(values[point]);
    }
}

/* Loads are left out beside a timeline, which tells the same more exactly. */
void make_gauge_charts(struct view *view, int side)
{
    static const struct gauge_look looks[MOST_GAUGE_CHARTS] = {
        {GAUGE_GPU_HZ, GAUGE_GPU_MAX_HZ, "GPU clock"},
        {GAUGE_EMC_HZ, GAUGE_EMC_MAX_HZ, "Memory clock"},
        {GAUGE_CPU_HZ, GAUGE_CPU_MAX_HZ, "CPU clock"},
        {GAUGE_GPU_LOAD, GAUGE_COUNT, "GPU load"},
        {GAUGE_CPU_PEAK_LOAD, GAUGE_COUNT, "Busiest core's load"},
    };
    for (size_t i = 0; i < COUNT_OF(looks); i++)
        add_gauge_chart(&view->charts[side], view->digests[side], looks[i]);
}

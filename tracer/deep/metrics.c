#include "tracer/deep/metrics.h"

#include <stdio.h>

#include "common/array.h"
#include "common/text.h"
#include "tracer/deep/profiler_api.h"

/* The most telling first. Orin and Thor have no dram__ counters. */
static const struct candidate {
    enum trace_counter counter;
    const char *name;
} candidates[] = {
    {TRACE_INSTRUCTIONS, "sm__inst_executed_realtime"},
    {TRACE_ACTIVE_CYCLES, "sm__cycles_active"},
    {TRACE_DRAM_READ_BYTES, "dram__bytes_read"},
    {TRACE_DRAM_READ_BYTES, "dram__bytes_op_read"},
    {TRACE_DRAM_WRITE_BYTES, "dram__bytes_write"},
    {TRACE_DRAM_WRITE_BYTES, "dram__bytes_op_write"},
    {TRACE_L2_BYTES, "lts__t_bytes"},
    {TRACE_TENSOR_CYCLES, "sm__pipe_tensor_cycles_active_realtime"},
    {TRACE_TENSOR_CYCLES, "sm__pipe_tensor_cycles_active"},
    {TRACE_WARP_CYCLES, "sm__warps_active_realtime"},
    {TRACE_WARP_CYCLES, "tpc__warps_active_realtime"},
};

void metrics_free(struct metrics *metrics)
{
    struct pm_object host = {.object = metrics->host};
    struct error ignored;
    if (!metrics->host || PM_CALL(ProfilerHostDeinitialize, &host, object, &ignored))
        metrics->host = NULL;
    free(metrics->config);
    metrics->config = NULL;
}

static bool new_host(struct pm_host_new chip, struct metrics *metrics, struct error *err)
{
    metrics_free(metrics);
    if (!PM_CALL(ProfilerHostInitialize, &chip, host, err))
        return false;
    metrics->host = chip.host;
    return true;
}

static void name_metrics(struct metrics *metrics, const struct candidate *chosen, size_t count)
{
    metrics->count = count;
    for (size_t i = 0; i < 2 * count; i++) {
        snprintf(metrics->text[i], sizeof metrics->text[i], "%s.sum%s", chosen[i % count].name,
                 i < count ? "" : ".peak_sustained_elapsed");
        metrics->names[i] = metrics->text[i];
        metrics->counters[i % count] = chosen[i % count].counter;
    }
}

/* Counters share a pass only if they are added in one call, so each try starts anew. */
static bool configure(struct pm_host_new chip, struct metrics *metrics, struct error *err)
{
    if (!new_host(chip, metrics, err))
        return false;
    struct pm_add_metrics add = {
        .host = metrics->host, .names = metrics->names, .count = 2 * metrics->count};
    struct pm_config_size size = {.host = metrics->host};
    if (!PM_CALL(ProfilerHostConfigAddMetrics, &add, count, err) ||
        !PM_CALL(ProfilerHostGetConfigImageSize, &size, size, err) ||
        !(metrics->config = array_new(size.size, 1, err)))
        return false;
    metrics->config_size = size.size;
    struct pm_image image = {.object = metrics->host, .size = size.size, .image = metrics->config};
    struct pm_passes passes = {.size = size.size, .image = metrics->config};
    return PM_CALL(ProfilerHostGetConfigImage, &image, image, err) &&
           PM_CALL(ProfilerHostGetNumOfPasses, &passes, passes, err) &&
           (passes.passes == 1 || FAIL(err, "%s cannot count them in one pass", chip.chip));
}

static bool is_listed(const struct pm_metric_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equals(list->names[i], name))
            return true;
    return false;
}

/* Adds them one by one, and keeps each that still fits. */
static size_t choose_fitting(struct pm_host_new chip, const bool *listed, struct candidate *chosen,
                             struct metrics *metrics)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        struct error ignored;
        if (!listed[i] || (count > 0 && chosen[count - 1].counter == candidates[i].counter))
            continue;
        chosen[count] = candidates[i];
        name_metrics(metrics, chosen, count + 1);
        count += configure(chip, metrics, &ignored);
    }
    return count;
}

bool metrics_choose(const char *chip_name, const uint8_t *availability, struct metrics *metrics,
                    struct error *err)
{
    struct pm_host_new chip = {
        .type = PM_PROFILER_SAMPLING, .chip = chip_name, .availability = availability};
    *metrics = (struct metrics){0};
    if (!new_host(chip, metrics, err))
        return false;
    struct pm_metric_list list = {.host = metrics->host, .type = PM_METRIC_COUNTER};
    if (!PM_CALL(ProfilerHostGetBaseMetrics, &list, count, err))
        return false;
    bool listed[COUNT_OF(candidates)];
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        listed[i] = is_listed(&list, candidates[i].name);
    struct candidate chosen[TRACE_COUNTER_COUNT];
    name_metrics(metrics, chosen, choose_fitting(chip, listed, chosen, metrics));
    return metrics->count > 0 ? configure(chip, metrics, err)
                              : FAIL(err, "%s has none that cudelta knows", chip_name);
}

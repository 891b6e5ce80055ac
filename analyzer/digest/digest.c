#include "analyzer/digest/digest.h"

#include <math.h>

void digest_free(struct digest *digest)
{
    if (!digest)
        return;
    run_info_free(&digest->info);
    typical_step_free(&digest->typical);
    steps_free(&digest->steps);
    arena_free(&digest->arena);
    free(digest);
}

void digest_set_free(struct digest_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        digest_free(set->items[i]);
    ARRAY_FREE(set);
}

double digest_step_ns(const struct digest *digest)
{
    return digest->profile.means[digest->source == SOURCE_TIMELINE ? MEASURE_WALL : MEASURE_BUSY];
}

bool digest_mixes_uploads(const struct digest *digest, const struct item *item)
{
    return digest->source == SOURCE_SUMMARY && digest->steady_count > 1 &&
           item->direction == COPY_HOST_TO_DEVICE && item->is_steady &&
           item->timing.count % digest->steady_count != 0;
}

bool digest_lacks_gpu_work(const struct digest *digest)
{
    return digest->tables.totals.kernel_launches == 0 &&
           !tables_hold(&digest->tables, WORK_GRAPH) && digest->source != SOURCE_BENCHMARK;
}

struct timing digest_api_total(const struct digest *digest, enum api_kind kind)
{
    struct timing sum = timing_unknown();
    sum.count = sum.total = 0;
    for (size_t i = 0; i < digest->tables.apis.count; i++) {
        const struct named_timing *row = &digest->tables.apis.rows[i];
        if (row->api_kind == kind &&
            (__builtin_add_overflow(sum.count, row->timing.count, &sum.count) ||
             __builtin_add_overflow(sum.total, row->timing.total, &sum.total)))
            sum.count = sum.total = INT64_MAX;
    }
    return sum;
}

const struct device_info *digest_device(const struct digest *digest)
{
    static const struct device_info unknown;
    const struct run_info *info = &digest->info;
    if (digest->lanes)
        return &info->devices.items[digest->lanes[digest->slowest_lane].device];
    return info->devices.count > 0 ? info->devices.items : &unknown;
}

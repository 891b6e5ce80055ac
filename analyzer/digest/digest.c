#include "analyzer/digest/digest.h"

#include <math.h>

#include "analyzer/account/sources.h"

static enum source source_of(const struct digest *digest)
{
    const struct tables *tables = &digest->tables;
    bool has_layers = false;
    bool has_work = false;
    for (size_t i = 0; i < tables->item_count; i++) {
        has_layers |= tables->items[i].kind == WORK_LAYER;
        has_work |= tables->items[i].kind != WORK_LAYER;
    }
    if (has_work && (digest->run->holds & HOLDS_TIMELINE))
        return SOURCE_TIMELINE;
    if (has_work && !has_layers)
        return SOURCE_SUMMARY;
    return has_layers || (digest->run->holds & HOLDS_BENCHMARK) ? SOURCE_BENCHMARK : SOURCE_NONE;
}

static bool account(struct digest *digest, const struct selection *selection,
                    const struct plan_options *options, struct error *err)
{
    digest->source = options->from_totals ? SOURCE_SUMMARY : source_of(digest);
    if (options->step_name && digest->source != SOURCE_TIMELINE)
        return FAIL(err, "--step needs a timeline of GPU work, which this %s lacks",
                    digest->run->format);
    if (digest->source == SOURCE_TIMELINE)
        return account_timeline(digest, selection, options, err);
    return account_summary(digest, options, err);
}

static bool analyse(struct digest *digest, const struct plan_options *options, struct error *err)
{
    struct selection selection;
    bool ok = selection_make(&selection, digest->run, &options->selection, err) &&
              tables_add_items(&digest->tables, &selection, &digest->arena, err) &&
              tables_add_host(&digest->tables, &selection, &digest->arena, err);
    if (ok && !selection.is_everything && digest->tables.item_count == 0)
        ok = FAIL(err, "no GPU work was launched in the part that was selected");
    ok = ok && account(digest, &selection, options, err);
    selection_free(&selection);
    return ok && account_finish(digest, digest->run, err);
}

struct digest *digest_new(const struct run *run, const struct plan_options *options,
                          struct error *err)
{
    struct digest *digest = array_new(1, sizeof *digest, err);
    if (!digest)
        return NULL;
    digest->run = run;
    digest->step_count = digest->warmup_count = digest->steady_count = UNKNOWN;
    digest->step_time = timing_unknown();
    digest->p99_error_ns = digest->launch_call_ns = NAN;
    digest->startup = (struct startup){.ns = NAN, .before_cuda_ns = NAN};
    if (analyse(digest, options, err))
        return digest;
    error_wrap(err, "%s", run->name);
    digest_free(digest);
    return NULL;
}

void digest_free(struct digest *digest)
{
    if (!digest)
        return;
    run_info_free(&digest->info);
    typical_step_free(&digest->typical);
    steps_free(&digest->steps);
    ARRAY_FREE(&digest->typical_idle);
    arena_free(&digest->arena);
    free(digest);
}

double digest_step_ns(const struct digest *digest)
{
    return digest->profile.means[digest->source == SOURCE_TIMELINE ? MEASURE_WALL : MEASURE_BUSY];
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

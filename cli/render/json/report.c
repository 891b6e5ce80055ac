#include <math.h>

#include "cli/render/json/parts.h"
#include "common/facts.h"

static void write_timing(struct json *json, const struct timing *timing)
{
    json_integer(json, "calls", timing->count);
    json_integer(json, "total_ns", timing->total);
    json_integer(json, "mean_ns", timing->mean);
    json_integer(json, "median_ns", timing->median);
    json_integer(json, "min_ns", timing->min);
    json_integer(json, "max_ns", timing->max);
}

static void write_kernel_detail(struct json *json, const struct item *item)
{
    json_string(json, "label", item->label);
    json_bool(json, "name_is_cut", item->name_is_cut);
    json_array(json, "shapes");
    for (size_t i = 0; i < item->shape_count; i++) {
        json_object(json, NULL);
        json_shape(json, &item->shapes[i].shape);
        json_integer(json, "calls", item->shapes[i].calls);
        json_integer(json, "total_ns", item->shapes[i].total_ns);
        json_object_end(json);
    }
    json_array_end(json);
    json_site(json, "site", &item->origin.site);
    json_string(json, "range", item->origin.range);
    json_item_evidence(json, item);
}

static void write_items(struct json *json, const char *key, const struct digest *digest,
                        enum work_kind kind)
{
    json_array(json, key);
    for (size_t rank = 0; rank < digest->tables.item_count; rank++) {
        const struct item *item = &digest->tables.items[digest->tables.by_time[rank]];
        if (item->kind != kind)
            continue;
        json_object(json, NULL);
        json_string(json, "name", item->name);
        write_timing(json, &item->timing);
        json_rounded(json, "step_ns", digest->has_steps ? item->step_ns : NAN);
        json_number(json, "step_calls", digest->has_steps ? item->step_calls : NAN);
        if (kind == WORK_KERNEL)
            write_kernel_detail(json, item);
        else if (item->provider != PROVIDER_UNKNOWN)
            json_string(json, "provider", provider_name(item->provider));
        else if (kind != WORK_LAYER && kind != WORK_GRAPH)
            json_integer(json, "bytes", item->bytes);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_named_timings(struct json *json, const char *key,
                                const struct named_timings *table, bool with_gpu_time)
{
    json_array(json, key);
    for (size_t i = 0; i < table->count; i++) {
        json_object(json, NULL);
        json_string(json, "name", table->rows[i].name);
        write_timing(json, &table->rows[i].timing);
        if (with_gpu_time)
            json_integer(json, "gpu_ns", table->rows[i].gpu_ns);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_accounting(struct json *json, const struct digest *digest)
{
    if (digest->source != SOURCE_TIMELINE) {
        json_null(json, "accounting");
        return;
    }
    const double *means = digest->profile.means;
    json_object(json, "accounting");
    json_rounded(json, "wall_ns", means[MEASURE_WALL]);
    json_rounded(json, "gpu_ns", means[MEASURE_BUSY]);
    json_rounded(json, "overlap_ns", means[MEASURE_OVERLAP]);
    json_object(json, "idle_ns");
    for (int owner = 0; owner < OWNER_COUNT; owner++)
        json_rounded(json, owner_name(owner), means[MEASURE_IDLE + owner]);
    json_object_end(json);
    json_object_end(json);
}

static void write_devices(struct json *json, const struct digest *digest)
{
    const struct run_info *info = &digest->info;
    json_array(json, "devices");
    for (size_t i = 0; i < digest->lane_count; i++) {
        const struct lane_summary *lane = &digest->lanes[i];
        json_object(json, NULL);
        json_integer(json, "pid", info->processes.items[lane->process].pid);
        json_integer(json, "rank", info->processes.items[lane->process].rank);
        json_integer(json, "device", info->devices.items[lane->device].number);
        json_bool(json, "slowest", i == digest->slowest_lane);
        json_integer(json, "steps", lane->step_count ? (int64_t)lane->step_count : UNKNOWN);
        json_rounded(json, "wall_ns", lane->wall_ns);
        json_rounded(json, "gpu_ns", lane->gpu_ns);
        json_rounded(json, "collective_ns", lane->collective_ns);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_benchmark(struct json *json, const struct run_info *info)
{
    if (!(info->holds & HOLDS_BENCHMARK)) {
        json_null(json, "benchmark");
        return;
    }
    json_object(json, "benchmark");
    json_number(json, "throughput",
                info->benchmark.throughput > 0 ? info->benchmark.throughput : NAN);
    for (int phase = 0; phase < QUERY_PHASE_COUNT; phase++) {
        json_object(json, query_phase_name(phase));
        write_timing(json, &info->benchmark.phases[phase]);
        json_integer(json, "p99_ns", info->benchmark.phases[phase].p99);
        json_object_end(json);
    }
    json_object_end(json);
}

static void write_machine(struct json *json, const struct run_info *info)
{
    if (info->samples.count > 0) {
        json_object(json, "system");
        json_integer(json, "samples", (int64_t)info->samples.count);
        json_number(json, "gpu_load_mean", info_gauge(info, GAUGE_GPU_LOAD).mean / 10);
        json_number(json, "cpu_load_mean", info_gauge(info, GAUGE_CPU_LOAD).mean / 10);
        json_number(json, "busiest_core_load_mean",
                    info_gauge(info, GAUGE_CPU_PEAK_LOAD).mean / 10);
        json_object_end(json);
    } else {
        json_null(json, "system");
    }
    static const char *const always[] = {FACT_L4T, FACT_POWER_MODE, FACT_GPU_HZ, FACT_EMC_HZ};
    json_object(json, "environment");
    for (size_t i = 0; i < info->facts.count; i++)
        json_fact(json, info->facts.items[i].key, info->facts.items[i].key,
                  info->facts.items[i].value);
    for (size_t i = 0; i < COUNT_OF(always); i++)
        if (!info_fact(info, always[i]))
            json_null(json, always[i]);
    json_object_end(json);
}

void json_report(struct json *json, const struct view *view)
{
    const struct digest *digest = view->digests[SIDE_A];
    const struct run_info *info = &digest->info;
    const struct totals *totals = &digest->tables.totals;
    json_object(json, NULL);
    json_integer(json, "schema", JSON_SCHEMA);
    json_string(json, "format", info->format);
    json_bool(json, "complete", info_is_complete(info));
    json_integer(json, "dropped_records", info->losses.dropped_records);
    json_integer(json, "untimed_records", info->losses.untimed_records);
    json_object(json, "totals");
    json_integer(json, "kernel_launches", totals->kernel_launches);
    json_integer(json, "kernel_ns", totals->kernel_ns);
    json_integer(json, "memcpy_count", totals->memcpy_count);
    json_integer(json, "memcpy_bytes", totals->memcpy_bytes);
    json_object_end(json);
    json_steps(json, "steps", digest);
    json_rounded(json, "startup_ns", digest->startup.ns);
    json_rounded(json, "before_cuda_ns", digest->startup.before_cuda_ns);
    write_accounting(json, digest);
    json_breakdown(json, view);
    json_findings(json, view);
    json_notes(json, view);
    write_devices(json, digest);
    write_items(json, "kernels", digest, WORK_KERNEL);
    write_items(json, "layers", digest, WORK_LAYER);
    write_items(json, "graphs", digest, WORK_GRAPH);
    write_items(json, "copies", digest, WORK_COPY);
    write_items(json, "memsets", digest, WORK_MEMSET);
    write_items(json, "migrations", digest, WORK_MIGRATION);
    write_named_timings(json, "calls", &digest->tables.apis, false);
    write_named_timings(json, "ranges", &digest->tables.ranges, true);
    write_benchmark(json, info);
    write_machine(json, info);
    json_object_end(json);
}

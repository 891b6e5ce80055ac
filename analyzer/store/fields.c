#include "analyzer/store/fields.h"

#include <string.h>

#define MEMBER(owner, member) (((struct owner *)NULL)->member)
#define FIELD(owner, member, value)                                                                \
    .name = #member, .offset = offsetof(struct owner, member), .size = sizeof(value),              \
    .type = _Generic((value), int64_t: VALUE_SIGNED, bool: VALUE_BOOL, double: VALUE_REAL,         \
                     const char *: VALUE_TEXT, default: VALUE_UNSIGNED)

#define ONE(owner, member) FIELD(owner, member, MEMBER(owner, member))
#define FIXED(owner, member)                                                                       \
    FIELD(owner, member, MEMBER(owner, member)[0]), .shape = SHAPE_FIXED,                          \
                                                    .count = COUNT_OF(MEMBER(owner, member))
#define COUNTED(owner, member, counter)                                                            \
    FIELD(owner, member, MEMBER(owner, member)[0]), .shape = SHAPE_COUNTED,                        \
                                                    .count = offsetof(struct owner, counter)
#define SIZED(owner, member, function)                                                             \
    FIELD(owner, member, MEMBER(owner, member)[0]), .shape = SHAPE_SIZED, .length = (function)
#define LINK(owner, member)                                                                        \
    .name = #member, .offset = offsetof(struct owner, member), .size = sizeof(void *),             \
    .type = VALUE_LINK
#define LIST(owner, member)                                                                        \
    FIELD(owner, member, MEMBER(owner, member).items[0]), .shape = SHAPE_LIST

_Static_assert(MEASURE_ITEMS == 21 && GAUGE_COUNT >= 14,
               "measures and gauges are stored by position: another order needs a new version");

static size_t items_in(const struct digest *digest)
{
    return digest->tables.item_count;
}

static size_t processes_in(const struct digest *digest)
{
    return digest->info.processes.count;
}

static size_t devices_in(const struct digest *digest)
{
    return digest->info.devices.count;
}

static size_t one_per_item(const void *owner, const struct digest *digest)
{
    (void)owner;
    return items_in(digest);
}

static size_t one_per_measure(const void *owner, const struct digest *digest)
{
    (void)owner;
    return measure_of_time(items_in(digest));
}

static size_t one_per_deviation(const void *profile, const struct digest *digest)
{
    return one_per_measure(profile, digest) * ((const struct profile *)profile)->width;
}

static size_t one_per_vigintile(const void *owner, const struct digest *digest)
{
    (void)owner, (void)digest;
    return VIGINTILE_COUNT;
}

static const struct field timing[] = {
    {ONE(timing, count)},  {ONE(timing, total)},
    {ONE(timing, mean)},   {ONE(timing, median)},
    {ONE(timing, min)},    {ONE(timing, max)},
    {ONE(timing, p95)},    {ONE(timing, p99)},
    {ONE(timing, stddev)}, {0},
};

static const struct field call_site[] = {
    {ONE(call_site, file), .can_be_null = true},
    {ONE(call_site, function), .can_be_null = true},
    {ONE(call_site, line)},
    {0},
};

static const struct field place[] = {
    {ONE(place, site), .fields = call_site},
    {ONE(place, since), .fields = call_site},
    {ONE(place, library), .fields = call_site},
    {ONE(place, range), .can_be_null = true},
    {0},
};

static const struct field blamed_place[] = {
    {ONE(blamed_place, place), .fields = place},
    {ONE(blamed_place, share)},
    {0},
};

static const struct field blamed_places[] = {
    {FIXED(blamed_places, items), .fields = blamed_place},
    {ONE(blamed_places, count), .below = MOST_PLACES + 1},
    {0},
};

static const struct field profile[] = {
    {ONE(profile, item_count)},
    {ONE(profile, width), .below = MOST_BATCHES + 1},
    {ONE(profile, degrees)},
    {ONE(profile, is_batched)},
    {SIZED(profile, means, one_per_measure), .can_be_null = true},
    {SIZED(profile, deviations, one_per_deviation), .can_be_null = true, .is_rough = true,
     .is_detail = true},
    {0},
};

static const struct field gap_info[] = {
    {ONE(gap_info, start_ns)},
    {ONE(gap_info, end_ns)},
    {ONE(gap_info, reason)},
    {0},
};

static const struct field losses[] = {
    {ONE(losses, cut_short)},
    {ONE(losses, unlisted_ns)},
    {ONE(losses, dropped_records)},
    {ONE(losses, untimed_records)},
    {FIXED(losses, first_gaps), .fields = gap_info},
    {ONE(losses, gap_count)},
    {0},
};

static const struct field fact[] = {{ONE(fact, key)}, {ONE(fact, value)}, {0}};

static const struct field process_info[] = {
    {ONE(process_info, pid)},
    {ONE(process_info, rank)},
    {ONE(process_info, host)},
    {0},
};

static const struct field device_info[] = {
    {ONE(device_info, name)},
    {ONE(device_info, number)},
    {ONE(device_info, capability_major)},
    {ONE(device_info, capability_minor)},
    {ONE(device_info, multiprocessors)},
    {ONE(device_info, max_warps)},
    {ONE(device_info, max_blocks)},
    {ONE(device_info, max_registers)},
    {ONE(device_info, max_shared_bytes)},
    {0},
};

static const struct field reading[] = {{FIXED(reading, values)}, {0}};

static const struct field sample[] = {
    {ONE(sample, time)},
    {ONE(sample, process)},
    {ONE(sample, reading), .fields = reading},
    {0},
};

static const struct field benchmark[] = {
    {ONE(benchmark, query_count)},
    {ONE(benchmark, warmup_count)},
    {ONE(benchmark, wall_ns)},
    {ONE(benchmark, throughput)},
    {FIXED(benchmark, phases), .fields = timing},
    {0},
};

static const struct field run_info[] = {
    {ONE(run_info, format)},
    {ONE(run_info, is_native)},
    {ONE(run_info, holds)},
    {ONE(run_info, losses), .fields = losses},
    {ONE(run_info, allocated)},
    {ONE(run_info, layer_kind), .below = LAYERS_OF_PYTORCH + 1},
    {ONE(run_info, is_replayed)},
    {ONE(run_info, deep_stretches)},
    {LIST(run_info, warnings)},
    {LIST(run_info, facts), .fields = fact, .is_detail = true},
    {LIST(run_info, processes), .fields = process_info},
    {LIST(run_info, devices), .fields = device_info},
    {LIST(run_info, samples), .fields = sample, .is_detail = true},
    {ONE(run_info, benchmark), .fields = benchmark},
    {0},
};

static const struct field launch_shape[] = {
    {FIXED(launch_shape, grid)},
    {FIXED(launch_shape, block)},
    {ONE(launch_shape, registers)},
    {ONE(launch_shape, shared_bytes)},
    {0},
};

static const struct field shape_use[] = {
    {ONE(shape_use, shape), .fields = launch_shape},
    {ONE(shape_use, calls)},
    {ONE(shape_use, total_ns)},
    {ONE(shape_use, step_calls)},
    {ONE(shape_use, step_ns)},
    {0},
};

static const struct field code_facts[] = {
    {ONE(code_facts, hash)},
    {ONE(code_facts, spills)},
    {ONE(code_facts, bytes)},
    {ONE(code_facts, registers)},
    {ONE(code_facts, register_cap)},
    {ONE(code_facts, frame_bytes)},
    {ONE(code_facts, sm)},
    {ONE(code_facts, ptx_sm)},
    {ONE(code_facts, toolkit)},
    {ONE(code_facts, origin)},
    {0},
};

static const struct field kernel_metrics[] = {
    {ONE(kernel_metrics, dram_bytes)},        {ONE(kernel_metrics, l2_bytes)},
    {ONE(kernel_metrics, instructions)},      {ONE(kernel_metrics, occupancy)},
    {ONE(kernel_metrics, tensor_use)},        {ONE(kernel_metrics, compute_throughput)},
    {ONE(kernel_metrics, memory_throughput)}, {0},
};

static const struct field kernel_counters[] = {
    {ONE(kernel_counters, launches)},
    {ONE(kernel_counters, metrics), .fields = kernel_metrics},
    {ONE(kernel_counters, ns)},
    {ONE(kernel_counters, dram_share)},
    {ONE(kernel_counters, l2_share)},
    {ONE(kernel_counters, instruction_share)},
    {0},
};

static const struct field tensor_info[] = {
    {ONE(tensor_info, type)},
    {ONE(tensor_info, position)},
    {ONE(tensor_info, rank), .below = OPERAND_MAX_RANK + 1},
    {ONE(tensor_info, has_strides)},
    {FIXED(tensor_info, sizes)},
    {FIXED(tensor_info, strides)},
    {0},
};

static const struct field operator_call[] = {
    {ONE(operator_call, name)},
    {ONE(operator_call, share)},
    {COUNTED(operator_call, tensors, tensor_count), .fields = tensor_info},
    {0},
};

static const struct field kernel_evidence[] = {
    {ONE(kernel_evidence, shape), .fields = launch_shape},
    {ONE(kernel_evidence, step_calls)},
    {ONE(kernel_evidence, step_ns)},
    {ONE(kernel_evidence, code_variants)},
    {ONE(kernel_evidence, code), .fields = code_facts},
    {ONE(kernel_evidence, has_counters)},
    {ONE(kernel_evidence, counters), .fields = kernel_counters},
    {COUNTED(kernel_evidence, calls, call_count), .fields = operator_call},
    {0},
};

/* A kernel's identity and label are worked out anew, so that old digests gain from new rules. */
static const struct field item[] = {
    {ONE(item, kind), .below = WORK_LAYER + 1},
    {ONE(item, name), .is_detail = true},
    {ONE(item, label), .is_detail = true},
    {ONE(item, shares_label)},
    {ONE(item, name_is_cut)},
    {ONE(item, direction), .below = COPY_PEER_TO_PEER + 1},
    {ONE(item, host_memory), .below = MEMORY_MAPPED + 1},
    {ONE(item, timing), .fields = timing, .is_detail = true},
    {SIZED(item, vigintiles, one_per_vigintile), .can_be_null = true, .is_detail = true},
    {ONE(item, bytes)},
    {COUNTED(item, shapes, shape_count), .fields = shape_use, .is_detail = true},
    {COUNTED(item, evidence, evidence_count), .fields = kernel_evidence},
    {ONE(item, provider), .below = PROVIDER_OTHER + 1},
    {ONE(item, idle_before_ns)},
    {ONE(item, step_calls)},
    {ONE(item, step_ns)},
    {ONE(item, is_steady)},
    {ONE(item, origin), .fields = place, .is_detail = true},
    {0},
};

static const struct field named_timing[] = {
    {ONE(named_timing, name)},
    {ONE(named_timing, timing), .fields = timing},
    {ONE(named_timing, api_kind), .below = API_LOAD + 1},
    {ONE(named_timing, gpu_ns)},
    {0},
};

static const struct field named_timings[] = {
    {COUNTED(named_timings, rows, count), .fields = named_timing},
    {0},
};

static const struct field totals[] = {
    {ONE(totals, kernel_launches)},
    {ONE(totals, kernel_ns)},
    {ONE(totals, memcpy_count)},
    {ONE(totals, memcpy_bytes)},
    {0},
};

static const struct field tables[] = {
    {ONE(tables, totals), .fields = totals},
    {COUNTED(tables, items, item_count), .fields = item},
    {SIZED(tables, by_time, one_per_item), .index_into = items_in},
    {ONE(tables, apis), .fields = named_timings, .is_detail = true},
    {ONE(tables, ranges), .fields = named_timings, .is_detail = true},
    {0},
};

static const struct field startup[] = {
    {ONE(startup, is_known)},
    {ONE(startup, ns)},
    {ONE(startup, before_cuda_ns)},
    {ONE(startup, jit_ns)},
    {ONE(startup, profile), .fields = profile, .is_detail = true},
    {0},
};

static const struct field lane_summary[] = {
    {ONE(lane_summary, process), .index_into = processes_in},
    {ONE(lane_summary, device), .index_into = devices_in},
    {ONE(lane_summary, step_count)},
    {ONE(lane_summary, wall_ns)},
    {ONE(lane_summary, gpu_ns)},
    {ONE(lane_summary, collective_ns)},
    {ONE(lane_summary, signature)},
    {0},
};

static const struct field steps[] = {
    {ONE(steps, has_epilogue)},
    {ONE(steps, marker), .can_be_null = true},
    {ONE(steps, marker_length)},
    {ONE(steps, is_marked_by_range)},
    {ONE(steps, has_input)},
    {ONE(steps, has_wait)},
    {0},
};

static const struct field step_contents[] = {
    {ONE(step_contents, launches)},
    {ONE(step_contents, waits)},
    {ONE(step_contents, function), .can_be_null = true},
    {0},
};

static const struct field step_type[] = {
    {ONE(step_type, count)},
    {ONE(step_type, input_bytes)},
    {SIZED(step_type, means, one_per_measure), .is_detail = true},
    {0},
};

static const struct field thread_loop[] = {
    {ONE(thread_loop, thread)},
    {ONE(thread_loop, number)},
    {ONE(thread_loop, label)},
    {ONE(thread_loop, launches)},
    {ONE(thread_loop, latency), .fields = timing},
    {0},
};

static const struct field stalls[] = {
    {ONE(stalls, count)},
    {ONE(stalls, excess_ns)},
    {ONE(stalls, idle_ns)},
    {ONE(stalls, longest_ns)},
    {ONE(stalls, first_step)},
    {ONE(stalls, longest_step)},
    {ONE(stalls, first_at_ns)},
    {ONE(stalls, place), .fields = place},
    {ONE(stalls, activity), .below = ACTIVITY_COUNT},
    {0},
};

static const struct field bar[] = {
    {ONE(bar, start)},
    {ONE(bar, end)},
    {ONE(bar, filled_ns)},
    {ONE(bar, longest_ns)},
    {ONE(bar, count)},
    {ONE(bar, what)},
    {0},
};

static const struct field bar_track[] = {
    {ONE(bar_track, number)},
    {ONE(bar_track, sharer_count)},
    {LIST(bar_track, bars), .fields = bar},
    {0},
};

static const struct field step_call[] = {
    {ONE(step_call, name)},
    {ONE(step_call, owner), .below = OWNER_COUNT},
    {ONE(step_call, place), .fields = place},
    {0},
};

static const struct field step_work[] = {
    {ONE(step_work, item), .index_into = items_in},
    {ONE(step_work, shape), .fields = launch_shape},
    {0},
};

static const struct field typical_step[] = {
    {ONE(typical_step, index)},
    {ONE(typical_step, ns)},
    {ONE(typical_step, lead_ns)},
    {LIST(typical_step, sequence), .index_into = items_in},
    {FIXED(typical_step, tracks), .fields = bar_track},
    {ONE(typical_step, work_grain_ns)},
    {ONE(typical_step, host_grain_ns)},
    {LIST(typical_step, calls), .fields = step_call},
    {LIST(typical_step, works), .fields = step_work},
    {0},
};

static const struct field context[] = {
    {LINK(context, parent)},
    {ONE(context, kind), .below = CONTEXT_WAIT + 1},
    {ONE(context, name)},
    {ONE(context, file)},
    {ONE(context, module)},
    {ONE(context, package)},
    {ONE(context, line)},
    {ONE(context, is_own)},
    {ONE(context, is_plumbing)},
    {ONE(context, item), .index_into = items_in, .can_be_no_id = true},
    {ONE(context, work), .below = WORK_LAYER + 1},
    {ONE(context, state), .below = THREAD_STATE_COUNT},
    {ONE(context, activity), .below = ACTIVITY_COUNT},
    {ONE(context, is_worker)},
    {ONE(context, ns)},
    {ONE(context, variance), .is_rough = true},
    {ONE(context, calls)},
    {0},
};

static const struct field contexts[] = {
    {COUNTED(contexts, items, count), .fields = context},
    {ONE(contexts, has_frames)},
    {ONE(contexts, has_host_samples)},
    {0},
};

static const struct field copy_tally[] = {
    {ONE(copy_tally, calls)},
    {ONE(copy_tally, bytes)},
    {ONE(copy_tally, ns)},
    {ONE(copy_tally, upload_ns)},
    {0},
};

static const struct field selection_options[] = {
    {ONE(selection_options, range_name), .can_be_null = true},
    {ONE(selection_options, from)},
    {ONE(selection_options, to)},
    {0},
};

static const struct field digest[] = {
    {ONE(digest, info), .fields = run_info},
    {ONE(digest, source), .below = SOURCE_BENCHMARK + 1},
    {ONE(digest, tables), .fields = tables},
    {ONE(digest, selection), .fields = selection_options},
    {ONE(digest, step_name), .can_be_null = true},
    {ONE(digest, has_steps)},
    {ONE(digest, hides_graphs)},
    {ONE(digest, step_count)},
    {ONE(digest, warmup_count)},
    {ONE(digest, steady_count)},
    {ONE(digest, work)},
    {ONE(digest, step_time), .fields = timing},
    {ONE(digest, p99_error_ns)},
    {ONE(digest, drift)},
    {ONE(digest, wander_ns)},
    {ONE(digest, pace), .below = PACE_REQUESTS + 1},
    {ONE(digest, profile), .fields = profile},
    {ONE(digest, tail), .fields = profile, .is_detail = true},
    {ONE(digest, startup), .fields = startup},
    {COUNTED(digest, lanes, lane_count), .fields = lane_summary},
    {ONE(digest, slowest_lane)},
    {ONE(digest, steps), .fields = steps},
    {ONE(digest, contents), .fields = step_contents},
    {COUNTED(digest, types, type_count), .fields = step_type},
    {ONE(digest, main_type)},
    {COUNTED(digest, loops, loop_count), .fields = thread_loop},
    {ONE(digest, stalls), .fields = stalls},
    {ONE(digest, typical), .fields = typical_step, .is_detail = true},
    {FIXED(digest, places), .fields = blamed_places, .is_detail = true},
    {FIXED(digest, copies), .fields = copy_tally},
    {ONE(digest, launch_call_ns)},
    {ONE(digest, graph_launches)},
    {ONE(digest, graphed_kernels)},
    {ONE(digest, contexts), .fields = contexts, .is_detail = true},
    {0},
};

static const struct field span[] = {
    {ONE(span, count)},
    {ONE(span, state), .below = STEP_LEFT_OUT + 1},
    {ONE(span, gap_ns)},
    {ONE(span, total_ns)},
    {ONE(span, min_ns)},
    {ONE(span, max_ns)},
    {0},
};

const struct field stored_fields[] = {
    {ONE(stored, digest), .fields = digest},
    {LIST(stored, steps), .fields = span, .is_detail = true},
    {LIST(stored, queries), .fields = span, .is_detail = true},
    {0},
};

uint64_t unsigned_at(const void *value, size_t size)
{
    return size == 1   ? *(const uint8_t *)value
           : size == 2 ? *(const uint16_t *)value
           : size == 4 ? *(const uint32_t *)value
                       : *(const uint64_t *)value;
}

const char *field_values(const struct field *field, const void *owner, const struct digest *whole,
                         size_t *count)
{
    const char *values = (const char *)owner + field->offset;
    *count = field->shape == SHAPE_FIXED ? field->count : 1;
    if (field->shape == SHAPE_ONE || field->shape == SHAPE_FIXED)
        return values;
    if (field->shape == SHAPE_SIZED)
        *count = field->length(owner, whole);
    else
        memcpy(count,
               field->shape == SHAPE_LIST ? values + offsetof(struct any_list, count)
                                          : (const char *)owner + field->count,
               sizeof *count);
    const char *items;
    memcpy((void *)&items, values, sizeof items);
    return items;
}

/* The last step of accounting: after it, nothing in the digest points into the run. */
#include <string.h>

#include "analyzer/account/sources.h"

static bool copy_losses(struct run_info *info, const struct run *run, struct arena *arena,
                        struct error *err)
{
    struct losses *losses = &info->losses;
    *losses = (struct losses){.cut_short = run->cut_short,
                              .unlisted_ns = run->summary.unlisted_ns,
                              .dropped_records = run->dropped_records,
                              .untimed_records = run->untimed_records};
    for (size_t i = 0; i < run->gaps.count; i++) {
        const struct gap *gap = &run->gaps.items[i];
        info->deep_stretches += gap_is_deep(run, gap);
        if (gap_is_deep(run, gap) || losses->gap_count++ >= MOST_GAPS_KEPT)
            continue;
        struct gap_info *kept = &losses->first_gaps[losses->gap_count - 1];
        *kept =
            (struct gap_info){gap->start > run->start ? (double)gap->start - (double)run->start : 0,
                              (double)gap->end - (double)run->start, run_string(run, gap->reason)};
        if (!arena_copy_string(arena, &kept->reason, err))
            return false;
    }
    return true;
}

static bool copy_machine(struct run_info *info, const struct run *run, struct arena *arena,
                         struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < run->facts.count; i++) {
        struct fact fact = run->facts.items[i];
        ok = arena_copy_string(arena, &fact.key, err) &&
             arena_copy_string(arena, &fact.value, err) && ARRAY_PUSH(&info->facts, err, fact);
    }
    for (size_t i = 0; ok && i < run->processes.count; i++) {
        const struct process *process = &run->processes.items[i];
        struct process_info copy = {process->pid, process->rank, run_string(run, process->host)};
        ok = arena_copy_string(arena, &copy.host, err) && ARRAY_PUSH(&info->processes, err, copy);
    }
    for (size_t i = 0; ok && i < run->devices.count; i++) {
        const struct device *device = &run->devices.items[i];
        struct device_info copy = {run_string(run, device->name),
                                   device->number,
                                   device->capability_major,
                                   device->capability_minor,
                                   device->multiprocessors,
                                   device->max_warps,
                                   device->max_blocks,
                                   device->max_registers,
                                   device->max_shared_bytes};
        ok = arena_copy_string(arena, &copy.name, err) && ARRAY_PUSH(&info->devices, err, copy);
    }
    for (size_t i = 0; ok && i < run->samples.count; i++)
        ok = ARRAY_PUSH(&info->samples, err, run->samples.items[i]);
    return ok;
}

static bool copy_info(struct run_info *info, const struct run *run, struct arena *arena,
                      struct error *err)
{
    *info = (struct run_info){.name = run->name,
                              .format = run->format,
                              .is_native = run->id != NULL,
                              .holds = run->holds,
                              .layer_kind = run->summary.layer_kind,
                              .is_replayed = run->summary.is_replayed,
                              .benchmark = run->benchmark};
    memset(&info->benchmark.queries, 0, sizeof info->benchmark.queries);
    for (size_t i = 0; i < run->allocations.count; i++)
        info->allocated |= 1U << run->allocations.items[i].memory;
    bool ok = arena_copy_string(arena, &info->name, err) &&
              arena_copy_string(arena, &info->format, err) && copy_losses(info, run, arena, err) &&
              copy_machine(info, run, arena, err);
    for (size_t i = 0; ok && i < run->warnings.count; i++)
        ok = ARRAY_PUSH(&info->warnings, err, run->warnings.items[i]) &&
             arena_copy_string(arena, &info->warnings.items[i], err);
    for (size_t i = 0; ok && i < run->benchmark.queries.count; i++)
        ok = ARRAY_PUSH(&info->benchmark.queries, err, run->benchmark.queries.items[i]);
    return ok;
}

static bool copy_names(struct named_timings *table, struct arena *arena, struct error *err)
{
    for (size_t i = 0; i < table->count; i++)
        if (!arena_copy_string(arena, &table->rows[i].name, err))
            return false;
    return true;
}

bool account_finish(struct digest *digest, const struct run *run, struct error *err)
{
    struct arena *arena = &digest->arena;
    struct tables *tables = &digest->tables;
    bool ok = copy_info(&digest->info, run, arena, err) && copy_names(&tables->apis, arena, err) &&
              copy_names(&tables->ranges, arena, err) &&
              arena_copy_string(arena, &digest->steps.marker, err);
    for (size_t i = 0; ok && i < tables->item_count; i++) {
        struct item *item = &tables->items[i];
        item->step_ns = digest->profile.means[measure_of_time(i)];
        item->step_calls = digest->profile.means[measure_of_calls(i)];
        item->is_steady = item->step_calls > 0;
        ok = place_copy_strings(&item->origin, arena, err);
    }
    for (int cost = 0; cost < RECOVERABLE_COUNT; cost++)
        for (size_t i = 0; ok && i < digest->places[cost].count; i++)
            ok = place_copy_strings(&digest->places[cost].items[i].place, arena, err);
    return ok && account_evidence(digest, run, err);
}

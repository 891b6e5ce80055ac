#include "analyzer/notes.h"

#include <inttypes.h>

#include "analyzer/units.h"

const char *lane_name(struct prose *prose, const struct digest *digest, size_t lane)
{
    const struct run_info *info = &digest->info;
    const struct lane_summary *summary = &digest->lanes[lane];
    const struct process_info *process = &info->processes.items[summary->process];
    size_t lanes_of_process = 0;
    for (size_t i = 0; i < digest->lane_count; i++)
        lanes_of_process += digest->lanes[i].process == summary->process;
    const char *device = say(prose, "GPU %u", info->devices.items[summary->device].number);
    if (lanes_of_process == digest->lane_count)
        return device;
    const char *owner = process->rank != UNKNOWN  ? say(prose, "rank %" PRId64, process->rank)
                        : process->pid != UNKNOWN ? say(prose, "process %" PRId64, process->pid)
                                                  : say(prose, "process #%u", summary->process + 1);
    return lanes_of_process > 1 ? say(prose, "%s, %s", owner, device) : owner;
}

static void note_losses(struct prose *prose, struct digest *digest)
{
    const struct run_info *info = &digest->info;
    sentences *notes = &digest->notes;
    if (info->losses.cut_short)
        say_into(prose, notes, "The run was cut short; the figures are of what was saved.");
    if (info->losses.unlisted_ns > 0)
        say_into(prose, notes, "By its percentages, rows are missing from the table.");
    if (info->losses.dropped_records > 0)
        say_into(prose, notes, "%s records were dropped while recording.",
                 figure_count((double)info->losses.dropped_records).text);
    if (info->losses.untimed_records > 0)
        say_into(prose, notes, "%s records had no valid times, and are in no total.",
                 figure_count((double)info->losses.untimed_records).text);
    for (size_t i = 0; i < info->losses.gap_count && i < MOST_GAPS_KEPT; i++) {
        const struct gap_info *gap = &info->losses.first_gaps[i];
        say_into(prose, notes,
                 "Events are missing from %s to %s (%s); steps that touch the gap are left out.",
                 figure_time(gap->start_ns).text, figure_time(gap->end_ns).text, gap->reason);
    }
    if (info->losses.gap_count > MOST_GAPS_KEPT)
        say_into(prose, notes, "There are %zu more gaps.", info->losses.gap_count - MOST_GAPS_KEPT);
    if (info_used_dla(info))
        say_into(prose, notes,
                 "The DLA was active. Its work cannot be traced, so time in waits is unknown.");
}

static void note_unsteady_work(struct prose *prose, struct digest *digest)
{
    double all = 0;
    double steady = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        all += item->kind == WORK_KERNEL ? (double)item->timing.total : 0;
        steady += item->kind == WORK_KERNEL ? item->step_ns * (double)digest->steady_count : 0;
    }
    if (digest->lane_count == 1 && digest->step_count > 3 && steady < all / 2)
        say_into(prose, &digest->notes,
                 "%s of the kernels' time lies outside the steady steps. If that is the part you "
                 "mean, choose it with --from and --to.",
                 figure_share(1 - steady / all).text);
}

static void note_timeline(struct prose *prose, struct digest *digest)
{
    sentences *notes = &digest->notes;
    if (digest->lane_count > 1)
        say_into(prose, notes, "Step figures are of %s, the %s of %zu.",
                 lane_name(prose, digest, digest->slowest_lane),
                 digest->lane_was_chosen ? "most changed" : "slowest", digest->lane_count);
    if (!(digest->info.holds & HOLDS_CALLS))
        say_into(prose, notes,
                 "This source has no CUDA calls, so it cannot tell why the GPU idles.");
    if (digest->drift < 0)
        say_into(prose, notes,
                 "Steps speed up as the run goes on: the last third takes %s less than the first. "
                 "If that is warm-up, leave it out with --from.",
                 figure_share(-digest->drift).text);
    note_unsteady_work(prose, digest);
    if (digest->drift > 0)
        say_into(
            prose, notes,
            "Steps slow down as the run goes on: the last third takes %s longer than the first.",
            figure_share(digest->drift).text);
    if (tables_hold(&digest->tables, WORK_GRAPH))
        say_into(prose, notes, "CUDA graphs were traced whole, which hides their kernels.");
}

bool notes_write(struct digest *digest, struct error *err)
{
    struct prose prose = {&digest->arena, err, true};
    note_losses(&prose, digest);
    if (digest->source == SOURCE_TIMELINE)
        note_timeline(&prose, digest);
    return prose.ok;
}

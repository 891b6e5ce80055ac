/* What a reader must know to weigh a run's figures: what is missing, and what was left out. */
#include "cli/view/build.h"

static void note_losses(struct prose *prose, const struct digest *digest, sentences *notes)
{
    const struct run_info *info = &digest->info;
    if (info->losses.cut_short)
        say_into(prose, notes, "The run was cut short; the figures are of what was saved.");
    if (info->losses.unlisted_ns > 0)
        say_into(prose, notes,
                 digest->profile.means[MEASURE_UNLISTED] > 0
                     ? "The table leaves out rows. Its total counts, and they are taken together."
                     : "By its percentages, rows are missing from the table.");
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
    if (info->deep_stretches > 0)
        say_into(prose, notes, "The steps that --deep measured are left out of the timings.");
    if (info->is_replayed)
        say_into(prose, notes,
                 "Nsight Compute runs each kernel alone, by default with cold caches and fixed "
                 "clocks, so its times are not those of a real run.");
    if (info_used_dla(info))
        say_into(prose, notes,
                 "The DLA was active. Its work cannot be traced, so time in waits is unknown.");
}

static void note_unsteady_work(struct prose *prose, const struct digest *digest, sentences *notes)
{
    double all = 0;
    double steady = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        all += item->kind == WORK_KERNEL ? (double)item->timing.total : 0;
        steady += item->kind == WORK_KERNEL
                      ? item->step_ns * (digest->work + (double)digest->beyond_count)
                      : 0;
    }
    if (digest->lane_count == 1 && digest->step_count > 3 && steady < all / 2)
        say_into(prose, notes,
                 "%s of the kernels' time lies outside the steady steps. If that is the part you "
                 "mean, choose it with --from and --to.",
                 figure_share(1 - steady / all).text);
}

static void note_timeline(struct prose *prose, const struct digest *digest, sentences *notes)
{
    if (digest->lane_count > 1)
        say_into(prose, notes, "Step figures are of %s, the %s of %zu.",
                 phrase_lane(prose, digest, digest->slowest_lane),
                 digest->lane_was_chosen ? "most changed" : "slowest", digest->lane_count);
    if (!(digest->info.holds & HOLDS_CALLS))
        say_into(prose, notes,
                 "This source has no CUDA calls, so it cannot tell why the GPU idles.");
    if (digest->drift < 0)
        say_into(prose, notes,
                 "Steps speed up as the run goes on: the last third takes %s less than the first. "
                 "If that is warm-up, leave it out with --from.",
                 figure_share(-digest->drift).text);
    note_unsteady_work(prose, digest, notes);
    if (digest->drift > 0)
        say_into(
            prose, notes,
            "Steps slow down as the run goes on: the last third takes %s longer than the first.",
            figure_share(digest->drift).text);
    if (tables_hold(&digest->tables, WORK_GRAPH))
        say_into(prose, notes, "CUDA graphs were traced whole, which hides their kernels.");
}

static void note_totals(struct prose *prose, const struct digest *digest, sentences *notes)
{
    double layers_ns = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        layers_ns += item->kind == WORK_LAYER ? item->step_ns : 0;
        if (digest_mixes_uploads(digest, item))
            say_into(prose, notes,
                     "%s uploads do not divide into %s steps: some load the model, which a summary "
                     "cannot tell from the steps' own.",
                     figure_count((double)item->timing.count).text,
                     figure_count((double)digest->steady_count).text);
    }
    if (digest->hides_graphs)
        say_into(prose, notes,
                 "CUDA graphs were launched, but their kernels are not in the table. Record with "
                 "'nsys profile --cuda-graph-trace=node'.");
    if (layers_ns > 1.1 * digest->profile.means[MEASURE_BUSY])
        say_into(prose, notes,
                 "The layers add up to %s, more than a query's %s: they are timed one by one, "
                 "without a CUDA graph or overlap. Go by their shares.",
                 figure_time(layers_ns).text,
                 figure_time(digest->profile.means[MEASURE_BUSY]).text);
}

void write_run_notes(struct prose *prose, const struct digest *digest, sentences *notes)
{
    note_losses(prose, digest, notes);
    if (digest->source == SOURCE_TIMELINE)
        note_timeline(prose, digest, notes);
    else
        note_totals(prose, digest, notes);
}

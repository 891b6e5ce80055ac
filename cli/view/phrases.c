#include "cli/view/phrases.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/identity/name/demangle.h"
#include "cli/view/units.h"
#include "common/text.h"

enum { LONGEST_NAME = 120 };

/* The first `length` bytes of a name, cut between characters where that is too long to read. */
static const char *shortened(struct prose *prose, const char *name, size_t length)
{
    size_t kept = length < LONGEST_NAME ? length : LONGEST_NAME;
    while (kept > 0 && kept < length && (name[kept] & 0xc0) == 0x80)
        kept--;
    return say(prose, "%.*s%s", (int)kept, name, kept < length ? "..." : "");
}

const char *unit_of_run(const struct digest *digest)
{
    if (digest->source == SOURCE_BENCHMARK)
        return "query";
    return digest->has_steps ? "step" : "run";
}

const char *per_unit_of_run(const struct digest *digest)
{
    if (digest->source == SOURCE_BENCHMARK)
        return "a query";
    return digest->has_steps ? "a step" : "in the run";
}

const char *unit_of_diff(const struct comparison *comparison)
{
    if (both_are(comparison, SOURCE_BENCHMARK))
        return "query";
    return comparison->by_step ? "step" : "run";
}

const char *phrase_owner(enum owner owner)
{
    static const char *const phrases[] = {
        [OWNER_COPY] = "idle in copy calls",     [OWNER_SYNC] = "idle in waits",
        [OWNER_ALLOC] = "idle in allocation",    [OWNER_LOAD] = "idle in loading and JIT",
        [OWNER_LAUNCH] = "idle in launch calls", [OWNER_QUEUED] = "idle with work queued",
        [OWNER_HOST] = "idle in host code",      [OWNER_UNKNOWN] = "idle, cause not recorded",
    };
    return phrases[owner];
}

const char *phrase_report_headline(struct prose *prose, const struct digest *digest,
                                   size_t finding_count)
{
    const double *means = digest->profile.means;
    const char *unit = unit_of_run(digest);
    if (digest_lacks_gpu_work(digest))
        return "No kernel was recorded in this run";
    if (digest->source == SOURCE_TIMELINE)
        return say(prose, "%s %s, and the GPU is busy for %s of it",
                   digest->has_steps ? "A step takes" : "No step repeats: the GPU work spans",
                   figure_time(means[MEASURE_WALL]).text,
                   figure_share(means[MEASURE_BUSY] / fmax(means[MEASURE_WALL], 1)).text);
    if (!isnan(means[MEASURE_BUSY]))
        return say(prose, "%s %s takes %s%s", digest->has_steps ? "A" : "The", unit,
                   figure_time(means[MEASURE_BUSY]).text,
                   info_is_of_onnx(&digest->info) ? "" : " of GPU time");
    if (finding_count > 0)
        return say(prose, "No GPU timings here, but %zu finding%s", finding_count,
                   plural((double)finding_count));
    return "No GPU timings here, and no findings";
}

bool compares_gpu_time(const struct comparison *comparison)
{
    return comparison->metric == METRIC_GPU &&
           !info_is_of_onnx(&comparison->sides[SIDE_A].typical->info) &&
           !info_is_of_onnx(&comparison->sides[SIDE_B].typical->info);
}

static const char *what_is_compared(struct prose *prose, const struct comparison *comparison)
{
    if (comparison->metric == METRIC_STARTUP)
        return "of start-up";
    const char *per =
        comparison->by_step ? say(prose, "per %s", unit_of_diff(comparison)) : "in all";
    if (comparison->metric == METRIC_P99)
        return say(prose, "%s at p99", per);
    if (comparison->metric == METRIC_ACTIVE)
        return say(prose, "%s, without waiting", per);
    return compares_gpu_time(comparison) ? say(prose, "of GPU time %s", per) : per;
}

const char *phrase_diff_headline(struct prose *prose, const struct comparison *comparison)
{
    if (comparison->doubt == DOUBT_NO_GPU_WORK || comparison->doubt == DOUBT_NO_TIMINGS) {
        bool lacks[SIDE_COUNT];
        for (int side = 0; side < SIDE_COUNT; side++)
            lacks[side] = comparison->doubt == DOUBT_NO_GPU_WORK
                              ? side_lacks_gpu_work(&comparison->sides[side])
                              : comparison->ns[side] <= 0;
        return say(prose, "Inconclusive: %s %s",
                   lacks[SIDE_A] == lacks[SIDE_B] ? "neither side has any"
                   : lacks[SIDE_A]                ? "A has no"
                                                  : "B has no",
                   comparison->doubt == DOUBT_NO_GPU_WORK ? "kernels" : "GPU timings");
    }
    double a = (double)comparison->ns[SIDE_A];
    double b = (double)comparison->ns[SIDE_B];
    const char *times = say(prose, "%s -> %s %s", figure_time(a).text, figure_time(b).text,
                            what_is_compared(prose, comparison));
    if (comparison->verdict == VERDICT_SAME || comparison->verdict == VERDICT_INCONCLUSIVE)
        return say(prose, "%s: %s (%s)",
                   comparison->verdict == VERDICT_SAME ? "The same, within 2%" : "Inconclusive",
                   times, figure_ratio(a, b).text);
    const char *size =
        fmax(a, b) >= 2 * fmin(a, b)
            ? say(prose, "%.*fx", fmax(a, b) < 99.95 * fmin(a, b) ? 1 : 0, fmax(a, b) / fmin(a, b))
            : say(prose, "%.1f%%", fabs(b / a - 1) * 100);
    return say(prose, "B is %s %s: %s", size, verdict_name(comparison->verdict), times);
}

static const char *phrase_mismatch(enum mismatch mismatch)
{
    static const char *const phrases[] = {
        [MISMATCH_STEPS] = "Their steps are not the same work, and a digest cannot be cut anew.",
        [MISMATCH_STRETCH] = "The runs differ in length, or in how they begin or end, by enough to "
                             "change the answer, and a digest cannot be cut anew.",
        [MISMATCH_LANE] = "Another GPU or process changed more than the slowest, which is the only "
                          "one that a digest describes.",
    };
    return phrases[mismatch];
}

const char *phrase_certainty(struct prose *prose, const struct comparison *comparison)
{
    if (comparison->doubt == DOUBT_UNLIKE_STEPS && comparison->sides->typical->mismatch)
        return phrase_mismatch(comparison->sides->typical->mismatch);
    if (comparison->doubt == DOUBT_UNLIKE_STEPS)
        return "It is not clear how much of one run is the same work as the other. Name the step "
               "with --step.";
    if (comparison->doubt == DOUBT_ONE_RUN && compares_gpu_time(comparison))
        return "The change is mostly in copies of pageable memory. The host stages those, and two "
               "runs of the same code can differ there by as much.";
    if (comparison->doubt == DOUBT_ONE_RUN)
        return "The change is mostly on the host, where two runs of the same code can differ by as "
               "much.";
    if (comparison->doubt == DOUBT_INPUT)
        return "The runs served different requests, and that with the host's noise could explain "
               "the change.";
    if (comparison->doubt == DOUBT_MIX && comparison->basis == BASIS_ROUNDS)
        return "A loop inside the steps runs another number of rounds. If the requests differ, add "
               "--mix ignore to compare the rounds.";
    if (comparison->doubt == DOUBT_MIX)
        return "The runs have another mix of steps. If their requests differ, add --mix ignore.";
    if (comparison->doubt == DOUBT_WAITING)
        return "Only the waiting changed. If that is for a camera or for requests, add --metric "
               "gpu; "
               "if for a data loader, --metric wall.";
    if (comparison->doubt == DOUBT_PARTIAL)
        return "A table leaves out too much to tell: see the notes.";
    if (comparison->doubt == DOUBT_EXCLUDED)
        return "That is the same, but it leaves out a large change: see the notes.";
    if (comparison->doubt == DOUBT_TRACING)
        return "The runs were traced differently, and that alone could explain the change.";
    if (isnan(comparison->interval.low) || comparison->doubt == DOUBT_NO_GPU_WORK)
        return "";
    bool is_split = fabs(comparison_delta_ns(comparison) - comparison_judged_ns(comparison)) >
                    comparison->parameters->same_within * comparison_base_ns(comparison);
    const char *samples =
        comparison->sides[SIDE_A].source == SOURCE_BENCHMARK ? "queries" : "steps";
    return say(prose, "%s between %s and %s (%.4g%% interval, from %s).",
               is_split ? "Price and amount lie" : "The change lies",
               figure_time_change(comparison->interval.low).text,
               figure_time_change(comparison->interval.high).text,
               comparison_confidence(comparison) * 100,
               comparison_has_repeats(comparison) ? "runs" : samples);
}

static const char *count_of_steps(struct prose *prose, const struct digest *digest)
{
    if (!digest->has_steps || digest->step_count == UNKNOWN)
        return "";
    double count = (double)digest->step_count;
    const char *noun = digest->source != SOURCE_BENCHMARK ? say(prose, "step%s", plural(count))
                       : count == 1                       ? "query"
                                                          : "queries";
    const char *text = say(prose, "; %s %s", figure_count(count).text, noun);
    if (digest->source == SOURCE_SUMMARY)
        return say(prose, "%s by call counts", text);
    if (digest->steps.marker)
        text = say(prose, "%s marked by %s", text,
                   shortened(prose, digest->steps.marker, digest->steps.marker_length));
    if (digest->warmup_count <= 0)
        return text;
    return say(prose, "%s, %s of them warm-up", text,
               figure_count((double)digest->warmup_count).text);
}

static double downloads_a_step(const struct digest *digest)
{
    double calls = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        if (item->kind == WORK_COPY && item->direction == COPY_DEVICE_TO_HOST)
            calls += item->step_calls;
    }
    return calls * digest->work / (double)digest->steady_count;
}

const char *phrase_step(struct prose *prose, const struct digest *digest)
{
    const struct step_contents *contents = &digest->contents;
    if (digest->source != SOURCE_TIMELINE || digest->step_count < 2)
        return "";
    if (digest->loop_count > 1)
        return say(prose, "a request of any of %zu threads", digest->loop_count);
    const char *text = say(prose, "%s launch%s", figure_count(contents->launches).text,
                           contents->launches == 1 ? "" : "es");
    /* A read of a result can block without a call that is a wait. */
    double reads = round(downloads_a_step(digest));
    if (contents->waits == 0 && reads > 0)
        text = say(prose, "%s and %s cop%s to the host", text, figure_count(reads).text,
                   reads == 1 ? "y" : "ies");
    else if (!isnan(contents->waits))
        text = say(prose, "%s and %s wait%s", text,
                   contents->waits ? figure_count(contents->waits).text : "no",
                   contents->waits > 1 ? "s" : "");
    const char *function = contents->function;
    if (function && prose->ok) {
        function = demangle(function, prose->arena, prose->err);
        prose->ok = function != NULL;
    }
    return function
               ? say(prose, "%s, in %s()", text, shortened(prose, function, strcspn(function, "(")))
               : text;
}

const char *phrase_run(struct prose *prose, const struct digest *digest)
{
    return say(prose, "%s (%s%s)", digest->info.name, digest->info.format,
               count_of_steps(prose, digest));
}

const char *phrase_side(struct prose *prose, const struct side *side)
{
    const char *median = phrase_run(prose, side->typical);
    if (side->repeat_count == 1)
        return median;
    /* The runs of one folder or file all have its name. */
    size_t namesakes = 0, number = 0;
    for (size_t i = 0; i < side->repeat_count; i++) {
        namesakes += text_equals(side->repeats[i].digest->info.name, side->typical->info.name);
        number = side->repeats[i].digest == side->typical ? namesakes : number;
    }
    return say(prose, "%zu runs, the median %s%s", side->repeat_count,
               namesakes > 1 ? say(prose, "run %zu of ", number) : "", median);
}

static const char *line_of(struct prose *prose, const struct call_site *site)
{
    const char *file = text_base_name(site->file);
    return site->line ? say(prose, "%s:%u", file, site->line) : file;
}

static const char *site_text(struct prose *prose, const struct call_site *site)
{
    const char *function = prose->ok ? demangle(site->function, prose->arena, prose->err) : NULL;
    prose->ok = function != NULL;
    if (!function || !*function || text_equals(function, "<module>"))
        return line_of(prose, site);
    function = say(prose, "%s%s", shortened(prose, function, strlen(function)),
                   strchr(function, '(') ? "" : "()");
    if (!*site->file)
        return function;
    if (site->line == 0)
        return say(prose, "%s of %s", function, line_of(prose, site));
    return say(prose, "%s in %s", line_of(prose, site), function);
}

const char *phrase_place(struct prose *prose, const struct place *place)
{
    const char *text = "";
    if (place->site.file && place->since.file && !call_sites_equal(&place->since, &place->site))
        text = say(prose, "between %s and %s", site_text(prose, &place->since),
                   site_text(prose, &place->site));
    else if (place->site.file && place->library.file)
        text = say(prose, "at %s, from %s", site_text(prose, &place->library),
                   site_text(prose, &place->site));
    else if (place->site.file)
        text = say(prose, "at %s", site_text(prose, &place->site));
    else if (place->since.file)
        text = say(prose, "after %s", site_text(prose, &place->since));
    if (!place->range)
        return text;
    return say(prose, "%s%sunder %s", text, *text ? ", " : "",
               shortened(prose, place->range, strlen(place->range)));
}

const char *phrase_item(struct prose *prose, const struct item *item)
{
    const char *text = item->shares_label && *item->identity.variant
                           ? say(prose, "%s %s", item->label, item->identity.variant)
                           : item->label;
    return item->name_is_cut ? say(prose, "%s (name cut)", text) : text;
}

const char *phrase_lane(struct prose *prose, const struct digest *digest, size_t lane)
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

const char *phrase_fact(struct prose *prose, const char *key, const char *value)
{
    if (!value)
        return "none";
    if (text_ends_with(key, "_hz") && *value && !value[strspn(value, "0123456789")])
        return say(prose, "%s", figure_hertz(strtod(value, NULL)).text);
    return text_ends_with(key, ".build_id") ? say(prose, "%.12s", value) : value;
}

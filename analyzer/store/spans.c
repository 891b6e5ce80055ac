#include "analyzer/store/spans.h"

enum {
    USUAL_SPANS = 400,
    MOST_SPANS = 1000, /* changes of state can add to the usual */
    SINGLE_STEPS = 8,  /* where another run's warm-up may end */
    MOST_STEPS = 1 << 26,
    USUAL_SAMPLES = 1000,
};

bool spans_of_steps(span_list *spans, const step_list *steps, struct error *err)
{
    if (steps->count > MOST_STEPS)
        return FAIL(err, "a digest holds at most %d steps; take fewer with --to", MOST_STEPS);
    size_t per_span = (steps->count + USUAL_SPANS - 1) / USUAL_SPANS;
    int64_t end = 0;
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        int64_t ns = step_ns(step);
        bool begins = i <= SINGLE_STEPS || i % per_span == 0 || i + 1 == steps->count ||
                      (step->state != step[-1].state && spans->count < MOST_SPANS - USUAL_SPANS);
        if (begins &&
            !ARRAY_PUSH(spans, err, (struct span){0, step->state, step->start - end, 0, ns, ns}))
            return false;
        struct span *span = &spans->items[spans->count - 1];
        span->count++;
        span->total_ns += ns;
        span->min_ns = ns < span->min_ns ? ns : span->min_ns;
        span->max_ns = ns > span->max_ns ? ns : span->max_ns;
        end = (begins ? step->start : end) + ns;
    }
    return true;
}

bool spans_of_queries(span_list *spans, const struct benchmark *benchmark, struct error *err)
{
    step_list steps = {0};
    bool ok = true;
    int64_t at = 0;
    for (size_t i = 0; ok && i < benchmark->queries.count; i++) {
        int64_t ns = benchmark->queries.items[i].duration[QUERY_COMPUTE];
        if (ns < 0 || ns > TIME_SPAN_LIMIT - at)
            continue;
        ok = ARRAY_PUSH(&steps, err, (struct step){.start = at, .end = at + ns});
        at += ns;
    }
    ok = ok && spans_of_steps(spans, &steps, err);
    ARRAY_FREE(&steps);
    return ok;
}

static bool are_sound(const span_list *spans)
{
    uint64_t count = 0;
    int64_t end = 0;
    for (size_t index = 0; index < spans->count; index++) {
        const struct span *span = &spans->items[index];
        count += span->count;
        if (span->count == 0 || count > MOST_STEPS || span->min_ns < 0 ||
            span->max_ns < span->min_ns || span->total_ns < span->max_ns ||
            span->total_ns > TIME_SPAN_LIMIT || __builtin_add_overflow(end, span->gap_ns, &end) ||
            __builtin_add_overflow(end, span->total_ns, &end))
            return false;
    }
    return true;
}

/* The longest comes first, then the shortest, and the others share what is left. */
bool spans_to_steps(step_list *steps, const span_list *spans, struct error *err)
{
    if (!are_sound(spans))
        return FAIL(err, "it is damaged, in 'steps'");
    int64_t at = 0;
    for (size_t index = 0; index < spans->count; index++) {
        const struct span *span = &spans->items[index];
        at += span->gap_ns;
        int64_t left = span->total_ns;
        for (uint32_t i = 0; i < span->count; i++) {
            int64_t ns = i == 0 ? span->max_ns : i == 1 ? span->min_ns : left / (span->count - i);
            ns = ns < left ? ns : left;
            struct step step = {at, at + ns, .thread = NO_ID, .state = span->state};
            if (!ARRAY_PUSH(steps, err, step))
                return false;
            at += ns;
            left -= ns;
        }
    }
    return true;
}

bool spans_to_queries(struct benchmark *benchmark, const span_list *spans, struct error *err)
{
    step_list steps = {0};
    bool ok = spans_to_steps(&steps, spans, err);
    for (size_t i = 0; ok && i < steps.count; i++) {
        struct query query = {.start = UNKNOWN};
        for (int phase = 0; phase < QUERY_PHASE_COUNT; phase++)
            query.duration[phase] = phase == QUERY_COMPUTE ? step_ns(&steps.items[i]) : UNKNOWN;
        ok = ARRAY_PUSH(&benchmark->queries, err, query);
    }
    ARRAY_FREE(&steps);
    return ok;
}

static void mark_extremes(bool *is_kept, const struct run_info *info, enum gauge gauge)
{
    const struct sample *least = NULL, *most = NULL, *samples = info->samples.items;
    for (size_t i = 0; i < info->samples.count; i++) {
        const struct sample *it = &samples[i];
        int64_t value = it->reading.values[gauge];
        if (value == UNKNOWN)
            continue;
        least = !least || value < least->reading.values[gauge] ? it : least;
        most = !most || value > most->reading.values[gauge] ? it : most;
    }
    if (least)
        is_kept[least - samples] = is_kept[most - samples] = true;
}

bool samples_thin(sample_list *kept, const struct run_info *info, struct error *err)
{
    size_t count = info->samples.count;
    bool *is_kept = array_new(count, sizeof *is_kept, err);
    if (!is_kept)
        return false;
    /* Not every nth, which could always be the same process or the same phase of a step. */
    size_t per_part = (count + USUAL_SAMPLES - 1) / USUAL_SAMPLES;
    for (size_t first = 0; first < count; first += per_part)
        is_kept[first + (scatter(first) >> 32) %
                            (count - first < per_part ? count - first : per_part)] = true;
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
        mark_extremes(is_kept, info, gauge);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = !is_kept[i] || ARRAY_PUSH(kept, err, info->samples.items[i]);
    free(is_kept);
    return ok;
}

/* These wrap around, so that no file can overflow them. */
static int64_t plus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static int64_t minus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

bool bars_pack(struct typical_step *step, struct error *err)
{
    bool ok = true;
    for (struct bar_track *track = step->tracks; track < step->tracks + TRACK_COUNT; track++) {
        struct bar_track plain = *track;
        *track = (struct bar_track){.number = plain.number, .sharer_count = plain.sharer_count};
        for (size_t i = 0; ok && i < plain.bars.count; i++) {
            const struct bar *bar = &plain.bars.items[i];
            int64_t length = minus(bar->end, bar->start);
            ok = ARRAY_PUSH(&track->bars, err,
                            (struct bar){minus(bar->start, i ? bar[-1].end : 0), length,
                                         minus(length, bar->filled_ns),
                                         minus(length, bar->longest_ns), bar->count, bar->what});
        }
    }
    return ok;
}

void bars_free(struct typical_step *step)
{
    for (size_t i = 0; i < TRACK_COUNT; i++)
        ARRAY_FREE(&step->tracks[i].bars);
}

void bars_unpack(struct typical_step *step)
{
    for (struct bar_track *track = step->tracks; track < step->tracks + TRACK_COUNT; track++) {
        for (size_t i = 0; i < track->bars.count; i++) {
            struct bar *bar = &track->bars.items[i];
            bar->filled_ns = minus(bar->end, bar->filled_ns);
            bar->longest_ns = minus(bar->end, bar->longest_ns);
            bar->start = plus(bar->start, i ? bar[-1].end : 0);
            bar->end = plus(bar->start, bar->end);
        }
    }
}

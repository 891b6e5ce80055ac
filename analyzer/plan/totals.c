/* The work of runs that have only totals: summaries, and timelines in which nothing repeats. */
#include "analyzer/plan/stages.h"
#include "common/text.h"

static bool has_only_totals(const struct run_plan *own)
{
    return own->source == SOURCE_SUMMARY || (own->source == SOURCE_TIMELINE && !own->is_cut);
}

static double marked_steps(const struct run_plan *own)
{
    const struct named_timings *ranges = &own->tables->ranges;
    for (size_t i = 0; own->source == SOURCE_SUMMARY && i < ranges->count; i++)
        if (text_starts_with(ranges->rows[i].name, "ProfilerStep"))
            return fmax((double)ranges->rows[i].timing.count, 0);
    return 0;
}

/* As the run shows them by itself, start-up's included; 0 where it shows none. */
static double own_steps(const struct run_plan *own)
{
    if (own->source != SOURCE_SUMMARY)
        return own->is_cut ? (double)steps_count(&own->steps) : 0;
    return marked_steps(own) > 0 ? marked_steps(own) : (double)steps_from_counts(own->tables);
}

/* The same uploads and downloads, at least one for each of `steps`, are the same job. */
static bool transfer_alike(const struct plan *plan, double steps)
{
    struct extent uploads = NO_EXTENT, downloads = NO_EXTENT;
    for (const struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++) {
        extend(&uploads, tables_copy_count(own->tables, COPY_HOST_TO_DEVICE));
        extend(&downloads, tables_copy_count(own->tables, COPY_DEVICE_TO_HOST));
    }
    double enough = fmax(steps, plan->options->parameters->least_repeats);
    return uploads.least >= fmax(uploads.most, enough) &&
           downloads.least >= fmax(downloads.most, enough);
}

void weigh_totals(struct plan *plan)
{
    const double *work = plan->in_all.work;
    enum vote vote = plan->in_all.vote;
    bool is_needed = false, are_marked = true, all_have_steps = true, are_as_many = true;
    double seen = INFINITY, inferred = INFINITY; /* the fewest steps for each unit of work */
    for (size_t run = 0; run < plan->count; run++) {
        const struct run_plan *own = &plan->runs[run];
        double steps = own_steps(own);
        double *rate = own->source == SOURCE_TIMELINE || marked_steps(own) > 0 ? &seen : &inferred;
        *rate = steps > 0 ? fmin(*rate, steps / work[run]) : *rate;
        vote = own->source == SOURCE_SUMMARY || own->source == SOURCE_TIMELINE ? vote : VOTE_NONE;
        is_needed |= has_only_totals(own);
        are_marked &= marked_steps(own) > 0 || own->steps.marker;
        all_have_steps &= steps > 0 || own->source == SOURCE_BENCHMARK;
        are_as_many &= work[run] <= 1 + plan->options->parameters->same_ratio;
    }
    if (!is_needed)
        return;
    double rate = isfinite(seen) ? seen : isfinite(inferred) ? inferred : 0;
    plan->basis = vote == VOTE_CLEAR || are_as_many ? BASIS_VOTE : BASIS_UNCLEAR;
    if (are_marked || (vote == VOTE_NONE && all_have_steps))
        plan->basis = are_marked ? BASIS_MARKERS : BASIS_STEPS;
    else if (!are_as_many && transfer_alike(plan, rate))
        plan->basis = BASIS_INPUT;
    for (size_t run = 0; run < plan->count; run++) {
        struct run_plan *own = &plan->runs[run];
        if (plan->basis == BASIS_STEPS || plan->basis == BASIS_MARKERS) {
            own->work = has_only_totals(own) ? own_steps(own) : own->work;
            own->has_steps = own->source != SOURCE_NONE;
        } else if (vote == VOTE_NONE && own->source != SOURCE_BENCHMARK) {
            own->work = 1;
            own->has_steps = false;
        } else if (has_only_totals(own)) {
            own->work = (plan->basis == BASIS_INPUT ? 1 : work[run]) * (rate > 0 ? rate : 1);
            own->has_steps = rate > 0;
        }
    }
}

#include "analyzer/account/account.h"

#include <math.h>

#include "analyzer/account/sources.h"
#include "common/parallel.h"

static enum source source_of(const struct tables *tables, const struct run *run)
{
    bool has_layers = tables_hold(tables, WORK_LAYER);
    bool has_work = false;
    for (size_t i = 0; i < tables->item_count; i++)
        has_work |= tables->items[i].kind != WORK_LAYER;
    if (has_work && (run->holds & HOLDS_TIMELINE))
        return SOURCE_TIMELINE;
    if (has_layers ? run->summary.layer_kind == LAYERS_OF_PYTORCH : has_work)
        return SOURCE_SUMMARY;
    return has_layers || (run->holds & HOLDS_BENCHMARK) ? SOURCE_BENCHMARK : SOURCE_NONE;
}

/* The plan is made from the totals, so these come first. */
static bool tabulate(struct digest *digest, struct selection *selection, const struct run *run,
                     const struct plan_options *options, struct error *err)
{
    digest->step_count = digest->warmup_count = digest->steady_count = UNKNOWN;
    digest->step_time = timing_unknown();
    digest->p99_error_ns = digest->launch_call_ns = NAN;
    digest->startup = (struct startup){.ns = NAN, .before_cuda_ns = NAN};
    digest->selection = options->selection;
    digest->step_name = options->step_name;
    if (!arena_copy_string(&digest->arena, &digest->selection.range_name, err) ||
        !arena_copy_string(&digest->arena, &digest->step_name, err) ||
        !selection_make(selection, run, &options->selection, err) ||
        !tables_add_items(&digest->tables, selection, &digest->arena, err) ||
        !tables_add_host(&digest->tables, selection, &digest->arena, err))
        return false;
    digest->source = source_of(&digest->tables, run);
    return selection->is_everything || digest->tables.item_count > 0 ||
           FAIL(err, "no GPU work was launched in the part that was selected");
}

static bool account(struct digest *digest, const struct plan *plan, const struct run_plan *own,
                    struct error *err)
{
    digest->has_steps = own->has_steps;
    digest->work = own->work;
    digest->basis = plan->basis;
    digest->lane_was_chosen = plan->lane_changed_most;
    bool ok = own->lane ? account_timeline(digest, own, plan->options->wants_tail, err)
                        : account_summary(digest, own->selection->run, err);
    return ok && account_finish(digest, own->selection->run, err);
}

/* A run on its way to a digest. Only the plan needs all runs at once; the rest is side by side. */
struct job {
    const struct run *run;
    size_t set;
    struct selection selection;
    struct digest *digest;
    struct plan *plan;
};

static bool tabulate_job(void *jobs, size_t index, struct error *err)
{
    struct job *job = (struct job *)jobs + index;
    if (!tabulate(job->digest, &job->selection, job->run, job->plan->options, err))
        return FAIL_WITHIN(err, "%s", job->run->name);
    job->plan->runs[index] = (struct run_plan){.selection = &job->selection,
                                               .tables = &job->digest->tables,
                                               .source = job->digest->source,
                                               .set = job->set};
    return true;
}

static bool account_job(void *jobs, size_t index, struct error *err)
{
    const struct job *job = (struct job *)jobs + index;
    return account(job->digest, job->plan, &job->plan->runs[index], err) ||
           FAIL_WITHIN(err, "%s", job->run->name);
}

static bool add_job(struct job *jobs, struct digest_set *set, struct job job, struct error *err)
{
    struct digest *digest = ARRAY_RESERVE(set, 1, err) ? array_new(1, sizeof *digest, err) : NULL;
    if (!digest)
        return false;
    set->items[set->count++] = digest;
    job.digest = digest;
    jobs[job.plan->count++] = job;
    return true;
}

bool digests_make(struct digest_set *sets, const struct run_set *runs, size_t set_count,
                  const struct plan_options *options, struct error *err)
{
    size_t count = 0;
    for (size_t set = 0; set < set_count; set++)
        count += runs[set].count;
    struct job *jobs = array_new(count, sizeof *jobs, err);
    struct plan plan = {.runs = array_new(count, sizeof *plan.runs, err), .options = options};
    bool ok = jobs && plan.runs;
    for (size_t set = 0; set < set_count; set++)
        for (size_t i = 0; ok && i < runs[set].count; i++)
            ok = add_job(jobs, &sets[set],
                         (struct job){.run = runs[set].items[i], .set = set, .plan = &plan}, err);
    ok = ok && parallel_each(count, tabulate_job, jobs, err) && plan_make(&plan, err) &&
         parallel_each(count, account_job, jobs, err);
    plan_free(&plan);
    for (size_t i = 0; i < plan.count; i++)
        selection_free(&jobs[i].selection);
    free(plan.runs);
    free(jobs);
    return ok;
}

struct digest *digest_new(const struct run *run, const struct plan_options *options,
                          struct error *err)
{
    struct run_set runs = {(struct run **)&run, 1, 1};
    struct digest_set set = {0};
    struct digest *digest =
        digests_make(&set, &runs, 1, options, err) ? set.items[--set.count] : NULL;
    digest_set_free(&set);
    return digest;
}

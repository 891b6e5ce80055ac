#include "analyzer/plan/stages.h"

static bool share_operations(struct plan *plan, struct error *err)
{
    for (size_t run = 0; run < plan->count; run++) {
        if (!operations_add_run(&plan->operations, plan->runs[run].tables, err))
            return false;
        plan->runs[run].operation_of_item = plan->operations.runs.items[run].of_item;
    }
    struct presence *presences = operations_share(&plan->operations, err)
                                     ? array_new(plan->operations.count, sizeof *presences, err)
                                     : NULL;
    plan->is_shared = presences ? array_new(plan->operations.count, sizeof(bool), err) : NULL;
    size_t timelines = 0;
    for (size_t run = 0; plan->is_shared && run < plan->count; run++) {
        const struct run_plan *own = &plan->runs[run];
        timelines += own->source == SOURCE_TIMELINE;
        for (size_t i = 0; own->source == SOURCE_TIMELINE && i < own->tables->item_count; i++)
            if (own->tables->items[i].kind == WORK_KERNEL)
                presence_add(&presences[own->operation_of_item[i]], run);
    }
    for (size_t i = 0; plan->is_shared && i < plan->operations.count; i++)
        plan->is_shared[i] = presences[i].runs == timelines;
    free(presences);
    return plan->is_shared != NULL;
}

uint64_t step_signature(const struct plan *plan, const struct run_plan *own,
                        const struct step *step)
{
    uint64_t signature = 0;
    for (size_t at = step->first; at < step->last; at++) {
        uint32_t operation = own->operation_of_item[lane_item_at(own->lane, at)];
        signature += plan->is_shared[operation] ? scatter(operation) : 0;
    }
    return signature;
}

static bool check_step_name(const struct plan *plan, struct error *err)
{
    const char *name = plan->options->step_name;
    for (const struct run_plan *own = plan->runs; name && own < plan->runs + plan->count; own++) {
        const struct run *run = own->selection->run;
        if (own->source != SOURCE_TIMELINE)
            return FAIL(err, "%s: --step needs a timeline of GPU work, which this %s lacks",
                        run->name, run->format);
        if (!own->has_steps)
            return FAIL(err,
                        "%s: no range named '%s' launches GPU work, nor does a function of that "
                        "name repeatedly; 'cudelta report --all' lists the ranges",
                        run->name, name);
    }
    return true;
}

bool plan_make(struct plan *plan, struct error *err)
{
    for (struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++)
        own->work = 1;
    double *steps_per_work = array_new(plan->count, sizeof *steps_per_work, err);
    bool ok = steps_per_work && share_operations(plan, err) && choose_lanes(plan, err) &&
              cut_alike(plan, err) && check_step_name(plan, err) &&
              weigh_steps(plan, steps_per_work, err) && choose_stretch(plan, steps_per_work, err);
    free(steps_per_work);
    for (struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++)
        own->is_cut = own->has_steps;
    ok = ok && weigh_totals(plan, err);
    for (struct run_plan *own = plan->runs; ok && own < plan->runs + plan->count; own++) {
        own->is_cut &= own->has_steps;
        ok = !own->lane || own->is_cut || steps_take_whole(&own->steps, own->lane, err);
    }
    return ok;
}

void plan_free(struct plan *plan)
{
    for (struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++) {
        lanes_free(&own->lanes);
        steps_free(&own->steps);
    }
    free(plan->is_shared);
    operations_free(&plan->operations);
}

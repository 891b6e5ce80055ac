#include "analyzer/plan/stages.h"

#define PARAMETER_VALUE(name, value) value,
const struct parameters default_parameters = {PARAMETERS(PARAMETER_VALUE)};

static bool share_operations(struct plan *plan, struct error *err)
{
    struct operations *all = &plan->operations;
    for (size_t run = 0; run < plan->count; run++)
        if (!operations_add_run(all, plan->runs[run].tables, err))
            return false;
    if (!operations_share(all, err) ||
        !ballot_init(&plan->in_all, all->count, plan->count, &plan->arena, err) ||
        !ballot_init(&plan->in_steps, all->count, plan->count, &plan->arena, err) ||
        !(plan->launched_by = arena_new(&plan->arena, all->count, sizeof(struct presence), err)))
        return false;
    for (size_t run = 0; run < plan->count; run++) {
        struct run_plan *own = &plan->runs[run];
        const uint32_t *operation = own->operation_of_item = all->runs.items[run].of_item;
        own->work = own->steps_per_work = 1;
        plan->timeline_count += own->source == SOURCE_TIMELINE;
        for (size_t i = 0; i < own->tables->item_count; i++) {
            const struct item *item = &own->tables->items[i];
            if (item->kind == WORK_KERNEL && own->source == SOURCE_TIMELINE)
                presence_add(&plan->launched_by[operation[i]], run);
            if (item->kind == WORK_KERNEL ||
                (item->kind == WORK_LAYER && own->source == SOURCE_SUMMARY))
                plan->in_all.calls[operation[i] * plan->count + run] += (double)item->timing.count;
        }
    }
    if (plan->count == 1)
        plan->in_all.work[0] = 1;
    else
        ballot_count(&plan->in_all, plan->options->parameters);
    return true;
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
    if (!share_operations(plan, err) || !choose_lanes(plan, err) || !cut_alike(plan, err) ||
        !check_step_name(plan, err) || !describe_steps(plan, err))
        return false;
    weigh_steps(plan);
    choose_stretch(plan);
    weigh_totals(plan);
    for (struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++) {
        own->is_cut &= own->has_steps;
        if (!own->lane || own->is_cut)
            continue;
        steps_free(&own->steps);
        if (!steps_finish(&own->steps, own->lane, err))
            return false;
    }
    return true;
}

void plan_free(struct plan *plan)
{
    for (struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++) {
        lanes_free(&own->lanes);
        arena_free(&own->levels.arena);
        steps_free(&own->steps);
    }
    operations_free(&plan->operations);
    presences_free(&plan->signatures);
    arena_free(&plan->arena);
}

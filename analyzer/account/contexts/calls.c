/*
 * GPU work and waits, by the stacks of their calls. Every launch is timed, but only some have a
 * stack. So a piece of work (a kernel with its launch shape) keeps its exact total, which is shared
 * among its stacks as the sampled launches were. If 900 launches take 9 ms, and of the sampled ones
 * those from f took twice as long as those from g, then f gets 6 ms and g 3 ms.
 */
#include <math.h>

#include "analyzer/account/blame.h"
#include "analyzer/account/contexts/captures.h"
#include "analyzer/account/contexts/tree.h"
#include "analyzer/account/plumbing.h"

/* A subject is a piece of work, or after all of those a kind of wait. */
struct launcher {
    uint32_t subject, frame, operator_name;
};

struct amount {
    double ns, calls;
};

struct subject {
    struct amount whole, sampled;
    bool is_borrowed; /* no steady call has a stack, so those of other steps stand in */
};

struct tally {
    const struct run *run;
    struct captures captures;
    struct subject *subjects;
    struct interner origins;
    ARRAY(struct amount) amounts; /* for each of those */
};

static struct launcher origin_of(const struct run *run, uint32_t subject, uint32_t call)
{
    struct launcher origin = {subject, NO_ID, NO_ID};
    if (call != NO_ID && run->calls.frame)
        origin.frame = run->calls.frame[call];
    uint32_t range = call != NO_ID && run->calls.range ? run->calls.range[call] : NO_ID;
    if (range != NO_ID && run->ranges.items[range].kind == RANGE_OPERATOR)
        origin.operator_name = place_of_call(run, call).enclosing;
    if (origin.frame != NO_ID && frame_is_operator(run_frame(run, origin.frame))) {
        origin.operator_name = run_frame(run, origin.frame)->function;
        origin.frame = run_frame(run, origin.frame)->caller;
    }
    return origin;
}

static bool note(struct tally *tally, uint32_t subject, uint32_t call, int64_t ns,
                 struct error *err)
{
    struct launcher origin = origin_of(tally->run, subject, call);
    uint32_t id;
    if (origin.frame == NO_ID && origin.operator_name == NO_ID)
        return true;
    if (!interner_add(&tally->origins, &origin, sizeof origin, &id, err) ||
        (id == tally->amounts.count && !ARRAY_PUSH(&tally->amounts, err, (struct amount){0})))
        return false;
    struct amount *amounts[] = {&tally->amounts.items[id], &tally->subjects[subject].sampled};
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        amounts[i]->ns += (double)ns + 1; /* so that work of no duration has a share too */
        amounts[i]->calls++;
    }
    return true;
}

static bool tally_work(struct tally *tally, const struct context_scope *scope, struct error *err)
{
    const struct gpu_ops *ops = &tally->run->ops;
    const struct lane *lane = scope->lane;
    for (const struct step *step = scope->steps->items; step < ARRAY_END(scope->steps); step++) {
        for (size_t at = step->first; step->state == STEP_STEADY && at < step->last; at++) {
            uint32_t op = lane->by_launch[at];
            struct amount *whole = &tally->subjects[ops->work[op]].whole;
            whole->ns += (double)(ops->end[op] - ops->start[op]);
            whole->calls++;
            uint32_t call = captures_origin(&tally->captures, at);
            if (!note(tally, ops->work[op], call, ops->end[op] - ops->start[op], err))
                return false;
        }
    }
    bool borrows = false;
    for (uint32_t work = 0; work < interner_count(&tally->run->works); work++) {
        struct subject *subject = &tally->subjects[work];
        subject->is_borrowed = subject->whole.calls > 0 && subject->sampled.calls == 0;
        borrows |= subject->is_borrowed;
    }
    for (size_t at = 0; borrows && at < lane->count; at++) {
        uint32_t op = lane->by_launch[at];
        if (tally->subjects[ops->work[op]].is_borrowed &&
            !note(tally, ops->work[op], captures_origin(&tally->captures, at), 0, err))
            return false;
    }
    return true;
}

static bool tally_waits(struct tally *tally, const struct context_scope *scope, struct error *err)
{
    const struct run *run = tally->run;
    const struct step *step = scope->steps->items, *end = ARRAY_END(scope->steps);
    for (uint32_t call = 0; call < run->calls.count; call++) {
        if (run_api_kind(run, run->calls.api[call]) != API_SYNC ||
            run_thread(run, run->calls.thread[call])->process != scope->lane->process)
            continue;
        while (step < end && step->end <= run->calls.start[call])
            step++;
        if (step == end || step->state != STEP_STEADY || step->start > run->calls.start[call])
            continue;
        uint32_t subject = interner_count(&run->works) + run->calls.api[call];
        tally->subjects[subject].whole.calls++;
        if (!note(tally, subject, call, 0, err))
            return false;
    }
    return true;
}

/*
 * A backward launch has frames only if its forward one was sampled too. Those without are shared
 * among the ones of the same work and operator that have them. `linked` gets the latter's total, at
 * the former's ID.
 */
static uint32_t frameless_twin(const struct tally *tally, const struct launcher *origin)
{
    struct launcher twin = {origin->subject, NO_ID, origin->operator_name};
    return origin->frame == NO_ID ? NO_ID : interner_find(&tally->origins, &twin, sizeof twin);
}

static bool share_frameless(struct tally *tally, struct error *err)
{
    struct amount *amounts = tally->amounts.items;
    struct amount *linked = array_new(tally->amounts.count, sizeof *linked, err);
    if (!linked)
        return false;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t id = 0; id < tally->amounts.count; id++) {
            uint32_t twin = frameless_twin(tally, interner_key(&tally->origins, id));
            if (twin != NO_ID && pass == 0) {
                linked[twin].ns += amounts[id].ns;
                linked[twin].calls += amounts[id].calls;
            } else if (twin != NO_ID) {
                amounts[id].ns *= 1 + amounts[twin].ns / linked[twin].ns;
                amounts[id].calls *= 1 + amounts[twin].calls / linked[twin].calls;
            }
        }
    }
    for (size_t id = 0; id < tally->amounts.count; id++)
        if (linked[id].calls > 0)
            amounts[id] = (struct amount){0};
    free(linked);
    return true;
}

static bool add_leaf(struct tree *tree, const struct launcher *origin,
                     const struct subject *subject, struct amount sampled, struct error *err)
{
    uint32_t work_count = interner_count(&tree->run->works), node = NO_ID;
    const uint32_t *items = tree->scope->lane->tables->item_of_work;
    if (!tree_enter_stack(tree, &node, origin->frame, err) ||
        (origin->operator_name != NO_ID &&
         !tree_enter_operator(tree, &node, origin->operator_name, err)) ||
        !(origin->subject < work_count
              ? tree_enter_work(tree, &node, items[origin->subject], err)
              : tree_enter_wait(tree, &node, origin->subject - work_count, err)))
        return false;
    struct context *leaf = &tree->nodes.items[node];
    if (subject->sampled.calls == 0) {
        leaf->ns += subject->whole.ns;
        leaf->calls += subject->whole.calls;
        return true;
    }
    double share = fmin(1, sampled.ns / subject->sampled.ns);
    double unsampled = subject->is_borrowed ? 1 : 1 - subject->sampled.calls / subject->whole.calls;
    leaf->ns += share * subject->whole.ns;
    leaf->calls += subject->whole.calls * sampled.calls / subject->sampled.calls;
    leaf->variance += subject->whole.ns * subject->whole.ns * share * (1 - share) * unsampled /
                      subject->sampled.calls;
    return true;
}

bool tree_add_calls(struct tree *tree, struct error *err)
{
    const struct run *run = tree->run;
    uint32_t count = interner_count(&run->works) + interner_count(&run->apis);
    struct tally tally = {.run = run, .subjects = array_new(count, sizeof *tally.subjects, err)};
    bool ok = tally.subjects && captures_find(&tally.captures, tree->scope->lane, err) &&
              tally_work(&tally, tree->scope, err) && tally_waits(&tally, tree->scope, err) &&
              share_frameless(&tally, err);
    for (uint32_t id = 0; ok && id < tally.amounts.count; id++) {
        const struct launcher *origin = interner_key(&tally.origins, id);
        if (tally.amounts.items[id].calls > 0)
            ok = add_leaf(tree, origin, &tally.subjects[origin->subject], tally.amounts.items[id],
                          err);
    }
    for (uint32_t id = 0; ok && id < count; id++)
        if (tally.subjects[id].whole.calls > 0 && tally.subjects[id].sampled.calls == 0)
            ok = add_leaf(tree, &(struct launcher){id, NO_ID, NO_ID}, &tally.subjects[id],
                          (struct amount){0}, err);
    free(tally.subjects);
    captures_free(&tally.captures);
    interner_free(&tally.origins);
    ARRAY_FREE(&tally.amounts);
    return ok;
}

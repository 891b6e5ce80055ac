/* What can be settled only once every event of a trace is in. */
#include <string.h>

#include "common/facts.h"
#include "parser/formats/events.h"
#include "parser/formats/json/kineto.h"

static int compare_links(const void *left, const void *right)
{
    return COMPARE(((const struct external_link *)left)->id,
                   ((const struct external_link *)right)->id);
}

/*
 * The operator that a call names, if the call lies inside it: where there is none, the external ID
 * repeats the correlation ID and can name any.
 */
static const struct external_link *operator_of(const struct kineto *kineto,
                                               const struct external_link *call)
{
    const struct external_link *found =
        bsearch(call, kineto->operator_links.items, kineto->operator_links.count, sizeof *call,
                compare_links);
    return found && found->start <= call->start && call->end <= found->end ? found : NULL;
}

/*
 * Some releases give operators the system's number for a thread and calls pthread's. A thread that
 * has only calls is that of the operators that they name.
 */
static bool join_threads(struct kineto *kineto, struct error *err)
{
    struct run *run = kineto->run;
    /* A thread's true ID plus one; 0 while it is not known. */
    uint32_t *joined = array_new(interner_count(&run->threads), sizeof *joined, err);
    if (!joined)
        return false;
    for (size_t i = 0; i < kineto->operator_links.count; i++)
        joined[kineto->operator_links.items[i].thread] = kineto->operator_links.items[i].thread + 1;
    for (size_t i = 0; i < kineto->call_links.count; i++) {
        const struct external_link *call = &kineto->call_links.items[i];
        const struct external_link *found = joined[call->thread] ? NULL : operator_of(kineto, call);
        if (found)
            joined[call->thread] = found->thread + 1;
    }
    for (size_t call = 0; call < run->calls.count; call++)
        if (joined[run->calls.thread[call]])
            run->calls.thread[call] = joined[run->calls.thread[call]] - 1;
    free(joined);
    return true;
}

static bool link_operators(struct kineto *kineto, struct error *err)
{
    array_sort(kineto->operator_links.items, kineto->operator_links.count,
               sizeof(struct external_link), compare_links);
    return kineto->operator_links.count == 0 ||
           (join_threads(kineto, err) && kineto_mark_operands(kineto, err));
}

/* The file lists every GPU of the machine. Keeps those that ran work, or else the first. */
static bool drop_idle_devices(struct run *run, struct error *err)
{
    struct interner streams = {0}, used = {0};
    struct device *kept = array_new(run->devices.count, sizeof *kept, err);
    bool ok = kept != NULL;
    for (uint32_t id = 0, same_id; ok && id < interner_count(&run->streams); id++) {
        struct stream stream = *run_stream(run, id);
        uint32_t device = stream.device;
        ok = interner_add(&used, &device, sizeof device, &stream.device, err) &&
             interner_add(&streams, &stream, sizeof stream, &same_id, err);
        if (ok)
            kept[stream.device] = run->devices.items[device];
    }
    if (ok && interner_count(&used) > 0)
        memcpy(run->devices.items, kept, interner_count(&used) * sizeof *kept);
    if (ok && run->devices.count > 0)
        run->devices.count = interner_count(&used) ? interner_count(&used) : 1;
    interner_free(&run->streams);
    run->streams = streams;
    interner_free(&used);
    free(kept);
    return ok;
}

/* The host's events come first in the file, so a cut takes the last GPU work of whole steps. */
static bool mark_lost_tail(struct run *run, struct error *err)
{
    struct gap gap = {.start = -TIME_LIMIT + 1, .end = -TIME_LIMIT + 1};
    for (size_t op = 0; op < run->ops.count; op++)
        gap.start = run->ops.end[op] > gap.start ? run->ops.end[op] : gap.start;
    for (size_t i = 0; i < run->ranges.count; i++)
        gap.end = run->ranges.items[i].end > gap.end ? run->ranges.items[i].end : gap.end;
    static const char reason[] = "the file is cut off";
    return run->ops.count == 0 || gap.end <= gap.start ||
           (run_intern_string(run, reason, strlen(reason), &gap.reason, err) &&
            ARRAY_PUSH(&run->gaps, err, gap));
}

static bool describe_capture(const struct kineto *kineto, struct error *err)
{
    struct run *run = kineto->run;
    run->holds = HOLDS_TIMELINE;
    run->epoch = run->epoch == UNKNOWN ? 0 : run->epoch;
    if (run->ops.count > 0 || (!run->cut_short && !kineto->has_counters))
        run->holds |= HOLDS_KERNELS | HOLDS_COPIES;
    if (run->calls.count > 0 || (run->ops.count == 0 && !run->cut_short))
        run->holds |= HOLDS_CALLS;
    bool has_operators = kineto->operator_links.count > 0;
    return run_set_fact(run, err, FACT_TOOL, "torch.profiler") &&
           run_set_fact(run, err, FACT_CAPTURE_MODE, "cuda%s%s", has_operators ? ", operators" : "",
                        kineto->frames.count ? ", stacks" : "") &&
           (!kineto->has_counters ||
            run_warn(run, err, "the profiler was collecting counters, which do not time kernels"));
}

bool kineto_conclude(struct kineto *kineto, struct error *err)
{
    struct run *run = kineto->run;
    if (kineto->has_several_processes &&
        !run_warn(run, err,
                  "it joins the traces of several processes, whose GPU work cannot be told apart; "
                  "give the folder of originals instead"))
        return false;
    return describe_capture(kineto, err) && link_operators(kineto, err) &&
           kineto_mark_stacks(kineto, err) && drop_idle_devices(run, err) &&
           events_infer_allocations(run, err) && (!run->cut_short || mark_lost_tail(run, err));
}

void kineto_free(struct kineto *kineto)
{
    interner_free(&kineto->device_numbers);
    ARRAY_FREE(&kineto->operator_links);
    ARRAY_FREE(&kineto->call_links);
    ARRAY_FREE(&kineto->frames);
    interner_free(&kineto->functions);
}

/*
 * During a capture, launches run nothing. So those without work, just before a graph is
 * instantiated, are its kernels:
 *
 *     calls   launch  launch  launch  instantiate   graph launch        graph launch
 *     work      -       -       -                   gemm  add  softmax  gemm  add  softmax
 *
 * A trace does not say which graph a launch replays, so it is told by its number of kernels. Only
 * on one stream do they run in the order of their capture.
 */
#include "analyzer/account/contexts/captures.h"

#include "common/text.h"

static bool is_named(const struct run *run, uint32_t call, enum api_kind kind, const char *part)
{
    uint32_t api = run->calls.api[call];
    return run_api_kind(run, api) == kind && text_contains(run_api_name(run, api), part);
}

static bool is_in_process(const struct lane *lane, uint32_t call)
{
    return run_thread(lane->run, lane->run->calls.thread[call])->process == lane->process;
}

static struct capture *capture_of(const struct captures *captures, size_t count)
{
    for (struct capture *it = captures->list.items; it < ARRAY_END(&captures->list); it++)
        if (it->count == count)
            return it;
    return NULL;
}

/* Stacks are sampled, so one capture of the same code can have those that another lacks. */
static void merge(struct captures *captures, struct capture *earlier, const uint32_t *calls)
{
    const uint32_t *frames = captures->lane->run->calls.frame;
    for (size_t i = 0; i < earlier->count; i++) {
        uint32_t *known = &captures->calls.items[earlier->first + i];
        *known = frames[*known] == NO_ID ? calls[i] : *known;
        earlier->is_ambiguous |= frames[calls[i]] != NO_ID && frames[calls[i]] != frames[*known];
    }
}

/* Any thread may launch into a capture, as autograd's does. The calls are listed last first. */
static bool add_capture(struct captures *captures, const bool *has_work, uint32_t instantiation,
                        struct error *err)
{
    const struct run *run = captures->lane->run;
    size_t first = captures->calls.count;
    for (uint32_t call = instantiation; call-- > 0;) {
        if (!is_in_process(captures->lane, call))
            continue;
        if (is_named(run, call, API_LOAD, "GraphInstantiate") ||
            (has_work[call] && run->calls.thread[call] == run->calls.thread[instantiation]))
            break;
        if (!has_work[call] && is_named(run, call, API_LAUNCH, "Kernel") &&
            !ARRAY_PUSH(&captures->calls, err, call))
            return false;
    }
    struct capture found = {first, captures->calls.count - first, false};
    struct capture *earlier = capture_of(captures, found.count);
    if (!earlier)
        return found.count == 0 || ARRAY_PUSH(&captures->list, err, found);
    merge(captures, earlier, &captures->calls.items[first]);
    captures->calls.count = first;
    return true;
}

static bool *mark_calls_with_work(const struct run *run, struct error *err)
{
    bool *has_work = column_new(run->calls.count, sizeof *has_work, err);
    for (size_t op = 0; has_work && op < run->ops.count; op++)
        if (run->ops.call[op] != NO_ID)
            has_work[run->ops.call[op]] = true;
    return has_work;
}

bool captures_find(struct captures *captures, const struct lane *lane, struct error *err)
{
    const struct run *run = lane->run;
    *captures = (struct captures){.lane = lane};
    bool *has_work = NULL, ok = true;
    for (uint32_t call = 0; ok && run->calls.frame && call < run->calls.count; call++) {
        if (!is_named(run, call, API_LOAD, "GraphInstantiate") || !is_in_process(lane, call))
            continue;
        has_work = has_work ? has_work : mark_calls_with_work(run, err);
        ok = has_work && add_capture(captures, has_work, call, err);
    }
    column_free(has_work);
    return ok;
}

void captures_free(struct captures *captures)
{
    ARRAY_FREE(&captures->list);
    ARRAY_FREE(&captures->calls);
}

static bool is_kernel_at(const struct lane *lane, size_t position)
{
    return lane_work_at(lane, position)->kind == WORK_KERNEL;
}

static void enter_launch(struct captures *captures, size_t position)
{
    const struct lane *lane = captures->lane;
    uint32_t call = LANE_OP(lane, position, call);
    for (captures->at = position;
         captures->at > 0 && LANE_OP(lane, captures->at - 1, call) == call;)
        captures->at--;
    size_t kernels = 0;
    bool is_in_order = true;
    for (size_t at = captures->at; at < lane->count && LANE_OP(lane, at, call) == call; at++) {
        kernels += is_kernel_at(lane, at);
        is_in_order &= LANE_OP(lane, at, stream) == LANE_OP(lane, position, stream);
        captures->end = at + 1;
    }
    const struct capture *capture = capture_of(captures, kernels);
    bool matches = capture && !capture->is_ambiguous && is_in_order &&
                   is_named(lane->run, call, API_LAUNCH, "GraphLaunch");
    captures->next = matches ? &captures->calls.items[capture->first + capture->count] : NULL;
}

uint32_t captures_origin(struct captures *captures, size_t position)
{
    const struct lane *lane = captures->lane;
    uint32_t launch = LANE_OP(lane, position, call);
    if (captures->list.count == 0 || launch == NO_ID || !is_kernel_at(lane, position))
        return launch;
    if (position < captures->at || position >= captures->end)
        enter_launch(captures, position);
    if (!captures->next)
        return launch;
    for (; captures->at <= position; captures->at++)
        captures->next -= is_kernel_at(lane, captures->at);
    return lane->run->calls.frame[*captures->next] != NO_ID ? *captures->next : launch;
}

#include "parser/folder/merge.h"

#include <string.h>

#include "parser/model/stacks.h"
#include "parser/model/totals.h"

/* For each ID in `from`, the ID in `into`. */
struct translation {
    struct run *into;
    const struct run *from;
    uint32_t *strings, *works, *apis, *streams, *threads;
    uint32_t first_process, first_device;
    int64_t shift; /* between the two clocks */
    struct arena arena;
};

static uint32_t *new_map(struct translation *to, const struct interner *ids, struct error *err)
{
    return arena_new(&to->arena, interner_count(ids), sizeof(uint32_t), err);
}

static bool translate_names(struct translation *to, struct error *err)
{
    const struct run *from = to->from;
    to->strings = new_map(to, &from->strings, err);
    to->works = new_map(to, &from->works, err);
    to->apis = new_map(to, &from->apis, err);
    bool ok = to->strings && to->works && to->apis;
    for (uint32_t id = 0; ok && id < interner_count(&from->strings); id++) {
        const char *text = run_string(from, id);
        ok = run_intern_string(to->into, text, strlen(text), &to->strings[id], err);
    }
    for (uint32_t id = 0; ok && id < interner_count(&from->apis); id++) {
        const char *name = run_api_name(from, id);
        ok = run_intern_api(to->into, name, strlen(name), &to->apis[id], err);
    }
    for (uint32_t id = 0; ok && id < interner_count(&from->works); id++) {
        struct work work = *run_work(from, id);
        work.name = to->strings[work.name];
        ok = run_intern_work(to->into, &work, &to->works[id], err);
    }
    return ok;
}

static bool translate_places(struct translation *to, struct error *err)
{
    const struct run *from = to->from;
    to->streams = new_map(to, &from->streams, err);
    to->threads = new_map(to, &from->threads, err);
    bool ok = to->streams && to->threads;
    for (uint32_t id = 0; ok && id < interner_count(&from->streams); id++) {
        struct stream stream = *run_stream(from, id);
        stream.process += to->first_process;
        stream.device += to->first_device;
        ok = run_intern_stream(to->into, stream, &to->streams[id], err);
    }
    for (uint32_t id = 0; ok && id < interner_count(&from->threads); id++) {
        struct thread thread = *run_thread(from, id);
        thread.process += to->first_process;
        ok = run_intern_thread(to->into, thread, &to->threads[id], err);
    }
    return ok;
}

/* Times are not checked until run_finish, which refuses the one that this gives on overflow. */
static int64_t shifted(const struct translation *to, int64_t time)
{
    int64_t result;
    if (time == UNKNOWN)
        return UNKNOWN;
    return __builtin_add_overflow(time, to->shift, &result) ? TIME_LIMIT : result;
}

static bool copy_processes(struct translation *to, struct error *err)
{
    const struct run *from = to->from;
    bool ok = true;
    for (size_t i = 0; ok && i < from->processes.count; i++) {
        struct process process = from->processes.items[i];
        process.start = shifted(to, process.start);
        process.name = to->strings[process.name];
        process.host = to->strings[process.host];
        ok = ARRAY_PUSH(&to->into->processes, err, process);
    }
    return ok;
}

static bool copy_devices(struct translation *to, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < to->from->devices.count; i++) {
        struct device device = to->from->devices.items[i];
        device.name = to->strings[device.name];
        ok = ARRAY_PUSH(&to->into->devices, err, device);
    }
    return ok;
}

static bool copy_ops(struct translation *to, struct error *err)
{
    const struct gpu_ops *ops = &to->from->ops;
    bool ok = true;
    for (size_t i = 0; ok && i < ops->count; i++) {
        struct gpu_op op = {shifted(to, ops->start[i]), shifted(to, ops->end[i]),
                            to->works[ops->work[i]], to->streams[ops->stream[i]], ops->call[i]};
        ok = gpu_ops_push(&to->into->ops, &op, err);
    }
    return ok;
}

static bool copy_calls(struct translation *to, struct error *err)
{
    const struct api_calls *calls = &to->from->calls;
    bool ok = true;
    for (size_t i = 0; ok && i < calls->count; i++) {
        struct api_call call = {shifted(to, calls->start[i]), shifted(to, calls->end[i]),
                                to->apis[calls->api[i]], to->threads[calls->thread[i]],
                                calls->correlation[i]};
        ok = api_calls_push(&to->into->calls, &call, err);
    }
    return ok;
}

static bool copy_context(struct translation *to, struct error *err)
{
    const struct run *from = to->from;
    bool ok = true;
    for (size_t i = 0; ok && i < from->ranges.count; i++) {
        struct range range = from->ranges.items[i];
        range.start = shifted(to, range.start);
        range.end = shifted(to, range.end);
        range.name = to->strings[range.name];
        range.thread = to->threads[range.thread];
        ok = ARRAY_PUSH(&to->into->ranges, err, range);
    }
    for (size_t i = 0; ok && i < from->allocations.count; i++) {
        struct allocation allocation = from->allocations.items[i];
        allocation.time = shifted(to, allocation.time);
        allocation.process += to->first_process;
        ok = ARRAY_PUSH(&to->into->allocations, err, allocation);
    }
    for (size_t i = 0; ok && i < from->samples.count; i++) {
        struct sample sample = from->samples.items[i];
        sample.time = shifted(to, sample.time);
        sample.process += sample.process == NO_ID ? 0 : to->first_process;
        ok = ARRAY_PUSH(&to->into->samples, err, sample);
    }
    return ok;
}

static bool copy_interruptions(struct translation *to, struct error *err)
{
    const struct run *from = to->from;
    bool ok = true;
    for (size_t i = 0; ok && i < from->pauses.count; i++) {
        struct pause pause = from->pauses.items[i];
        ok = ARRAY_PUSH(&to->into->pauses, err,
                        (struct pause){shifted(to, pause.start), shifted(to, pause.end),
                                       pause.process + to->first_process, pause.kind});
    }
    for (size_t i = 0; ok && i < from->gaps.count; i++) {
        struct gap gap = from->gaps.items[i];
        ok = ARRAY_PUSH(&to->into->gaps, err,
                        (struct gap){shifted(to, gap.start), shifted(to, gap.end),
                                     gap.process + to->first_process, to->strings[gap.reason]});
    }
    return ok;
}

bool merge_processes(struct run *into, const struct run *from, struct error *err)
{
    struct translation to = {.into = into,
                             .from = from,
                             .first_process = (uint32_t)into->processes.count,
                             .first_device = (uint32_t)into->devices.count};
    if (into->epoch != UNKNOWN && from->epoch != UNKNOWN)
        to.shift = from->epoch - into->epoch;
    /* Finding none means that none happened only if that is so for every process with work. */
    if (from->ops.count > 0)
        into->holds = into->ops.count > 0 ? into->holds & from->holds : from->holds;
    into->cut_short |= from->cut_short;
    run_add_losses(into, from->dropped_records, from->untimed_records);
    bool ok =
        translate_names(&to, err) && translate_places(&to, err) && copy_processes(&to, err) &&
        copy_devices(&to, err) && copy_ops(&to, err) && copy_calls(&to, err) &&
        copy_context(&to, err) && copy_interruptions(&to, err) &&
        stacks_copy(into, from,
                    (struct stack_translation){to.strings, to.threads, to.streams, to.first_process,
                                               to.shift},
                    err) &&
        kernel_details_copy(into, from,
                            (struct kernel_translation){to.strings, to.works, to.first_process,
                                                        to.first_device, to.shift},
                            err);
    arena_free(&to.arena);
    return ok;
}

bool merge_counters(struct run *into, const struct run *from, struct error *err)
{
    struct translation to = {.into = into, .from = from};
    bool ok = translate_names(&to, err);
    for (size_t i = 0; ok && i < from->kernels.imported.count; i++) {
        struct kernel_counters counters = from->kernels.imported.items[i];
        counters.work = to.works[counters.work];
        ok = ARRAY_PUSH(&into->kernels.imported, err, counters);
    }
    arena_free(&to.arena);
    return ok;
}

static bool copy_rows(summary_rows *into, const summary_rows *from, const uint32_t *subjects,
                      struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < from->count; i++) {
        struct summary_row row = from->items[i];
        row.subject = subjects[row.subject];
        ok = ARRAY_PUSH(into, err, row);
    }
    return ok;
}

static bool copy_work_rows(struct translation *to, unsigned contents, struct error *err)
{
    const summary_rows *rows = &to->from->summary.work;
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++) {
        struct summary_row row = rows->items[i];
        enum work_kind kind = run_work(to->from, row.subject)->kind;
        enum content content = kind == WORK_LAYER                          ? CONTENT_LAYERS
                               : kind == WORK_KERNEL || kind == WORK_GRAPH ? CONTENT_KERNELS
                                                                           : CONTENT_COPIES;
        row.subject = to->works[row.subject];
        if (contents & CONTENT_BIT(content))
            ok = ARRAY_PUSH(&to->into->summary.work, err, row);
    }
    return ok;
}

/* A log's figures are trtexec's own. Its JSON adds the queries, with or without the warm-up. */
static bool copy_queries(struct benchmark *into, const struct benchmark *from, struct error *err)
{
    size_t count = from->queries.count;
    bool has_warmup = into->query_count > 0 && (uint64_t)into->query_count < count;
    bool ok = true;
    for (size_t i = has_warmup ? count - (size_t)into->query_count : 0; ok && i < count; i++)
        ok = ARRAY_PUSH(&into->queries, err, from->queries.items[i]);
    return ok;
}

/* Rows of work would be counted beside events, and TensorRT's timings beside its own kernels. */
static unsigned contents_wanted(const struct part *leader, const struct part *part)
{
    unsigned wanted = part->contents & ~leader->contents & ~CONTENT_BIT(CONTENT_BENCHMARK);
    if ((leader->run->holds | part->run->holds) & HOLDS_TIMELINE)
        wanted &= CONTENT_BIT(CONTENT_CALLS) | CONTENT_BIT(CONTENT_RANGES);
    if (leader->contents & CONTENT_BIT(CONTENT_KERNELS))
        wanted &= ~CONTENT_BIT(CONTENT_LAYERS);
    return wanted;
}

/* nsys prints a trace of calls apart from the trace of GPU work, on the same clock. */
static bool copy_host_side(struct translation *to, struct error *err)
{
    struct run *into = to->into;
    const struct run *from = to->from;
    bool is_timeline = into->holds & HOLDS_TIMELINE;
    if (is_timeline && from->calls.count > 0 && from->ops.count == 0 &&
        into->processes.count == 1 && from->processes.count == 1) {
        into->holds |= from->holds & (HOLDS_CALLS | HOLDS_STARTUP);
        return translate_places(to, err) && copy_calls(to, err);
    }
    if (!is_timeline)
        into->holds =
            (into->holds & ~HOLDS_STARTUP) | (from->holds & (HOLDS_CALLS | HOLDS_STARTUP));
    if (from->summary.apis.count > 0)
        return copy_rows(&into->summary.apis, &from->summary.apis, to->apis, err);
    summary_rows counted = {0};
    bool ok = totals_of_calls(from, &counted, err) &&
              copy_rows(&into->summary.apis, &counted, to->apis, err);
    ARRAY_FREE(&counted);
    return ok;
}

bool merge_supplement(struct part *leader, const struct part *part, unsigned *taken,
                      struct error *err)
{
    struct run *into = leader->run;
    const struct run *from = part->run;
    struct translation to = {.into = into, .from = from};
    unsigned wanted = contents_wanted(leader, part);
    size_t own_rows = into->summary.work.count;
    bool takes_queries = into->holds & HOLDS_BENCHMARK && into->benchmark.queries.count == 0 &&
                         from->benchmark.queries.count > 0;
    bool ok = (!wanted || (translate_names(&to, err) && copy_work_rows(&to, wanted, err))) &&
              (!(wanted & CONTENT_BIT(CONTENT_CALLS)) || copy_host_side(&to, err)) &&
              (!(wanted & CONTENT_BIT(CONTENT_RANGES)) ||
               copy_rows(&into->summary.ranges, &from->summary.ranges, to.strings, err)) &&
              (!(wanted & CONTENT_BIT(CONTENT_SIZES)) ||
               copy_rows(&into->summary.sizes, &from->summary.sizes, to.works, err)) &&
              (!takes_queries || copy_queries(&into->benchmark, &from->benchmark, err));
    arena_free(&to.arena);
    into->holds |= (wanted & CONTENT_BIT(CONTENT_KERNELS) ? HOLDS_KERNELS : 0) |
                   (wanted & CONTENT_BIT(CONTENT_COPIES) ? HOLDS_COPIES : 0);
    if (into->summary.work.count > own_rows)
        into->summary.unlisted_ns += from->summary.unlisted_ns;
    into->cut_short |= wanted && from->cut_short;
    leader->contents |= wanted;
    *taken = wanted | (takes_queries ? CONTENT_BIT(CONTENT_BENCHMARK) : 0);
    return ok;
}

bool merge_notes(struct run *into, const struct part *part, struct error *err)
{
    const struct run *from = part->run;
    bool ok = true;
    for (size_t i = 0; ok && i < from->facts.count; i++) {
        const struct fact *fact = &from->facts.items[i];
        ok = run_fact(into, fact->key) || run_set_fact(into, err, fact->key, "%s", fact->value);
    }
    for (size_t i = 0; ok && i < from->warnings.count; i++)
        ok = run_warn(into, err, "%s: %s", part->file, from->warnings.items[i]);
    return ok;
}

/* Each kind of Kineto event, into the model. */
#include "common/text.h"
#include "parser/formats/events.h"
#include "parser/formats/json/kineto.h"

struct device *kineto_device(struct kineto *kineto, int64_t number, struct error *err)
{
    struct run *run = kineto->run;
    struct device device = {.number = events_count32(number)};
    uint32_t index;
    if (!interner_add(&kineto->device_numbers, &device.number, sizeof device.number, &index, err) ||
        (index == run->devices.count && !ARRAY_PUSH(&run->devices, err, device)))
        return NULL;
    return &run->devices.items[index];
}

/* Takes the text at "Pageable -> Device)". */
static uint8_t memory_named(const char *text)
{
    static const struct {
        const char *name;
        enum memory_kind kind;
    } kinds[] = {{"Pageable", MEMORY_PAGEABLE},
                 {"Pinned", MEMORY_PINNED},
                 {"Device", MEMORY_DEVICE},
                 {"Array", MEMORY_DEVICE},
                 {"Managed", MEMORY_MANAGED}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_starts_with(text, kinds[i].name))
            return kinds[i].kind;
    return MEMORY_UNKNOWN;
}

static uint8_t memory_after(const char *name, const char *mark)
{
    const char *found = strstr(name, mark);
    return found ? memory_named(found + strlen(mark)) : MEMORY_UNKNOWN;
}

/* Takes "Memcpy HtoD (Pageable -> Device)". An A is an array, which is on the device. */
static uint8_t direction_named(const char *name)
{
    const char *to = strstr(name, "to");
    if (!to || to == name || !to[2] || !strchr("HDAP", to[-1]) || !strchr("HDAP", to[2]))
        return COPY_UNKNOWN;
    if (to[-1] == 'P')
        return COPY_PEER_TO_PEER;
    if (to[-1] == 'H')
        return to[2] == 'H' ? COPY_HOST_TO_HOST : COPY_HOST_TO_DEVICE;
    return to[2] == 'H' ? COPY_DEVICE_TO_HOST : COPY_DEVICE_TO_DEVICE;
}

static bool describe_work(struct run *run, const struct kineto_event *event, struct work *work,
                          struct error *err)
{
    *work = (struct work){.bytes = event->bytes};
    if (event->category == CATEGORY_COPY) {
        work->kind = WORK_COPY;
        work->direction = direction_named(event->name);
        work->source = memory_after(event->name, "(");
        work->destination = memory_after(event->name, "-> ");
        return true;
    }
    if (event->category == CATEGORY_MEMSET) {
        work->kind = WORK_MEMSET;
        work->destination = memory_after(event->name, "(");
        return true;
    }
    *work = (struct work){.kind = WORK_KERNEL, .bytes = UNKNOWN, .shape = event->shape};
    return events_intern_name(run, event->name, event->name_length, &work->name, err);
}

/* On the GPU's lanes, the process is the device and the thread is the stream. */
static bool add_work(struct kineto *kineto, const struct kineto_event *event, struct error *err)
{
    struct run *run = kineto->run;
    const struct device *device =
        kineto_device(kineto, event->device == UNKNOWN ? event->pid : event->device, err);
    if (!device)
        return false;
    struct stream stream = {.device = (uint32_t)(device - run->devices.items),
                            .number =
                                (uint32_t)(event->stream == UNKNOWN ? event->tid : event->stream)};
    struct gpu_op op = {
        .start = event->start, .end = event->end, .correlation = (uint32_t)event->correlation};
    struct work work;
    return describe_work(run, event, &work, err) && run_intern_work(run, &work, &op.work, err) &&
           run_intern_stream(run, stream, &op.stream, err) && gpu_ops_push(&run->ops, &op, err);
}

static bool add_call(struct kineto *kineto, const struct kineto_event *event,
                     struct external_link link, struct error *err)
{
    struct run *run = kineto->run;
    int64_t *pid = &run->processes.items[0].pid;
    kineto->has_several_processes |= *pid != UNKNOWN && *pid != event->pid;
    *pid = event->pid;
    struct api_call call = {event->start, event->end, 0, link.thread, (uint32_t)event->correlation};
    return run_intern_api(run, event->name, event->name_length, &call.api, err) &&
           api_calls_push(&run->calls, &call, err) &&
           (!link.id || run_api_kind(run, call.api) == API_OTHER ||
            ARRAY_PUSH(&kineto->call_links, err, link));
}

/* Where the category does not say, an operator is known by its namespace or as autograd's. */
static enum range_kind kind_of_range(const struct kineto_event *event)
{
    const char *name = event->name;
    if (event->category == CATEGORY_ANNOTATION || strchr(name, '#'))
        return RANGE_MARKER;
    bool is_operator = event->category == CATEGORY_OPERATOR || text_contains(name, "::") ||
                       text_contains(name, "Backward") || text_ends_with(name, "_");
    return is_operator ? RANGE_OPERATOR : RANGE_MARKER;
}

static bool add_range(struct kineto *kineto, const struct kineto_event *event,
                      struct external_link link, struct error *err)
{
    struct run *run = kineto->run;
    struct range range = {.start = event->start,
                          .end = event->end,
                          .thread = link.thread,
                          .kind = kind_of_range(event)};
    struct python_frame span = {.start = event->start, .end = event->end, .thread = link.thread};
    return events_intern_name(run, event->name, event->name_length, &range.name, err) &&
           kineto_intern_operands(run, range.name, event->inputs, &link.operands, err) &&
           ARRAY_PUSH(&run->ranges, err, range) && ARRAY_PUSH(&kineto->operator_links, err, link) &&
           kineto_add_frames(kineto, event->call_stack, true, span, err);
}

static bool add_host_event(struct kineto *kineto, const struct kineto_event *event,
                           struct error *err)
{
    struct external_link link = {
        event->start, event->end, (uint32_t)event->external_id, 0, NO_ID,
    };
    if (!run_intern_thread(kineto->run, (struct thread){0, (uint32_t)event->tid}, &link.thread,
                           err))
        return false;
    if (event->category == CATEGORY_CALL)
        return add_call(kineto, event, link, err);
    struct python_frame span = {.start = link.start, .end = link.end, .thread = link.thread};
    if (event->category == CATEGORY_PYTHON)
        return kineto_add_frames(kineto, event->name, false, span, err);
    return add_range(kineto, event, link, err);
}

bool kineto_add_event(struct kineto *kineto, const struct kineto_event *event, struct error *err)
{
    kineto->has_events = true;
    if (!events_are_timed(event->start, event->end, &kineto->run->untimed_records))
        return true;
    switch (event->category) {
    case CATEGORY_KERNEL:
    case CATEGORY_COPY:
    case CATEGORY_MEMSET:
        return add_work(kineto, event, err);
    case CATEGORY_OVERHEAD:
        return events_add_overhead(kineto->run, event->name,
                                   (struct pause){.start = event->start, .end = event->end}, err);
    case CATEGORY_COUNTERS:
        kineto->has_counters = true;
        return true;
    default:
        return add_host_event(kineto, event, err);
    }
}

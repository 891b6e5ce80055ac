#include "parser/model/run.h"

#include <ctype.h>
#include <errno.h>

#include "common/text.h"

struct run *run_new(const char *name, const char *format, struct error *err)
{
    struct run *run = array_new(1, sizeof *run, err);
    if (!run)
        return NULL;
    run->epoch = UNKNOWN;
    run->benchmark.query_count = run->benchmark.warmup_count = run->benchmark.wall_ns = UNKNOWN;
    for (int phase = 0; phase < QUERY_PHASE_COUNT; phase++)
        run->benchmark.phases[phase] = timing_unknown();
    run->name = arena_printf(&run->arena, err, "%s", name);
    run->format = arena_printf(&run->arena, err, "%s", format);
    uint32_t empty;
    if (run->name && run->format && run_intern_string(run, "", 0, &empty, err))
        return run;
    run_free(run);
    return NULL;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    interner_free(&run->strings);
    interner_free(&run->works);
    interner_free(&run->streams);
    interner_free(&run->threads);
    interner_free(&run->frames);
    interner_free(&run->sites);
    interner_free(&run->apis);
    ARRAY_FREE(&run->api_kinds);
    ARRAY_FREE(&run->processes);
    ARRAY_FREE(&run->devices);
    gpu_ops_free(&run->ops);
    api_calls_free(&run->calls);
    ARRAY_FREE(&run->waits);
    ARRAY_FREE(&run->ranges);
    ARRAY_FREE(&run->site_marks);
    ARRAY_FREE(&run->stack_marks);
    ARRAY_FREE(&run->host_samples);
    ARRAY_FREE(&run->allocations);
    ARRAY_FREE(&run->pauses);
    ARRAY_FREE(&run->gaps);
    kernel_details_free(&run->kernels);
    ARRAY_FREE(&run->summary.work);
    ARRAY_FREE(&run->summary.sizes);
    ARRAY_FREE(&run->summary.apis);
    ARRAY_FREE(&run->summary.ranges);
    ARRAY_FREE(&run->benchmark.queries);
    ARRAY_FREE(&run->samples);
    ARRAY_FREE(&run->facts);
    ARRAY_FREE(&run->warnings);
    arena_free(&run->arena);
    free(run);
}

bool run_intern_string(struct run *run, const char *text, size_t length, uint32_t *id,
                       struct error *err)
{
    return interner_add(&run->strings, text, length ? strnlen(text, length) : 0, id, err);
}

static bool is_api_suffix(const char *suffix, size_t length)
{
    if (length == 4 && (memcmp(suffix, "ptsz", 4) == 0 || memcmp(suffix, "ptds", 4) == 0))
        return true;
    if (length < 2 || suffix[0] != 'v')
        return false;
    for (size_t i = 1; i < length; i++)
        if (!isdigit((unsigned char)suffix[i]))
            return false;
    return true;
}

bool run_intern_api(struct run *run, const char *name, size_t length, uint32_t *id,
                    struct error *err)
{
    length = length ? strnlen(name, length) : 0;
    while (length > 0) {
        const char *mark = memrchr(name, '_', length);
        if (!mark || !is_api_suffix(mark + 1, length - (size_t)(mark + 1 - name)))
            break;
        length = (size_t)(mark - name);
    }
    if (!interner_add(&run->apis, name, length, id, err))
        return false;
    return *id < run->api_kinds.count ||
           ARRAY_PUSH(&run->api_kinds, err, api_kind_of(run_api_name(run, *id)));
}

bool run_intern_work(struct run *run, const struct work *work, uint32_t *id, struct error *err)
{
    return interner_add(&run->works, work, sizeof *work, id, err);
}

bool run_intern_stream(struct run *run, struct stream stream, uint32_t *id, struct error *err)
{
    return interner_add(&run->streams, &stream, sizeof stream, id, err);
}

bool run_intern_thread(struct run *run, struct thread thread, uint32_t *id, struct error *err)
{
    return interner_add(&run->threads, &thread, sizeof thread, id, err);
}

bool run_intern_frame(struct run *run, struct frame frame, uint32_t *id, struct error *err)
{
    return interner_add(&run->frames, &frame, sizeof frame, id, err);
}

bool run_intern_site(struct run *run, struct site site, uint32_t *id, struct error *err)
{
    return interner_add(&run->sites, &site, sizeof site, id, err);
}

static struct fact *find_fact(const struct run *run, const char *key)
{
    for (size_t i = 0; i < run->facts.count; i++)
        if (text_equals(run->facts.items[i].key, key))
            return &run->facts.items[i];
    return NULL;
}

bool run_set_fact(struct run *run, struct error *err, const char *key, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *value = arena_vprintf(&run->arena, err, format, args);
    va_end(args);
    if (!value)
        return false;
    struct fact *known = find_fact(run, key);
    if (known) {
        known->value = value;
        return true;
    }
    struct fact fact = {arena_copy(&run->arena, key, strlen(key), err), value};
    return fact.key && ARRAY_PUSH(&run->facts, err, fact);
}

const char *run_fact(const struct run *run, const char *key)
{
    const struct fact *fact = find_fact(run, key);
    return fact ? fact->value : NULL;
}

int64_t run_fact_number(const struct run *run, const char *key)
{
    const char *value = run_fact(run, key);
    if (!value || !isdigit((unsigned char)value[0]))
        return UNKNOWN;
    char *end;
    errno = 0;
    long long number = strtoll(value, &end, 10);
    return errno || *end ? UNKNOWN : number;
}

void run_add_losses(struct run *run, int64_t dropped, int64_t untimed)
{
    if (__builtin_add_overflow(run->dropped_records, dropped, &run->dropped_records))
        run->dropped_records = INT64_MAX;
    if (__builtin_add_overflow(run->untimed_records, untimed, &run->untimed_records))
        run->untimed_records = INT64_MAX;
}

bool run_warn(struct run *run, struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *warning = arena_vprintf(&run->arena, err, format, args);
    va_end(args);
    if (!warning)
        return false;
    for (size_t i = 0; i < run->warnings.count; i++)
        if (text_equals(run->warnings.items[i], warning))
            return true;
    return ARRAY_PUSH(&run->warnings, err, warning);
}

struct run *run_set_add(struct run_set *set, const char *name, const char *format,
                        struct error *err)
{
    struct run *run = run_new(name, format, err);
    if (run && ARRAY_PUSH(set, err, run))
        return run;
    run_free(run);
    return NULL;
}

void run_set_free(struct run_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        run_free(set->items[i]);
    ARRAY_FREE(set);
}

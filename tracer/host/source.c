#include "tracer/host/source.h"

#include <stdatomic.h>

#include "tracer/base/clock.h"
#include "tracer/host/packages.h"
#include "tracer/host/readings.h"
#include "tracer/host/sampler.h"
#include "tracer/host/settings.h"
#include "tracer/sites/sites.h"

#define PACKAGES_PERIOD (500 * MILLISECOND)

static atomic_bool is_anonymous;

/* The writer's thread alone uses this. */
static struct {
    struct python_process python;
    bool has_python;
    int64_t next_packages;
    struct fact_book book;
} host;

void host_prepare(const struct recording_options *options)
{
    is_anonymous = options->anonymous;
    if (!options->no_python)
        sampler_prepare();
    if (sites_interpreter())
        settings_prepare();
}

void host_drain(struct trace_encoder *encoder)
{
    const struct interpreter *interpreter = sites_interpreter();
    bool is_alive = interpreter && !interpreter_is_ending(interpreter);
    if (is_alive && !host.has_python)
        host.has_python = python_process_open(&host.python, interpreter);
    if (is_alive && host.has_python && clock_steady() >= host.next_packages) {
        packages_describe(&host.python, is_anonymous, &host.book);
        host.next_packages = clock_steady() + PACKAGES_PERIOD;
    }
    settings_look(is_alive);
    readings_drain(encoder);
}

static void add_fact(void *encoder, const char *key, const char *value)
{
    trace_add_fact(encoder, key, value);
}

void host_before_chunk(struct trace_encoder *encoder)
{
    settings_describe(&host.book);
    fact_book_flush(&host.book, add_fact, encoder);
}

void host_restate(struct trace_encoder *encoder)
{
    for (uint32_t id = 0; id < host.book.entries.count; id++)
        if (host.book.entries.items[id].sent)
            trace_add_fact(encoder, interner_key(&host.book.keys, id),
                           host.book.entries.items[id].sent);
}

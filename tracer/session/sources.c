#include "tracer/session/sources.h"

#include "common/array.h"
#include "tracer/base/say.h"
#include "tracer/code/code.h"
#include "tracer/deep/deep.h"
#include "tracer/host/sampler.h"
#include "tracer/host/source.h"
#include "tracer/nvtx/ranges.h"
#include "tracer/sites/sites.h"

static void prepare_sites(const struct recording_options *options)
{
    const char *notice = sites_start(!options->no_python, options->anonymous);
    if (notice)
        say("%s", notice);
}

static const struct source sources[] = {
    {.prepare = prepare_sites},
    /* It finds the installed packages, which the frames of call sites need. */
    {.prepare = host_prepare,
     .begin = sampler_begin,
     .end = sampler_end,
     .drain = host_drain,
     .before_chunk = host_before_chunk,
     .restate = host_restate},
    {.drain = sites_drain},
    {.before_chunk = ranges_add_open, .restate = ranges_restate},
    {.prepare = code_prepare, .drain = code_drain, .on_op = code_on_op, .restate = code_restate},
    {.prepare = deep_prepare,
     .begin = deep_begin,
     .end = deep_end,
     .drain = deep_drain,
     .on_op = deep_on_op},
};

#define EACH(member, ...)                                                                          \
    for (size_t i = 0; i < COUNT_OF(sources); i++)                                                 \
        if (sources[i].member)                                                                     \
    sources[i].member(__VA_ARGS__)

void sources_prepare(const struct recording_options *options)
{
    EACH(prepare, options);
}

void sources_begin(void)
{
    EACH(begin, );
}

void sources_end(void)
{
    EACH(end, );
}

void sources_drain(struct trace_encoder *encoder)
{
    EACH(drain, encoder);
}

void sources_before_chunk(struct trace_encoder *encoder)
{
    EACH(before_chunk, encoder);
}

void sources_on_op(struct trace_encoder *encoder, const struct trace_op *op)
{
    EACH(on_op, encoder, op);
}

void sources_restate(struct trace_encoder *encoder)
{
    EACH(restate, encoder);
}

#include "tracer/output/dump.h"

#include "common/trace/header.h"
#include "tracer/output/mailbox.h"

static bool put(struct dump *dump, uint8_t *chunk, size_t size, struct error *err)
{
    struct trace_header header;
    if (!trace_header_read(chunk, size, &header))
        return FAIL(err, "the flight recorder's memory is damaged");
    header.origin.run = dump->run;
    header.sequence = dump->sequence++;
    trace_header_write(&header, chunk);
    return dump->file ? trace_file_append(dump->file, (struct trace_bytes){chunk, size}, err)
                      : mailbox_append((struct trace_bytes){chunk, size}, err);
}

static bool put_sealed(struct dump *dump, struct trace_encoder *encoder, struct trace_clocks clocks,
                       bool is_last, struct error *err)
{
    struct trace_bytes chunk;
    return trace_encoder_seal(encoder, clocks, is_last, &chunk, err) &&
           put(dump, (uint8_t *)chunk.data, chunk.size, err);
}

static bool put_all(struct dump *dump, const struct dump_source *source, struct error *err)
{
    struct ring_chunk *chunk = source->ring->oldest;
    while (chunk && (chunk->sealed.steady < dump->from || chunk->number <= dump->last_chunk))
        chunk = chunk->next;
    /* A file that is continued after chunks were thrown away shows them as lost. */
    if (dump->last_chunk && chunk)
        dump->sequence += (uint32_t)(chunk->number - dump->last_chunk - 1);
    else if (!put_sealed(dump, source->encoder, chunk ? chunk->sealed : trace_clocks_now(), false,
                         err))
        return false;
    for (; chunk; chunk = chunk->next) {
        dump->last_chunk = chunk->number;
        dump->losses.dropped += chunk->losses.dropped;
        dump->losses.untimed += chunk->losses.untimed;
        if (!put(dump, chunk->bytes, chunk->size, err))
            return false;
    }
    source->restate();
    trace_add_losses(source->encoder, dump->losses.dropped, dump->losses.untimed);
    return put_sealed(dump, source->encoder, trace_clocks_now(), true, err);
}

bool dump_write(struct dump *dump, const struct dump_source *source, struct error *err)
{
    struct trace_process process = source->process;
    if (!dump->last_chunk && dump->from < source->ring->complete_from)
        dump->from = source->ring->complete_from;
    if (dump->from > source->began)
        process.holds &= ~(unsigned)TRACE_HOLDS_STARTUP;
    else
        dump->from = process.holds & TRACE_HOLDS_STARTUP ? 0 : source->began;
    trace_set_process(source->encoder, &process);
    trace_set_window(source->encoder, dump->from, dump->until);
    bool ok = put_all(dump, source, err);
    trace_take_losses(source->encoder);
    trace_set_window(source->encoder, 0, 0);
    trace_set_process(source->encoder, &source->process);
    return ok;
}

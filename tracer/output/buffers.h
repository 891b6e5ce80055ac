/*
 * The pool of buffers, and the bounded queue that takes full ones to the writer. Any thread may
 * call any of these. A buffer that finds the queue full is dropped, and its events are counted.
 */
#ifndef TRACER_OUTPUT_BUFFERS_H
#define TRACER_OUTPUT_BUFFERS_H

#include "tracer/base/clock.h"
#include "tracer/base/thread.h"
#include "tracer/output/event.h"

enum { BUFFER_CAPACITY = 256 << 10 };

/* CUPTI hands a buffer back within this time, unless the GPU is stuck on some of its work. */
#define DELIVERY_PATIENCE (2 * SECOND)

struct buffer {
    struct buffer *next; /* for whichever list holds it */
    void (*walk)(struct buffer *buffer, event_sink *sink, void *context);
    size_t size, used;
    int64_t lent_at; /* to CUPTI, on the steady clock */
    bool is_vital;   /* never dropped */
    _Alignas(64) uint8_t bytes[BUFFER_CAPACITY];
};

struct losses {
    uint64_t events;
    int64_t start, end; /* 0 where there are none */
};

/* NULL only when the system has no memory left. */
struct buffer *buffers_take(void);
void buffers_recycle(struct buffer *buffer);

/* With a full queue it waits briefly for the writer, unless that has already proved useless. */
void buffers_submit(struct buffer *buffer);

/* For the writer: the oldest submitted buffer or NULL, and the bell that rings for a new one. */
struct buffer *buffers_next(void);
struct bell *buffers_bell(void);

/* What was dropped since the last call. */
struct losses buffers_take_losses(void);
void losses_add(struct losses *losses, const struct event *event);

/* Gives back the memory of those that are not in use. */
void buffers_release(void);

#endif

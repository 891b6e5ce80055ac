#include "tracer/cupti/lending.h"

#include <errno.h>
#include <pthread.h>

#include "tracer/base/clock.h"
#include "tracer/cupti/capture.h"
#include "tracer/cupti/decode.h"
#include "tracer/output/buffers.h"

/*
 * CUPTI keeps a buffer until all its work has finished, and a busy GPU always has unfinished work.
 * So that little is lost in a crash, each is sized for the program to fill it in FILL_TIME and for
 * the GPU, which may be far behind, to work it off in WORK_TIME.
 */
#define FILL_TIME (100 * MILLISECOND)
#define WORK_TIME (250 * MILLISECOND)
enum { SMALLEST_SIZE = 1024, FIRST_GPU_SIZE = 4096, MAX_GROWTH = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer *oldest, **after_newest = &oldest;
static _Atomic int64_t last_return;

/* From CUDA 13 each thread fills buffers of its own, at its own rate. */
static _Thread_local struct {
    int64_t time;
    size_t size;
} last_request;

static _Atomic size_t gpu_size = FIRST_GPU_SIZE;

/* The size that would last `wanted`, where `size` has lasted `lasted`, up to `limit`. */
static size_t rescale(size_t size, int64_t lasted, int64_t wanted, size_t limit)
{
    size_t scaled = (size_t)((int64_t)size * wanted / (lasted + 1));
    scaled = scaled < limit ? scaled : limit;
    scaled = scaled < BUFFER_CAPACITY ? scaled : BUFFER_CAPACITY;
    return scaled > SMALLEST_SIZE ? scaled & ~(size_t)7 : SMALLEST_SIZE;
}

static size_t next_size(int64_t now)
{
    size_t size = rescale(last_request.size, now - last_request.time, FILL_TIME,
                          last_request.size * MAX_GROWTH);
    size_t limit = gpu_size;
    last_request.time = now;
    last_request.size = size < limit ? size : limit;
    return last_request.size;
}

struct tally {
    event_sink *sink;
    void *context;
    int64_t gpu_time;
};

static void tally_event(void *context, const struct event *event)
{
    struct tally *tally = context;
    if (event->kind == EVENT_OP && event->start > 0 && event->end > event->start)
        tally->gpu_time += event->end - event->start;
    tally->sink(tally->context, event);
}

static void walk(struct buffer *buffer, event_sink *sink, void *context)
{
    struct tally tally = {sink, context, 0};
    if (!decode_records(buffer->bytes, buffer->used, capture_clock_offset(), tally_event, &tally))
        sink(context, &(struct event){.kind = EVENT_GAP,
                                      .start = clock_event_from_steady(buffer->lent_at),
                                      .end = clock_event_now(),
                                      .text = GAP_OTHER_PROFILER});
    if (tally.gpu_time > 0)
        gpu_size = rescale(buffer->used, tally.gpu_time, WORK_TIME, gpu_size + buffer->used);
}

void lending_request(uint8_t **bytes, size_t *size, size_t *max_records)
{
    /* Declining can crash CUPTI before 12.9, so the queue's limit is applied on the way back. */
    struct buffer *buffer = buffers_take();
    *max_records = *size = 0;
    *bytes = NULL;
    if (!buffer)
        return;
    buffer->walk = walk;
    buffer->lent_at = clock_steady();
    *size = buffer->size = next_size(buffer->lent_at);
    *bytes = buffer->bytes;
    buffer->next = NULL;
    pthread_mutex_lock(&lock);
    *after_newest = buffer;
    after_newest = &buffer->next;
    pthread_mutex_unlock(&lock);
}

/* NULL for a buffer of another profiler, whose callbacks ours replaced. */
static struct buffer *take_back(const uint8_t *bytes)
{
    pthread_mutex_lock(&lock);
    struct buffer **link = &oldest;
    while (*link && (*link)->bytes != bytes)
        link = &(*link)->next;
    struct buffer *buffer = *link;
    if (buffer && !(*link = buffer->next))
        after_newest = link;
    pthread_mutex_unlock(&lock);
    return buffer;
}

void lending_complete(CUcontext context, uint32_t stream, uint8_t *bytes, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size;
    struct buffer *buffer = take_back(bytes);
    if (!buffer)
        return;
    last_return = clock_steady();
    buffer->used = used;
    int saved_errno = errno; /* this can be the program's thread */
    buffers_submit(buffer);
    errno = saved_errno;
}

int64_t lending_oldest_out(void)
{
    pthread_mutex_lock(&lock);
    int64_t lent_at = oldest ? oldest->lent_at : INT64_MAX;
    pthread_mutex_unlock(&lock);
    return lent_at;
}

int64_t lending_last_return(void)
{
    return last_return;
}

#include "tracer/output/buffers.h"

#include <pthread.h>
#include <sys/mman.h>

#include "tracer/base/clock.h"

enum {
    QUEUE_BYTES = 8 << 20,
    BUFFER_OVERHEAD = 8 << 10, /* what even an empty buffer keeps in memory */
    SPARE_BUFFERS = 16,
};
#define PATIENCE (100 * MILLISECOND)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    struct buffer *spare;
    size_t spare_count;
    struct buffer *oldest, *newest;
    size_t queued_bytes;
    bool is_stalled; /* a wait for the writer timed out, and the queue has not emptied since */
    struct losses losses;
} pool;
static struct bell filled, emptied;

struct buffer *buffers_take(void)
{
    pthread_mutex_lock(&lock);
    struct buffer *buffer = pool.spare;
    if (buffer) {
        pool.spare = buffer->next;
        pool.spare_count--;
    }
    pthread_mutex_unlock(&lock);
    /* Mapped, so that unused pages cost nothing and the program's heap is left alone. */
    if (!buffer)
        buffer =
            mmap(NULL, sizeof *buffer, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED)
        return NULL;
    buffer->size = BUFFER_CAPACITY;
    buffer->used = 0;
    buffer->is_vital = false;
    return buffer;
}

void buffers_recycle(struct buffer *buffer)
{
    pthread_mutex_lock(&lock);
    bool is_kept = pool.spare_count < SPARE_BUFFERS;
    if (is_kept) {
        buffer->next = pool.spare;
        pool.spare = buffer;
        pool.spare_count++;
    }
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        munmap(buffer, sizeof *buffer);
}

static void cover(struct losses *losses, int64_t start, int64_t end)
{
    if (start > 0 && (losses->start == 0 || start < losses->start))
        losses->start = start;
    if (end > losses->end)
        losses->end = end;
}

void losses_add(struct losses *losses, const struct event *event)
{
    losses->events++;
    if (event->kind == EVENT_OP || event->kind == EVENT_CALL)
        cover(losses, event->start, event->end);
}

static void count_loss(void *losses, const struct event *event)
{
    losses_add(losses, event);
}

static void drop(struct buffer *buffer)
{
    struct losses losses = {0};
    buffer->walk(buffer, count_loss, &losses);
    buffers_recycle(buffer);
    pthread_mutex_lock(&lock);
    pool.losses.events += losses.events;
    cover(&pool.losses, losses.start, losses.end);
    pthread_mutex_unlock(&lock);
}

static size_t weight(const struct buffer *buffer)
{
    return buffer->size + BUFFER_OVERHEAD;
}

/* CUPTI can deliver a burst larger than the queue, which a healthy writer soon works off. */
static bool wait_for_room(void)
{
    int64_t deadline = clock_steady() + PATIENCE;
    while (pool.queued_bytes >= QUEUE_BYTES && !pool.is_stalled) {
        unsigned heard = bell_listen(&emptied);
        pthread_mutex_unlock(&lock);
        bool in_time = bell_wait(&emptied, heard, deadline);
        pthread_mutex_lock(&lock);
        pool.is_stalled |= !in_time;
    }
    return pool.queued_bytes < QUEUE_BYTES;
}

void buffers_submit(struct buffer *buffer)
{
    pthread_mutex_lock(&lock);
    bool is_queued = buffer->is_vital || wait_for_room();
    if (is_queued) {
        buffer->next = NULL;
        *(pool.oldest ? &pool.newest->next : &pool.oldest) = buffer;
        pool.newest = buffer;
        pool.queued_bytes += weight(buffer);
    }
    /* Waking a thread costs the caller microseconds, and the writer looks ten times a second. */
    bool is_urgent = pool.queued_bytes >= QUEUE_BYTES / 4;
    pthread_mutex_unlock(&lock);
    if (!is_queued)
        drop(buffer);
    else if (is_urgent)
        bell_ring(&filled);
}

struct buffer *buffers_next(void)
{
    pthread_mutex_lock(&lock);
    struct buffer *buffer = pool.oldest;
    bool was_full = pool.queued_bytes >= QUEUE_BYTES;
    if (buffer) {
        pool.oldest = buffer->next;
        pool.queued_bytes -= weight(buffer);
    } else {
        pool.is_stalled = false;
    }
    pthread_mutex_unlock(&lock);
    if (was_full)
        bell_ring(&emptied);
    return buffer;
}

struct bell *buffers_bell(void)
{
    return &filled;
}

struct losses buffers_take_losses(void)
{
    pthread_mutex_lock(&lock);
    struct losses losses = pool.losses;
    pool.losses = (struct losses){0};
    pthread_mutex_unlock(&lock);
    return losses;
}

void buffers_release(void)
{
    pthread_mutex_lock(&lock);
    struct buffer *spare = pool.spare;
    pool.spare = NULL;
    pool.spare_count = 0;
    pthread_mutex_unlock(&lock);
    while (spare) {
        struct buffer *next = spare->next;
        munmap(spare, sizeof *spare);
        spare = next;
    }
}

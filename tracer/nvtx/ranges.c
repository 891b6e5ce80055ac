#include "tracer/nvtx/ranges.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "common/interner.h"
#include "tracer/base/clock.h"
#include "tracer/base/thread.h"
#include "tracer/output/journal.h"

/* A program that never closes its ranges loses the oldest. */
enum { MAX_OPEN = 1024 };

struct range {
    uint64_t id; /* 0 for a pushed range */
    const char *domain;
    char *name;
    int64_t start;       /* on the steady clock, since the event clock may not be known yet */
    int64_t event_start; /* 0 until it is first needed, and then fixed: it identifies the range */
    uint32_t thread;
    int depth;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range open_ranges[MAX_OPEN]; /* oldest first */
static size_t open_count;
static uint64_t last_id;
static struct interner texts;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static struct range remove_range(struct range *range)
{
    struct range removed = *range;
    open_count--;
    memmove(range, range + 1, (size_t)(open_ranges + open_count - range) * sizeof *range);
    return removed;
}

static void forget_in_child(void)
{
    while (open_count > 0)
        free(open_ranges[--open_count].name);
    release_lock();
}

void ranges_init(void)
{
    pthread_atfork(take_lock, release_lock, forget_in_child);
}

/* "domain:name", as Nsight Systems shows it. */
static char *full_name(const char *domain, const char *name)
{
    char *full = malloc((domain ? strlen(domain) + 1 : 0) + strlen(name) + 1);
    if (full)
        stpcpy(domain ? stpcpy(stpcpy(full, domain), ":") : full, name);
    return full;
}

static struct range *innermost(uint32_t thread, const char *domain)
{
    for (size_t i = open_count; i-- > 0;)
        if (!open_ranges[i].id && open_ranges[i].thread == thread &&
            open_ranges[i].domain == domain)
            return &open_ranges[i];
    return NULL;
}

static struct range open_range(const char *domain, const char *name, bool is_pushed)
{
    int saved_errno = errno;
    struct range range = {.domain = domain, .name = full_name(domain, name), .thread = thread_id()};
    take_lock();
    if (open_count == MAX_OPEN)
        free(remove_range(open_ranges).name);
    const struct range *outer = is_pushed ? innermost(range.thread, domain) : NULL;
    range.depth = outer ? outer->depth + 1 : 0;
    range.id = is_pushed ? 0 : ++last_id;
    range.start = clock_steady();
    open_ranges[open_count++] = range;
    release_lock();
    errno = saved_errno;
    return range;
}

/* It releases the lock. Returns the range's depth, or -1 for NULL. */
static int close_range(struct range *found)
{
    struct range range = found ? remove_range(found) : (struct range){0};
    release_lock();
    if (!found)
        return -1;
    int saved_errno = errno;
    journal_add(&(struct event){
        .kind = EVENT_RANGE,
        .start = range.event_start ? range.event_start : clock_event_from_steady(range.start),
        .end = clock_event_now(),
        .text = range.name,
        .range_thread = range.thread,
    });
    free(range.name);
    errno = saved_errno;
    return range.depth;
}

int ranges_push(const char *domain, const char *name)
{
    return open_range(domain, name, true).depth;
}

int ranges_pop(const char *domain)
{
    uint32_t thread = thread_id();
    take_lock();
    return close_range(innermost(thread, domain));
}

uint64_t ranges_start(const char *domain, const char *name)
{
    return open_range(domain, name, false).id;
}

void ranges_end(uint64_t id)
{
    struct range *found = NULL;
    take_lock();
    for (size_t i = open_count; id && !found && i-- > 0;)
        found = open_ranges[i].id == id ? &open_ranges[i] : NULL;
    close_range(found);
}

const char *ranges_intern(const char *text)
{
    int saved_errno = errno;
    struct error ignored;
    uint32_t id = 0;
    take_lock();
    const char *copy =
        interner_add(&texts, text, strlen(text), &id, &ignored) ? interner_key(&texts, id) : NULL;
    release_lock();
    errno = saved_errno;
    return copy;
}

static void add_open(struct trace_encoder *encoder, bool again)
{
    take_lock();
    for (struct range *range = open_ranges; range < open_ranges + open_count; range++) {
        if (range->event_start && !again)
            continue;
        if (!range->event_start)
            range->event_start = clock_event_from_steady(range->start);
        trace_add_range(encoder, &(struct trace_range){.start = range->event_start,
                                                       .name = range->name,
                                                       .thread = range->thread,
                                                       .is_open = true});
    }
    release_lock();
}

void ranges_add_open(struct trace_encoder *encoder)
{
    add_open(encoder, false);
}

void ranges_restate(struct trace_encoder *encoder)
{
    add_open(encoder, true);
}

#include "tracer/host/sampler.h"

#include <dirent.h>
#include <unistd.h>

#include "common/array.h"
#include "common/facts.h"
#include "common/text.h"
#include "tracer/base/clock.h"
#include "tracer/base/thread.h"
#include "tracer/host/workers.h"
#include "tracer/output/journal.h"
#include "tracer/sites/sites.h"

#define SHORTEST_INTERVAL (3 * MILLISECOND)
#define LIST_PERIOD (100 * MILLISECOND)

enum {
    MAX_WATCHES = 128,
    CORE_SHARE_ONE_IN =
        25, /* with many threads or a slow CPU, the interval grows to keep to this */
};

/* The sampler's thread owns it. */
struct sampler {
    struct watch *watches[MAX_WATCHES];
    size_t count;
    int64_t listed;            /* when */
    const char *newest_thread; /* of Python's, at that time */
    struct python_process python;
    struct watch_tools tools;
    struct workers workers;
};

static bool is_prepared, is_native;
static atomic_bool should_run, is_running;
static struct bell bell;
static const struct memory own_memory;

/* NULL where there is no room for it. */
static struct watch *watch_of(struct sampler *sampler, pid_t id)
{
    for (size_t i = 0; i < sampler->count; i++)
        if (sampler->watches[i]->task.id == id)
            return sampler->watches[i];
    bool is_wanted = id > 0 && sampler->count < MAX_WATCHES && task_cpu_time(id) >= 0;
    struct watch *watch = is_wanted ? calloc(1, sizeof *watch) : NULL;
    if (watch) {
        watch->task.id = id;
        sampler->watches[sampler->count++] = watch;
    }
    return watch;
}

static void list_python_threads(struct sampler *sampler)
{
    enum { MAX_LISTED = 8 * MAX_WATCHES };
    const char *thread = python_first_thread(&sampler->python, &own_memory);
    sampler->newest_thread = thread;
    /* A thread that has not begun bears its maker's ID, but comes before it in the list. */
    for (int i = 0; thread && i < MAX_LISTED; i++) {
        struct watch *watch =
            watch_of(sampler, python_thread_id(&sampler->python, &own_memory, thread));
        if (watch)
            watch->python.thread = thread;
        thread = python_next_thread(&own_memory, thread);
    }
}

/* All but the driver's and the tracer's own. */
static void list_native_threads(struct sampler *sampler)
{
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct task task = {.id = (pid_t)strtol(entry->d_name, NULL, 10)};
        char name[32];
        task_read_file(&task, "comm", name, sizeof name);
        if (name[0] && !text_starts_with(name, "cuda") && !text_starts_with(name, "cudelta") &&
            task.id != (pid_t)thread_id())
            watch_of(sampler, task.id);
    }
    closedir(folder);
}

static void list_threads(struct sampler *sampler, int64_t now)
{
    const struct interpreter *interpreter = sites_interpreter();
    struct watch_tools *tools = &sampler->tools;
    if (interpreter && interpreter_is_ending(interpreter))
        tools->python = NULL;
    else if (tools->python &&
             python_first_thread(tools->python, &own_memory) != sampler->newest_thread)
        sampler->listed = 0;
    if (now - sampler->listed < LIST_PERIOD)
        return;
    sampler->listed = now;
    unwinder_refresh(&tools->unwinder);
    if (interpreter && !tools->python && !interpreter_is_ending(interpreter) &&
        python_process_open(&sampler->python, interpreter))
        tools->python = &sampler->python;
    watch_of(sampler, getpid());
    for (size_t slot = 0; slot < SITES_CALLER_SLOTS; slot++)
        watch_of(sampler, (pid_t)sites_caller(slot));
    for (size_t i = 0; i < sampler->count; i++)
        sampler->watches[i]->python.thread = NULL;
    if (tools->python)
        list_python_threads(sampler);
    else if (is_native)
        list_native_threads(sampler);
}

static void forget(struct sampler *sampler, size_t index)
{
    watch_close(sampler->watches[index], &sampler->tools);
    free(sampler->watches[index]);
    sampler->watches[index] = sampler->watches[--sampler->count];
    sampler->listed = 0; /* a new thread may have taken the old one's address */
}

static void read_threads(struct sampler *sampler, int64_t interval)
{
    pid_t waiting = 0;
    for (size_t i = 0; i < sampler->count;) {
        struct watch *watch = sampler->watches[i];
        pid_t id = watch->task.id;
        if (!watch_read(watch, &sampler->tools, interval)) {
            forget(sampler, i);
            continue;
        }
        /* A helper, such as the one that pins memory, waits for workers all the time. */
        bool is_held_up =
            id == getpid() || sites_caller((size_t)id % SITES_CALLER_SLOTS) == (uint32_t)id;
        if (watch->open.state == THREAD_BLOCKED_ON_CHILD && is_held_up && !waiting)
            waiting = id;
        i++;
    }
    if (waiting && sampler->tools.python)
        workers_read(&sampler->workers, &sampler->tools, waiting, interval);
}

/* From a half to one and a half of the mean, so that no period of the program can keep step. */
static int64_t vary(int64_t mean, uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return mean / 2 + (int64_t)(*seed >> 33) % mean;
}

static void sample(struct sampler *sampler)
{
    uint64_t seed = (uint64_t)clock_steady();
    int64_t used = clock_read(CLOCK_THREAD_CPUTIME_ID), usual_cost = 0;
    int64_t interval = SHORTEST_INTERVAL;
    while (should_run) {
        int64_t now = clock_steady();
        list_threads(sampler, now);
        read_threads(sampler, interval);
        int64_t cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - used;
        used += cost;
        usual_cost += (cost - usual_cost) / 32;
        interval = usual_cost * CORE_SHARE_ONE_IN;
        interval = interval > SHORTEST_INTERVAL ? interval : SHORTEST_INTERVAL;
        int64_t next = now + vary(interval, &seed);
        for (unsigned heard; heard = bell_listen(&bell), should_run;)
            if (!bell_wait(&bell, heard, next))
                break;
    }
    while (sampler->count > 0)
        forget(sampler, 0);
}

static void *run(void *unused)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (sampler)
        sample(sampler);
    free(sampler);
    is_running = false;
    bell_ring(&bell);
    return unused;
}

void sampler_prepare(void)
{
    is_native = !interpreter_is_present();
    if (!is_native && !sites_interpreter())
        return;
    is_prepared = peek_start();
    if (!is_prepared)
        journal_add_fact(FACT_PREFIX_NOT_CHECKED "host_samples",
                         "this system does not let a process read its own memory safely");
}

void sampler_begin(void)
{
    struct error err;
    if (!is_prepared || is_running)
        return;
    should_run = is_running = true;
    if (thread_start("cudelta-sampler", run, &err))
        return;
    is_running = false;
    journal_add_fact(FACT_PREFIX_NOT_CHECKED "host_samples", "%s", err.message);
}

/* The sampler may be stuck behind a lock that a dying program holds, so the wait is short. */
void sampler_end(void)
{
    should_run = false;
    bell_ring(&bell);
    int64_t deadline = clock_steady() + LIST_PERIOD;
    for (unsigned heard; heard = bell_listen(&bell), is_running;)
        if (!bell_wait(&bell, heard, deadline))
            break;
}

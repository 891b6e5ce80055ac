#include "common/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* More threads than this only wait for memory. */
enum { MOST_HELPERS = 3 };

struct batch {
    parallel_job job;
    void *context;
    atomic_size_t next;
    atomic_size_t first_failed; /* the count while none has */
    pthread_mutex_t lock;       /* for setting that and the error */
    struct error *err;
};

static atomic_int helpers_at_work;

static void work_through(struct batch *batch)
{
    for (size_t index; (index = batch->next++) < batch->first_failed;) {
        struct error err;
        if (batch->job(batch->context, index, &err))
            continue;
        pthread_mutex_lock(&batch->lock);
        if (index < batch->first_failed) {
            batch->first_failed = index;
            *batch->err = err;
        }
        pthread_mutex_unlock(&batch->lock);
    }
}

static void *help(void *batch)
{
    work_through(batch);
    helpers_at_work--;
    return NULL;
}

static bool start_helper(pthread_t *thread, struct batch *batch)
{
    cpu_set_t cores;
    int spare = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) - 1 : 0;
    int others = helpers_at_work++;
    if (others < spare && others < MOST_HELPERS && pthread_create(thread, NULL, help, batch) == 0)
        return true;
    helpers_at_work--;
    return false;
}

bool parallel_each(size_t count, parallel_job job, void *context, struct error *err)
{
    struct batch batch = {job, context, 0, count, PTHREAD_MUTEX_INITIALIZER, err};
    pthread_t helpers[MOST_HELPERS];
    size_t started = 0;
    while (started + 1 < count && started < MOST_HELPERS && start_helper(&helpers[started], &batch))
        started++;
    work_through(&batch);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return batch.first_failed == count;
}

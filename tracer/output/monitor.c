#include "tracer/output/monitor.h"

#include <pthread.h>
#include <string.h>

#include "common/array.h"
#include "tracer/base/clock.h"
#include "tracer/base/thread.h"

#define SAMPLE_PERIOD (250 * MILLISECOND)

struct sample {
    int64_t time;
    struct reading reading;
};

/* The lock guards the machine and the samples. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct machine *machine;
static struct sample samples[32];
static size_t sample_count;
static _Atomic int64_t next_sample;

static uint8_t gpu[MACHINE_UUID_SIZE];
static atomic_bool has_gpu, should_run, is_running;
static struct bell bell;

static void do_what_is_due(void)
{
    if (has_gpu)
        machine_use_gpu(machine, gpu);
    if (clock_steady() < next_sample)
        return;
    struct reading reading = machine_read(machine);
    if (sample_count < COUNT_OF(samples))
        samples[sample_count++] = (struct sample){clock_event_now(), reading};
    next_sample = clock_steady() + SAMPLE_PERIOD;
}

static void *run(void *unused)
{
    for (unsigned heard; heard = bell_listen(&bell), should_run;) {
        pthread_mutex_lock(&lock);
        do_what_is_due();
        pthread_mutex_unlock(&lock);
        bell_wait(&bell, heard, next_sample);
    }
    is_running = false;
    bell_ring(&bell);
    return unused;
}

bool monitor_start(struct machine *lent, int64_t from, struct error *err)
{
    machine = lent;
    sample_count = 0;
    next_sample = from;
    has_gpu = false;
    should_run = is_running = true;
    if (thread_start("cudelta-monitor", run, err))
        return true;
    is_running = false;
    return false;
}

void monitor_stop(void)
{
    should_run = false;
    bell_ring(&bell);
    for (unsigned heard; heard = bell_listen(&bell), is_running;)
        bell_wait(&bell, heard, clock_steady() + SECOND);
}

void monitor_use_gpu(const uint8_t uuid[MACHINE_UUID_SIZE])
{
    memcpy(gpu, uuid, sizeof gpu);
    has_gpu = true;
    bell_ring(&bell);
}

static void add_samples(struct trace_encoder *encoder)
{
    for (size_t i = 0; i < sample_count; i++)
        trace_add_sample(encoder, samples[i].time, &samples[i].reading);
    sample_count = 0;
}

static void add_fact(void *encoder, const char *key, const char *value)
{
    trace_add_fact(encoder, key, value);
}

void monitor_add_samples(struct trace_encoder *encoder)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    add_samples(encoder);
    pthread_mutex_unlock(&lock);
}

void monitor_add_facts(struct trace_encoder *encoder)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    machine_facts(machine, add_fact, encoder);
    pthread_mutex_unlock(&lock);
}

void monitor_catch_up(struct trace_encoder *encoder)
{
    pthread_mutex_lock(&lock);
    do_what_is_due();
    add_samples(encoder);
    machine_facts(machine, add_fact, encoder);
    pthread_mutex_unlock(&lock);
}

void monitor_restate(struct trace_encoder *encoder)
{
    pthread_mutex_lock(&lock);
    machine_restate(machine, add_fact, encoder);
    pthread_mutex_unlock(&lock);
}

#include "tracer/session/window.h"

#include <unistd.h>

#include "tracer/cupti/callbacks.h"
#include "tracer/cupti/gate.h"
#include "tracer/cupti/lending.h"
#include "tracer/output/buffers.h"
#include "tracer/output/journal.h"
#include "tracer/session/sources.h"

#define FLUSH_PERIOD (300 * MILLISECOND)

static struct window {
    bool is_open, is_attached, has_sources, is_flight;
    bool knows_runtime;
    int64_t from; /* when the sources are to begin; INT64_MAX once they have */
    int64_t next_flush;
    int64_t delivered;  /* all work that finished before it has left CUPTI */
    int64_t yielded_at; /* where the next gap begins, on the event clock; 0 if CUPTI is ours */
} window;

static bool has_buffers_out(void)
{
    return lending_oldest_out() != INT64_MAX;
}

/* A flush before CUPTI has asked for any buffer has been seen to deadlock. */
static void flush(bool forced)
{
    int64_t before = clock_steady();
    if (window.is_attached && (has_buffers_out() || lending_last_return()))
        capture_flush(forced);
    int64_t oldest = window.is_attached ? lending_oldest_out() : INT64_MAX;
    window.delivered = oldest < before ? oldest : before;
    if (window.is_attached && window.is_flight)
        journal_add(
            &(struct event){.kind = EVENT_DELIVERED, .start = window.delivered, .end = before});
    journal_flush();
}

static void end_sources(void)
{
    if (window.has_sources)
        sources_end();
    window.has_sources = false;
}

static void detach(void)
{
    end_sources();
    if (!window.is_attached)
        return;
    /*
     * Work that was launched in the window belongs to it, however late it runs. But once records
     * are off, each replay of a graph overwrites the end times of its last recorded launch.
     */
    if (gate_was_used())
        writer_cut_work();
    capture_end();
    writer_close_window();
    window.is_flight = false; /* the silence from here on is no stall */
    capture_detach();
    int64_t deadline = clock_steady() + DELIVERY_PATIENCE;
    for (flush(false); has_buffers_out() && clock_steady() < deadline; flush(false))
        usleep(1000);
    flush(true);
    window.is_attached = false;
}

/* Sets `from` to the moment from which all GPU work is recorded. */
static bool attach(const struct setup *setup, struct window_plan plan, int64_t *from,
                   struct error *err)
{
    struct capture_options options = setup->capture;
    options.is_late = plan.is_late;
    *err = setup->refusal;
    if (!setup->may_trace || (plan.cupti_is_taken && !FAIL(err, CUPTI_IS_TAKEN)) ||
        !capture_attach(&options, err))
        return false;
    setup_note_capture(setup);
    *from = clock_steady();
    window.is_attached = true;
    if (capture_begin(err))
        return true;
    detach();
    return false;
}

static unsigned holdings(const struct setup *setup, struct window_plan plan)
{
    unsigned events =
        TRACE_HOLDS_KERNELS | TRACE_HOLDS_COPIES | TRACE_HOLDS_CALLS | TRACE_HOLDS_ALLOCATIONS;
    return (window.is_attached || !setup->has_driver || plan.is_empty ? events : 0) |
           (plan.is_late || plan.from ? 0 : TRACE_HOLDS_STARTUP);
}

static bool start_writer(const struct setup *setup, struct window_plan plan, int64_t from,
                         struct error *err)
{
    struct writer_plan writer = setup->plan;
    if (plan.to_mailbox) {
        writer.path = NULL;
        writer.origin.run = plan.run;
    }
    writer.origin.image = recording_new_id();
    writer.process.clock = clock_of_events();
    writer.process.start = clock_event_from_steady(setup->started);
    writer.process.holds = holdings(setup, plan);
    writer.from = plan.is_late ? from : plan.from;
    writer.misses_graphs = window.is_attached && capture_misses_graphs();
    journal_flush();
    return writer_start(&writer, err);
}

static void begin_sources_if_due(void)
{
    if (clock_steady() < window.from)
        return;
    window.from = INT64_MAX;
    window.has_sources = window.is_attached;
    if (window.has_sources)
        sources_begin();
}

bool window_open(const struct setup *setup, struct window_plan plan, struct error *err)
{
    int64_t from = clock_steady();
    window = (struct window){.is_flight = setup->plan.options.keep_bytes > 0, .from = plan.from};
    journal_set_state(JOURNAL_OPEN);
    bool is_refused = setup->has_driver && !plan.is_empty && !attach(setup, plan, &from, err);
    if (is_refused && !plan.to_mailbox) {
        setup_warn_untraced(setup, err->message);
        plan.from = 0;
    }
    window.is_open = !(is_refused && plan.to_mailbox) && start_writer(setup, plan, from, err);
    if (!window.is_open) {
        detach();
        journal_set_state(JOURNAL_WAITING);
        return false;
    }
    /* A buffer that a flush took back at once would pass for quickly filled, and the next grow. */
    window.next_flush = clock_steady() + FLUSH_PERIOD;
    begin_sources_if_due();
    return true;
}

bool window_is_open(void)
{
    return window.is_open;
}

void window_tick(void)
{
    int64_t now = clock_steady();
    begin_sources_if_due();
    if (!window.knows_runtime && lending_last_return()) {
        window.knows_runtime = true;
        setup_note_runtime();
    }
    if (now >= window.next_flush) {
        flush(false);
        window.next_flush = now + FLUSH_PERIOD;
    }
    callbacks_follow_sites();
}

void window_yield(void)
{
    if (!window.is_attached)
        return;
    window.yielded_at = clock_event_now();
    detach();
    journal_warn(
        "the program started a profiler of its own, and cudelta cannot share CUPTI: the trace "
        "lacks the GPU's work from there on. Turn that profiler off to record all of it");
    journal_flush();
    writer_drain();
}

static void note_yielded_time(void)
{
    if (window.yielded_at) {
        int64_t now = clock_event_now();
        journal_add_gap(window.yielded_at, now, GAP_OTHER_PROFILER);
        window.yielded_at = now;
    }
    journal_flush();
}

/* A profiler that reached CUPTI unseen now gets our buffers, so they never come back. */
static void flush_everything(void)
{
    int64_t before = clock_steady();
    flush(true);
    if (window.is_attached && lending_oldest_out() <= before - FLUSH_PERIOD) {
        window.yielded_at = clock_event_from_steady(lending_oldest_out());
        window.is_attached = false;
        journal_warn("another profiler took CUPTI's records, and the trace lacks the GPU's work "
                     "from there on. Turn that profiler off to record all of it");
    }
    note_yielded_time();
}

void window_save(void)
{
    flush_everything();
    writer_save();
}

bool window_has_delivered(int64_t time)
{
    if (window.delivered < time)
        flush(false);
    return window.delivered >= time;
}

bool window_dump(uint64_t run, int64_t from, int64_t until, struct error *err)
{
    if (window.delivered < until)
        journal_add_gap(clock_event_from_steady(window.delivered), clock_event_now(),
                        GAP_STILL_RUNNING);
    note_yielded_time();
    return writer_dump(run, from, until, err);
}

/* An ending process is spared all but the flush: CUDA may already be coming down. */
bool window_close(bool lives_on, struct error *err)
{
    end_sources();
    if (lives_on)
        detach();
    callbacks_mute();
    journal_set_state(JOURNAL_WAITING);
    flush_everything();
    bool ok = writer_stop(err);
    window.is_open = false;
    if (lives_on)
        writer_free();
    return ok;
}

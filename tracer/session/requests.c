#include "tracer/session/requests.h"

#include <unistd.h>

#include "common/mailbox.h"
#include "tracer/base/say.h"
#include "tracer/output/buffers.h"
#include "tracer/output/mailbox.h"
#include "tracer/session/window.h"

static struct {
    bool is_serving, is_on_demand;
    uint64_t run;
    int64_t from, until; /* steady times */
} request;

static void keep_mailbox(const struct setup *setup)
{
    static bool has_spoken;
    struct error err;
    bool is_open = mailbox_open(&err);
    if (has_spoken)
        return;
    has_spoken = true;
    if (!is_open)
        say("%s", err.message);
    else if (setup->may_trace)
        say("%s: run `cudelta capture %d`",
            setup->plan.options.on_demand ? "waiting to record" : "to get the latest stretch",
            (int)getpid());
    else if (setup->plan.options.on_demand)
        say(RECORDING_FAILED "%s", setup->refusal.message);
}

static void begin(const struct setup *setup, struct capture_request asked, bool cupti_is_taken)
{
    struct error err;
    struct window_plan plan = {
        .is_late = true, .cupti_is_taken = cupti_is_taken, .to_mailbox = true, .run = asked.run};
    request.is_on_demand = setup->plan.options.on_demand;
    bool ok = request.is_on_demand
                  ? window_open(setup, plan, &err)
                  : (window_is_open() &&
                     clock_steady() >= setup->started + setup->plan.options.delay_ns) ||
                        FAIL(&err, "its --delay has not passed yet");
    if (!ok) {
        mailbox_answer(&err);
        return;
    }
    int64_t now = clock_steady();
    if (request.is_on_demand && !asked.duration_ns)
        asked.duration_ns = MAILBOX_USUAL_DURATION;
    request.is_serving = true;
    request.run = asked.run;
    request.from = asked.duration_ns ? now : 0;
    request.until = now + asked.duration_ns;
}

void requests_finish(bool lives_on)
{
    if (!request.is_serving)
        return;
    struct error err;
    int64_t now = clock_steady();
    int64_t until = now < request.until ? now : request.until;
    bool ok;
    if (request.is_on_demand) {
        ok = window_close(lives_on, &err);
    } else {
        window_has_delivered(until);
        ok = window_dump(request.run, request.from, until, &err);
    }
    request.is_serving = false;
    mailbox_answer(ok ? NULL : &err);
}

static bool is_over(void)
{
    int64_t now = clock_steady();
    if (writer_has_given_up() || !mailbox_client_waits())
        return true;
    return now >= request.until && (request.is_on_demand || window_has_delivered(request.until) ||
                                    now >= request.until + DELIVERY_PATIENCE);
}

int64_t requests_tick(const struct setup *setup, bool cupti_is_taken)
{
    struct capture_request asked;
    if (!request.is_serving) {
        keep_mailbox(setup);
        if (mailbox_has_request(&asked))
            begin(setup, asked, cupti_is_taken);
    }
    if (request.is_serving && is_over())
        requests_finish(true);
    return request.is_serving && request.until > clock_steady() ? request.until : INT64_MAX;
}

#include "cli/capture/collect.h"

#include <unistd.h>

#include "cli/notice.h"
#include "common/linux.h"
#include "common/recording.h"
#include "common/trace/encoder.h"

enum { POLL_US = 20000 };

/* Beyond the duration. Loading CUPTI can take seconds on a small board. */
#define PATIENCE_NS INT64_C(60000000000)

/* `written` moves only between chunks, so those of several targets never mingle. */
static bool copy_out(struct target *target, FILE *out, struct error *err)
{
    char bytes[1 << 16];
    int64_t written = target->mailbox->written, at = target->mailbox->taken;
    if (at >= written)
        return true;
    while (at < written) {
        size_t wanted =
            written - at < (int64_t)sizeof bytes ? (size_t)(written - at) : sizeof bytes;
        ssize_t size = pread(target->descriptor, bytes, wanted, MAILBOX_DATA + at);
        if (size <= 0)
            return FAIL(err, "process %u sent less than it said", target->pid);
        if (fwrite(bytes, 1, (size_t)size, out) != (size_t)size)
            return FAIL_ERRNO(err, "cannot write the trace");
        at += size;
    }
    target->mailbox->taken = written;
    /* Failing this, the memory is freed when the capture ends. */
    (void)fallocate(target->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, MAILBOX_DATA,
                    written);
    return true;
}

/* Sets `failure` once the target has finished badly. */
static bool follow(struct target *target, bool is_late, FILE *out, struct error *failure,
                   struct error *err)
{
    bool is_alive = mailbox_is_held(target->descriptor, MAILBOX_TRACER);
    uint32_t state = target->mailbox->state;
    target->is_finished = state != MAILBOX_ASKED || !is_alive || is_late;
    if (target->is_finished && state != MAILBOX_DONE) {
        if (failure->message[0])
            notice("%s", failure->message);
        error_set(failure, "process %u: %.900s", target->pid,
                  state == MAILBOX_FAILED ? target->mailbox->failure.message
                  : is_alive              ? "it does not answer; it may be stopped, or CUPTI hung"
                                          : "it ended during the capture");
    }
    return copy_out(target, out, err);
}

bool collect_capture(struct targets *targets, int64_t duration_ns, FILE *out, struct error *err)
{
    uint64_t run = recording_new_id();
    for (size_t i = 0; i < targets->all.count; i++) {
        struct mailbox *mailbox = targets->all.items[i].mailbox;
        mailbox->run = run;
        mailbox->duration_ns = duration_ns;
        mailbox->state = MAILBOX_ASKED;
    }
    struct error failure = {""};
    int64_t deadline = trace_clocks_now().steady + duration_ns + PATIENCE_NS;
    for (size_t finished = 0; finished < targets->all.count;) {
        usleep(POLL_US);
        bool is_late = trace_clocks_now().steady > deadline;
        finished = 0;
        for (size_t i = 0; i < targets->all.count; i++) {
            struct target *target = &targets->all.items[i];
            if (!target->is_finished && !follow(target, is_late, out, &failure, err))
                return false;
            finished += target->is_finished;
        }
    }
    if (ftello(out) <= 0)
        return FAIL(err, "%s", failure.message);
    if (failure.message[0])
        notice("%s", failure.message);
    return true;
}

/*
 * How `cudelta capture` talks to a tracer. The tracer holds a nameless file in memory, which the
 * command opens as /proc/PID/fd/N. Linux allows that only to the process's own user and to root,
 * it works from outside a container, and nothing is left behind when the process dies.
 *
 * 1. The tracer makes a mailbox, and locks its byte MAILBOX_TRACER.
 * 2. The command locks MAILBOX_CLIENT, fills in the request, and sets MAILBOX_ASKED.
 * 3. The tracer appends chunks from MAILBOX_DATA on. The command copies them out and frees them.
 * 4. The tracer makes the next mailbox, and sets MAILBOX_DONE or MAILBOX_FAILED in this one.
 *
 * Each side learns from the other's lock that it has gone.
 */
#ifndef COMMON_MAILBOX_H
#define COMMON_MAILBOX_H

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>

#include "common/error.h"

#define MAILBOX_NAME "cudelta-capture"
#define MAILBOX_USUAL_DURATION INT64_C(5000000000)

enum { MAILBOX_VERSION = 1, MAILBOX_DATA = 64 << 10 };
enum mailbox_side { MAILBOX_TRACER, MAILBOX_CLIENT };
enum mailbox_state { MAILBOX_OPEN, MAILBOX_ASKED, MAILBOX_DONE, MAILBOX_FAILED };

/* At the start of the file, which both sides map. */
struct mailbox {
    uint32_t version;
    _Atomic uint32_t state;
    uint64_t run;        /* the ID that the trace is to have */
    int64_t duration_ns; /* 0 for the usual one, or for all that a flight recorder holds */
    _Atomic int64_t written, taken; /* bytes of whole chunks */
    struct error failure;
};

static inline struct flock mailbox_byte(enum mailbox_side side)
{
    return (struct flock){.l_type = F_WRLCK, .l_start = side, .l_len = 1};
}

static inline bool mailbox_lock(int descriptor, enum mailbox_side side)
{
    struct flock byte = mailbox_byte(side);
    return fcntl(descriptor, F_SETLK, &byte) == 0;
}

/* For the other side's lock. */
static inline bool mailbox_is_held(int descriptor, enum mailbox_side side)
{
    struct flock byte = mailbox_byte(side);
    return fcntl(descriptor, F_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
}

#endif

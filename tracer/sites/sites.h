/*
 * Call sites: the Python line, or the native function, that made a CUDA call. The calling thread
 * notes its own stack during the call, and the writer thread hands the notes to the encoder.
 * Nothing here can fail: a call whose stack cannot be read has no site.
 */
#ifndef TRACER_SITES_SITES_H
#define TRACER_SITES_SITES_H

#include "common/api_kind.h"
#include "common/trace/encoder.h"
#include "tracer/sites/interpreter.h"

/*
 * Call once; until then nothing is wanted. With `python` false, a Python process gets no sites.
 * With `anonymous`, they hold no folders. Returns a notice for the user, which lives for ever, or
 * NULL.
 */
const char *sites_start(bool python, bool anonymous);

/*
 * The kinds of call to note at present, as bits 1 << enum api_kind. Each kind has a small share of
 * the time; one that has spent it leaves the set in sites_note, and returns in a later sites_drain.
 * Callbacks cost time even when they do nothing, so keep them enabled only for these kinds.
 */
unsigned sites_wanted(void);

/* NULL unless its frames can be read, and are wanted. */
const struct interpreter *sites_interpreter(void);

/* The ID of a thread that has called CUDA, or 0. A later thread can take an earlier one's slot. */
enum { SITES_CALLER_SLOTS = 61 };
uint32_t sites_caller(size_t slot);

/* For any thread, on entering a call. It returns at once for a kind that is not wanted. */
void sites_note(enum api_kind kind, uint32_t correlation);

/* For the writer thread alone, about ten times a second and before the last chunk. */
void sites_drain(struct trace_encoder *encoder);

#endif

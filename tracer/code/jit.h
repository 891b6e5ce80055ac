/*
 * Tells which code the driver compiled from PTX. A cubin has no flag for that, and CUPTI's record
 * of a compilation names no module. So code counts as compiled where it has the driver's own
 * release, and was loaded either straight after a compilation, or after any and from an older
 * architecture's PTX: without lazy loading, all compilations come first.
 */
#ifndef TRACER_CODE_JIT_H
#define TRACER_CODE_JIT_H

#include "common/array.h"
#include "common/trace/kernel_records.h"

/* All zeroes is empty. */
struct jit_log {
    ARRAY(int64_t) ends;
    int driver_release;
};

void jit_note(struct jit_log *log, int64_t end);
bool jit_made(const struct jit_log *log, const struct code_facts *code, int64_t loaded_at);

#endif

#include "tracer/code/jit.h"

#include "tracer/base/clock.h"

/* On an H100 the module followed within half a millisecond. */
#define STRAIGHT_AFTER (5 * MILLISECOND)

enum { MAX_COMPILATIONS = 1 << 14 };

/* A compilation that finds no room leaves its code's origin unknown. */
void jit_note(struct jit_log *log, int64_t end)
{
    struct error ignored;
    if (end > 0 && log->ends.count < MAX_COMPILATIONS)
        (void)ARRAY_PUSH(&log->ends, &ignored, end);
}

bool jit_made(const struct jit_log *log, const struct code_facts *code, int64_t loaded_at)
{
    if (code->toolkit != (uint32_t)log->driver_release)
        return false;
    for (size_t i = 0; i < log->ends.count; i++) {
        int64_t after = loaded_at - log->ends.items[i];
        if (after >= 0 && (after < STRAIGHT_AFTER || (code->ptx_sm && code->ptx_sm < code->sm)))
            return true;
    }
    return false;
}

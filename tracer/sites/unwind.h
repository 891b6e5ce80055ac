/* Finds the native functions on a stack, from its registers and its bytes. It cannot fault. */
#ifndef TRACER_SITES_UNWIND_H
#define TRACER_SITES_UNWIND_H

#include <ucontext.h>

#include "tracer/sites/stack.h"
#include "tracer/sites/unwind_rule.h"

struct thread_image {
    uintptr_t pc, sp;
    uintptr_t fp, link; /* 0 where unknown; only aarch64 has a link register */
    const char *bytes;  /* of the stack from `sp` up, or a copy */
    size_t size;
};

/* The rules that it has found, for one thread at a time. All zeroes is empty. */
struct unwinder {
    unsigned long long unloads;
    struct {
        uintptr_t address;
        struct unwind_rule rule;
    } known[8192];
};

/* Call it now and then: it forgets the rules once a library has been unloaded. */
void unwinder_refresh(struct unwinder *unwinder);

/* Takes the registers. Safe in a signal handler. */
struct thread_image thread_image_of(const ucontext_t *context);

/* Gives where each function begins, innermost first, up to but without the function `stop`. */
size_t unwind(struct unwinder *unwinder, const struct thread_image *image, uintptr_t stop,
              uintptr_t functions[STACK_MAX_NATIVE]);

#endif

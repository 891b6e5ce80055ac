/* Reads a library's call frame information (.eh_frame): how to find the caller at one address. */
#ifndef TRACER_SITES_UNWIND_RULE_H
#define TRACER_SITES_UNWIND_RULE_H

#include <stdint.h>

enum unwind_base {
    UNWIND_NO_TABLE,
    UNWIND_FROM_SP,
    UNWIND_FROM_FP,
    UNWIND_REALIGNED, /* that sum, from fp, is where the frame's address is saved */
    UNWIND_STOP,      /* the outermost frame, or one that takes another DWARF expression to leave */
};

/* The frame's address, which is the caller's stack pointer, is `base` plus `offset`. */
struct unwind_rule {
    uintptr_t function; /* where it begins; the address itself where there is no table */
    enum unwind_base base;
    int32_t offset;
    /* Where these are saved, from the frame's address; 0 while they are in their registers. */
    int32_t return_address, frame_pointer;
};

/* It reads with peek, so the library may be unloaded meanwhile. */
struct unwind_rule unwind_rule_find(uintptr_t address);

#endif

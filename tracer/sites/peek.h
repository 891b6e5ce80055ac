/*
 * Reads memory that may go away at any moment: another thread's frames, a child process's, or a
 * thread's own while Python shuts down. It reads through the kernel, which reports a bad address in
 * place of faulting.
 */
#ifndef TRACER_SITES_PEEK_H
#define TRACER_SITES_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

enum {
    PEEK_BLOCK_SIZE = 256, /* aligned, so that a block is readable as a whole or not at all */
    PEEK_MAX_BLOCKS = 511,
    PEEK_SLOTS = 2048,
};

/* All zeroes is empty. */
struct peek_cache {
    uint32_t round;
    size_t count;
    struct iovec sources[PEEK_MAX_BLOCKS];
    uint32_t last_used[PEEK_MAX_BLOCKS];
    uint16_t slots[PEEK_SLOTS]; /* by a hash of the address: an index plus one, or 0 */
    char blocks[PEEK_MAX_BLOCKS][PEEK_BLOCK_SIZE];
};

/* All zeroes reads this process, with a system call each time. */
struct memory {
    pid_t child;
    bool is_direct;           /* for memory that is sure to stay */
    struct peek_cache *cache; /* or NULL */
};

/* Call it first. False where the system refuses such reads, and only direct ones work. */
bool peek_start(void);

/* With a cache, peeks may see memory as it was at the last refresh. */
void peek_refresh(const struct memory *memory);
bool peek(const struct memory *memory, void *copy, const char *address, size_t size);
/* The pointer at that offset. NULL where the object is NULL or unreadable. */
const char *peek_pointer(const struct memory *memory, const char *object, size_t offset);

/* Copies from this process up to the first bad address, and gives the count. Safe in a handler. */
size_t peek_prefix(void *copy, const char *address, size_t size);

#endif

/*
 * A system call for each read would make a stack cost a hundred times more. But a thread's next
 * stack lies in much the same blocks of memory as its last few, so one call copies those afresh.
 */
#include "tracer/sites/peek.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROUNDS_KEPT = 16 }; /* for which an unused block is still copied */

static _Atomic pid_t process;
static atomic_bool uses_proc; /* older container runtimes forbid the system calls */

static size_t gather_from_proc(pid_t child, char *copy, const struct iovec *sources, size_t count)
{
    char path[32] = "/proc/self/mem";
    if (child)
        snprintf(path, sizeof path, "/proc/%d/mem", (int)child);
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    size_t done = 0;
    for (const struct iovec *source = sources; source < sources + count; source++) {
        long part = syscall(SYS_pread64, file, copy + done, source->iov_len, source->iov_base);
        done += part > 0 ? (size_t)part : 0;
        if (part != (long)source->iov_len)
            break;
    }
    syscall(SYS_close, file);
    return done;
}

/*
 * Returns the count of bytes before the first bad address. For many pieces the process writes to
 * itself, because the kernel is much quicker with local pieces than with remote ones. Sanitizers
 * would object to the bytes around an object, so this passes by their wrappers.
 */
static size_t gather(pid_t child, void *copy, size_t size, const struct iovec *sources,
                     size_t count)
{
    if (uses_proc)
        return gather_from_proc(child, copy, sources, count);
    struct iovec to = {copy, size};
    long pid = child ? child : process;
    long done = child || count == 1
                    ? syscall(SYS_process_vm_readv, pid, &to, 1L, sources, count, 0L)
                    : syscall(SYS_process_vm_writev, pid, sources, count, &to, 1L, 0L);
    return done > 0 ? (size_t)done : 0;
}

static size_t copy_safely(pid_t child, void *copy, const char *address, size_t size)
{
    return gather(child, copy, size, &(struct iovec){(void *)address, size}, 1);
}

size_t peek_prefix(void *copy, const char *address, size_t size)
{
    return copy_safely(0, copy, address, size);
}

bool peek_start(void)
{
    char copy;
    process = getpid();
    if (peek_prefix(&copy, "", 1) == 0)
        uses_proc = true;
    return peek_prefix(&copy, "", 1) == 1;
}

/* The block's slot, or the empty one that it would take. */
static uint16_t *slot_of(struct peek_cache *cache, const char *block)
{
    size_t slot = ((uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> 40) % PEEK_SLOTS;
    while (cache->slots[slot] && cache->sources[cache->slots[slot] - 1].iov_base != block)
        slot = (slot + 1) % PEEK_SLOTS;
    return &cache->slots[slot];
}

void peek_refresh(const struct memory *memory)
{
    struct peek_cache *cache = memory->cache;
    if (!cache)
        return;
    uint32_t rounds_kept = cache->count == PEEK_MAX_BLOCKS ? 1 : ROUNDS_KEPT;
    size_t kept = 0;
    cache->round++;
    for (size_t i = 0; i < cache->count; i++) {
        if (cache->round - cache->last_used[i] <= rounds_kept) {
            cache->sources[kept] = cache->sources[i];
            cache->last_used[kept++] = cache->last_used[i];
        }
    }
    size_t size = kept * PEEK_BLOCK_SIZE;
    size = kept ? gather(memory->child, cache->blocks, size, cache->sources, kept) : 0;
    cache->count = size / PEEK_BLOCK_SIZE;
    memset(cache->slots, 0, sizeof cache->slots);
    for (size_t i = 0; i < cache->count; i++)
        *slot_of(cache, cache->sources[i].iov_base) = (uint16_t)(i + 1);
}

/* NULL where it is unreadable, or the cache is full. */
static const char *cached_block(const struct memory *memory, const char *block)
{
    struct peek_cache *cache = memory->cache;
    uint16_t *slot = slot_of(cache, block);
    if (!*slot) {
        if (cache->count == PEEK_MAX_BLOCKS ||
            copy_safely(memory->child, cache->blocks[cache->count], block, PEEK_BLOCK_SIZE) !=
                PEEK_BLOCK_SIZE)
            return NULL;
        cache->sources[cache->count++] = (struct iovec){(void *)block, PEEK_BLOCK_SIZE};
        *slot = (uint16_t)cache->count;
    }
    cache->last_used[*slot - 1] = cache->round;
    return cache->blocks[*slot - 1];
}

bool peek(const struct memory *memory, void *copy, const char *address, size_t size)
{
    /* A torn pointer can be anything, and offsets are added to it. */
    if (!address || (uintptr_t)address >> 56)
        return false;
    if (memory->is_direct) {
        memcpy(copy, address, size);
        return true;
    }
    for (size_t done = 0; done < size;) {
        size_t within = (uintptr_t)(address + done) % PEEK_BLOCK_SIZE;
        size_t left = PEEK_BLOCK_SIZE - within;
        size_t part = size - done < left ? size - done : left;
        const char *block = memory->cache ? cached_block(memory, address + done - within) : NULL;
        if (!block)
            return copy_safely(memory->child, copy, address, size) == size;
        memcpy((char *)copy + done, block + within, part);
        done += part;
    }
    return true;
}

const char *peek_pointer(const struct memory *memory, const char *object, size_t offset)
{
    const char *pointer;
    bool is_plausible = object && !((uintptr_t)object >> 56);
    return is_plausible && peek(memory, &pointer, object + offset, sizeof pointer) ? pointer : NULL;
}

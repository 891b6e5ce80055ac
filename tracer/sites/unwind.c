#include "tracer/sites/unwind.h"

#include <string.h>

#include "common/array.h"
#include "tracer/sites/objects.h"
#include "tracer/sites/peek.h"

/* Above these bits, a return address on aarch64 can hold a signature. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

void unwinder_refresh(struct unwinder *unwinder)
{
    unsigned long long unloads = objects_unloads();
    if (unloads != unwinder->unloads)
        memset(unwinder->known, 0, sizeof unwinder->known);
    unwinder->unloads = unloads;
}

struct thread_image thread_image_of(const ucontext_t *context)
{
    const mcontext_t *saved = &context->uc_mcontext;
#ifdef __aarch64__
    return (struct thread_image){saved->pc, saved->sp, saved->regs[29], saved->regs[30], NULL, 0};
#else
    const greg_t *registers = saved->gregs;
    return (struct thread_image){
        registers[REG_RIP], registers[REG_RSP], registers[REG_RBP], 0, NULL, 0};
#endif
}

static const struct unwind_rule *rule_at(struct unwinder *unwinder, uintptr_t address)
{
    size_t slot = (address * UINT64_C(0x9e3779b97f4a7c15) >> 40) % COUNT_OF(unwinder->known);
    /* With two places for each, two addresses of one stack do not keep evicting each other. */
    if (unwinder->known[slot ^ 1].address == address)
        return &unwinder->known[slot ^ 1].rule;
    if (unwinder->known[slot].address != address) {
        if (unwinder->known[slot].address)
            unwinder->known[slot ^ 1] = unwinder->known[slot];
        unwinder->known[slot].address = address;
        unwinder->known[slot].rule = unwind_rule_find(address);
    }
    return &unwinder->known[slot].rule;
}

/* 0 outside the image. A sanitizer would object to the gaps between a live stack's variables. */
__attribute__((no_sanitize_address)) static uintptr_t word_at(const struct thread_image *image,
                                                              uintptr_t address)
{
    size_t offset = address - image->sp;
    if (offset >= image->size || image->size - offset < sizeof address || offset % sizeof address)
        return 0;
    return *(const uintptr_t *)(const void *)(image->bytes + offset);
}

#ifdef __x86_64__
static const char *displaced(const char *next, const uint8_t *displacement)
{
    int32_t distance;
    memcpy(&distance, displacement, sizeof distance);
    return next + distance;
}

/* Whether the instruction before the address calls the function, itself or through the PLT. */
static bool follows_call(uintptr_t address, uintptr_t function)
{
    const struct memory memory = {0};
    const char *next = (const char *)address; /* NOLINT(performance-no-int-to-ptr) */
    uint8_t call[6], stub[12];
    if (!peek(&memory, call, next - sizeof call, sizeof call))
        return false;
    const char *target = displaced(next, call + 2);
    if (call[0] == 0xff && call[1] == 0x15)
        return (uintptr_t)peek_pointer(&memory, target, 0) == function;
    if (call[1] != 0xe8 || !peek(&memory, stub, target, sizeof stub))
        return false;
    const uint8_t *jump = memmem(stub, sizeof stub - 4, "\xff\x25", 2);
    return (uintptr_t)target == function ||
           (jump && (uintptr_t)peek_pointer(
                        &memory, displaced(target + (jump - stub) + 6, jump + 2), 0) == function);
}

/* The kernel does not show a blocked thread's fp. It points just below the return address. */
static uintptr_t search_fp(const struct thread_image *image, uintptr_t sp, uintptr_t function)
{
    enum { ALIGNMENT = 16, REACH = 1024, LOWEST_CODE = 1 << 16 };
    for (uintptr_t fp = (sp + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; fp < sp + REACH;
         fp += ALIGNMENT) {
        uintptr_t address = word_at(image, fp + sizeof fp);
        if (address > LOWEST_CODE && address <= ADDRESS_MASK && follows_call(address, function))
            return fp;
    }
    return 0;
}
#endif

/* 0 where there is no telling. */
static uintptr_t frame_address(const struct thread_image *image, const struct unwind_rule *rule,
                               const struct thread_image *at)
{
    uintptr_t base = rule->base == UNWIND_FROM_SP ? at->sp : at->fp;
    if (!base || rule->base == UNWIND_NO_TABLE || rule->base == UNWIND_STOP)
        return 0;
    base += rule->offset;
    return rule->base == UNWIND_REALIGNED ? word_at(image, base) : base;
}

/* Moves the registers to the caller's. Its `pc` is 0 where there is no telling. */
static void leave(const struct thread_image *image, const struct unwind_rule *rule,
                  struct thread_image *at)
{
#ifdef __x86_64__
    if (!at->fp && rule->base == UNWIND_FROM_FP)
        at->fp = search_fp(image, at->sp, rule->function);
#endif
    uintptr_t frame = frame_address(image, rule, at);
    uintptr_t link = at->link;
    at->pc = at->link = 0;
    if (frame) {
        at->pc = rule->return_address ? word_at(image, frame + rule->return_address) : link;
        if (rule->base == UNWIND_REALIGNED)
            at->fp = word_at(image, at->fp);
        else if (rule->frame_pointer)
            at->fp = word_at(image, frame + rule->frame_pointer);
        at->sp = frame;
    }
#ifdef __aarch64__
    /* Older compilers give C no tables here, but all code keeps a chain of frame pointers. */
    if (!frame && rule->base != UNWIND_STOP) {
        at->pc = word_at(image, at->fp + sizeof at->fp);
        at->fp = word_at(image, at->fp);
        at->sp = 0;
    }
#endif
    at->pc &= ADDRESS_MASK;
}

size_t unwind(struct unwinder *unwinder, const struct thread_image *image, uintptr_t stop,
              uintptr_t functions[STACK_MAX_NATIVE])
{
    size_t count = 0;
    for (struct thread_image at = *image; at.pc > 1 && count < STACK_MAX_NATIVE;) {
        /* A call that ends its function returns to the start of the next. */
        const struct unwind_rule *rule = rule_at(unwinder, at.pc - (count > 0));
        if (rule->function == stop)
            break;
        functions[count++] = rule->function;
        leave(image, rule, &at);
    }
    return count;
}

#include "tracer/sites/unwind.h"

#include <string.h>

#include "common/array.h"
#include "tracer/sites/objects.h"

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

/* Moves the registers to the caller's. Its `pc` is 0 where there is no telling. */
static void leave(const struct thread_image *image, const struct unwind_rule *rule,
                  struct thread_image *at)
{
    uintptr_t base = rule->base == UNWIND_FROM_SP   ? at->sp
                     : rule->base == UNWIND_FROM_FP ? at->fp
                                                    : 0;
    uintptr_t frame = base + rule->offset;
    uintptr_t link = at->link;
    at->pc = at->link = 0;
    if (base) {
        at->pc = rule->return_address ? word_at(image, frame + rule->return_address) : link;
        at->fp = rule->frame_pointer ? word_at(image, frame + rule->frame_pointer) : at->fp;
        at->sp = frame;
    }
#ifdef __aarch64__
    /* Older compilers give C no tables here, but all code keeps a chain of frame pointers. */
    if (!base && rule->base != UNWIND_STOP) {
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

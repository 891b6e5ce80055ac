#include "analyzer/rules/changes/changes.h"
#include "analyzer/rules/rules.h"
#include "common/text.h"

struct mode {
    enum memory_kind memory;
    const char *call; /* part of the name of a call that gives it away */
    const char *effect;
};

static const struct mode modes[] = {
    {MEMORY_MANAGED, "Managed", "Kernels stall on its page faults, in place of a copy beforehand."},
    {MEMORY_MAPPED, "HostGetDevicePointer",
     "Kernels read it in place, more slowly, in place of a copy beforehand."},
    {MEMORY_PINNED, NULL, "Copies from other host memory go through a staging buffer."},
};

static bool uses(const struct digest *digest, const struct mode *mode)
{
    const struct tables *tables = &digest->tables;
    /* A framework may pin a little for its own use, so only steady copies show pinning. */
    if (mode->call && (digest->info.allocated & 1U << mode->memory))
        return true;
    for (size_t i = 0; mode->call && i < tables->apis.count; i++)
        if (text_contains(tables->apis.rows[i].name, mode->call))
            return true;
    for (size_t i = 0; i < tables->item_count; i++) {
        const struct item *item = &tables->items[i];
        if (item->kind == WORK_MIGRATION ? mode->memory == MEMORY_MANAGED
                                         : item->is_steady && item->host_memory == mode->memory)
            return true;
    }
    return false;
}

bool uses_managed_memory(const struct digest *digest)
{
    return uses(digest, &modes[0]);
}

static bool would_show(const struct digest *digest, const struct mode *mode)
{
    if (mode->call)
        return (digest->info.holds & HOLDS_STARTUP) &&
               (digest->info.holds & (HOLDS_CALLS | HOLDS_ALLOCATIONS));
    for (size_t i = 0; i < digest->tables.item_count; i++)
        if (digest->tables.items[i].host_memory != MEMORY_UNKNOWN)
            return true;
    return false;
}

static bool is_transfer(const struct comparison *comparison, const struct pair *pair)
{
    (void)comparison;
    return !kind_computes(pair->kind) && pair->kind != WORK_MEMSET;
}

static bool is_transfer_or_same_kernel(const struct comparison *comparison, const struct pair *pair)
{
    return is_transfer(comparison, pair) || (pair->changed && pair->match <= MATCH_RENAMED);
}

void find_memory_mode_change(const struct change_context *change_context)
{
    const struct comparison *comparison = change_context->comparison;
    for (const struct mode *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        int user = uses(comparison->sides[SIDE_B].first, mode) ? SIDE_B : SIDE_A;
        const struct digest *other = comparison->sides[!user].first;
        if (!uses(comparison->sides[user].first, mode) || uses(other, mode) ||
            !would_show(other, mode))
            continue;
        if (!mode->call && change_of(comparison, rule_pageable_copy.name, NULL))
            continue;
        struct change change = {.rule = "memory-mode-change",
                                .subject = memory_kind_name(mode->memory)};
        if (!hearing_claim(change_context, mode->call ? is_transfer_or_same_kernel : is_transfer,
                           &change))
            continue;
        change.evidence = say(change_context->prose, "%s uses %s memory, and %s does not. %s",
                              side_letter(user), change.subject, side_letter(!user), mode->effect);
        change.fix = say(change_context->prose, "Allocate those buffers as %s does%s.",
                         side_letter(!change.worse_side),
                         mode->memory == MEMORY_MANAGED && user == change.worse_side &&
                                 !info_is_jetson(&other->info)
                             ? ", or prefetch them (cudaMemPrefetchAsync)"
                             : "");
        hearing_add(change_context, change);
    }
}

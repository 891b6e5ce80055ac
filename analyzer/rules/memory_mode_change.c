/* One side uses managed, mapped or pinned memory, and the other does not. */
#include "analyzer/rules/changes.h"
#include "common/text.h"

struct mode {
    enum memory_kind memory;
    const char *call; /* part of the name of a call that only this mode needs */
};

static const struct mode modes[] = {
    {MEMORY_MANAGED, "Managed"},
    {MEMORY_MAPPED, "HostGetDevicePointer"},
    {MEMORY_PINNED, NULL},
};

static bool uses(const struct digest *digest, const struct mode *mode)
{
    const struct tables *tables = &digest->tables;
    if (mode->call && (digest->info.allocated & 1U << mode->memory))
        return true;
    for (size_t i = 0; mode->call && i < tables->apis.count; i++)
        if (text_contains(tables->apis.rows[i].name, mode->call))
            return true;
    /* A framework may pin a little for its own use, so only steady copies show pinning. */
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

/* Whether the source could have recorded the mode, so that its absence means something. */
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
    /* Page faults come in bursts, which a few steps cannot tell from noise. */
    bool changed =
        pair->changed || fabs(pair_delta_ns(pair)) > fmin(pair->of[SIDE_A].ns, pair->of[SIDE_B].ns);
    return is_transfer(comparison, pair) || (changed && pair->match <= MATCH_RENAMED);
}

static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    for (const struct mode *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        int user = uses(comparison->sides[SIDE_B].typical, mode) ? SIDE_B : SIDE_A;
        const struct digest *other = comparison->sides[!user].typical;
        if (!uses(comparison->sides[user].typical, mode) || uses(other, mode) ||
            !would_show(other, mode))
            continue;
        if (!mode->call && change_of(context->findings, &rule_pageable_copy, NULL))
            continue;
        struct change change = {
            .finding = {.subject = memory_kind_name(mode->memory),
                        .values = {TEXT_VALUE("used_by", user == SIDE_A ? "a" : "b")}}};
        if (diff_rule_claim(context, mode->call ? is_transfer_or_same_kernel : is_transfer,
                            &change))
            diff_rule_add(context, change);
    }
}

const struct rule rule_memory_mode_change = {
    .name = "memory-mode-change", .cost = RECOVERABLE_NONE, .compare = compare};

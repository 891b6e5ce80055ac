#include "analyzer/rules/rules.h"

enum { LEAST_COPIES = 8, SMALL_COPY_NS = 5000 };

/* A summary shows small copies by their mean time, and cannot show the gaps around them. */
static struct copy_tally tally_summary(const struct digest *digest)
{
    struct copy_tally tally = {0};
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        bool crosses_the_bus =
            item->direction == COPY_HOST_TO_DEVICE || item->direction == COPY_DEVICE_TO_HOST;
        if (item->kind != WORK_COPY || !crosses_the_bus || !item->is_steady ||
            item->timing.mean > SMALL_COPY_NS)
            continue;
        tally.calls += item->step_calls;
        tally.ns += item->step_ns;
        tally.bytes += known_or_nan(item->bytes) * item->step_calls / (double)item->timing.count;
    }
    return tally;
}

static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    bool is_summary = digest->source == SOURCE_SUMMARY && (digest->info.holds & HOLDS_COPIES);
    if (digest->source != SOURCE_TIMELINE && !is_summary)
        return;
    struct copy_tally copies =
        is_summary ? tally_summary(digest) : digest->copies[RECOVERABLE_SMALL_COPIES];
    struct finding finding = inquiry_charged(rule_context, 0);
    if (is_summary)
        finding.cost_ns = copies.ns;
    finding.fires =
        copies.calls >= LEAST_COPIES && finding.cost_ns >= 0.05 * digest_step_ns(digest);
    const char *size = copies.bytes > 0 ? say(rule_context->prose, ", of %s on average",
                                              figure_bytes(copies.bytes / copies.calls).text)
                                        : "";
    finding.evidence = say(rule_context->prose, "%s small cop%s %s between host and GPU%s.",
                           figure_count(copies.calls).text, copies.calls == 1 ? "y" : "ies",
                           digest_per_unit(digest), size);
    finding.fix = "Gather them into one buffer and copy it once, or create the values on the GPU.";
    inquiry_add(rule_context, finding);
}

const struct rule rule_small_copies = {"small-copies", RECOVERABLE_SMALL_COPIES, assess};

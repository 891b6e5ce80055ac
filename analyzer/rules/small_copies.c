/* Many small copies between host and GPU, each of which pays the latency of a call. */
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

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    bool is_summary = digest->source == SOURCE_SUMMARY && (digest->info.holds & HOLDS_COPIES);
    if (digest->source != SOURCE_TIMELINE && !is_summary)
        return;
    struct copy_tally copies =
        is_summary ? tally_summary(digest) : digest->copies[RECOVERABLE_SMALL_COPIES];
    double cost = is_summary ? copies.ns : rule_cost_ns(context);
    rule_add(
        context,
        (struct finding){
            .fires = copies.calls >= LEAST_COPIES && cost >= 0.05 * digest_step_ns(digest),
            .cost_ns = cost,
            .values = {NUMBER_VALUE("copies", copies.calls), NUMBER_VALUE("bytes", copies.bytes)},
            .places = digest->places[RECOVERABLE_SMALL_COPIES],
        });
}

const struct rule rule_small_copies = {
    .name = "small-copies", .cost = RECOVERABLE_SMALL_COPIES, .assess = assess};

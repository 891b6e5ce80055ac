#include "analyzer/rules/rules.h"

static const char *fix_for(const struct digest *digest, const struct copy_tally *copies)
{
    if (info_is_jetson(&digest->info))
        return "CPU and GPU share memory on a Jetson, so the copy can go altogether: use mapped "
               "(cudaHostAllocMapped) or managed memory, or at least a pinned buffer.";
    if (info_lacks_python(&digest->info))
        return "Allocate the host buffer with cudaMallocHost, once, and copy with cudaMemcpyAsync.";
    if (2 * copies->upload_ns >= copies->ns)
        return "Keep the source in pinned memory (pin_memory(), cudaMallocHost) and copy it "
               "asynchronously (non_blocking=True).";
    return "Copy into a pinned buffer that you reuse (pin_memory=True, cudaMallocHost).";
}

static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    if (digest->source != SOURCE_TIMELINE)
        return;
    struct prose *prose = rule_context->prose;
    struct copy_tally copies = digest->copies[RECOVERABLE_PAGEABLE];
    struct finding finding = inquiry_charged(rule_context, 0.03);
    const char *volume = copies.bytes > 0 && copies.ns > 0
                             ? say(prose, ": %s at %s/s", figure_bytes(copies.bytes).text,
                                   figure_bytes(copies.bytes / copies.ns * 1e9).text)
                             : "";
    finding.evidence =
        say(prose, "%s cop%s %s from or to pageable memory%s.", figure_count(copies.calls).text,
            copies.calls == 1 ? "y" : "ies", digest_per_unit(digest), volume);
    finding.fix = fix_for(digest, &copies);
    inquiry_add(rule_context, finding);
}

const struct rule rule_pageable_copy = {"pageable-copy", RECOVERABLE_PAGEABLE, assess};

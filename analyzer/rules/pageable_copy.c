/* Steady copies from or to pageable memory, which go through a staging buffer and block. */
#include "analyzer/rules/rules.h"

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    if (digest->source != SOURCE_TIMELINE)
        return;
    const struct copy_tally *copies = &digest->copies[RECOVERABLE_PAGEABLE];
    struct finding finding = {.values = {NUMBER_VALUE("copies", copies->calls),
                                         NUMBER_VALUE("bytes", copies->bytes),
                                         NUMBER_VALUE("copy_ns", copies->ns),
                                         NUMBER_VALUE("upload_ns", copies->upload_ns)}};
    rule_add_by_cost(context, finding, 0.03);
}

const struct rule rule_pageable_copy = {
    .name = "pageable-copy", .cost = RECOVERABLE_PAGEABLE, .assess = assess};

/* Kernels' code, operands and counters in words. */
#ifndef CLI_VIEW_EVIDENCE_EVIDENCE_H
#define CLI_VIEW_EVIDENCE_EVIDENCE_H

#include "analyzer/kernels/contrast.h"
#include "cli/view/build.h"

/* phrases.c. "(8, 1, 2160)" */
const char *phrase_numbers(struct prose *prose, const int64_t *numbers, size_t count);
/* "bound by memory (92% of its peak)"; "" without counters. */
const char *phrase_bound(struct prose *prose, const struct usage *usage);
/* A sentence each for the item's code, operands and counters, where they are known. */
void describe_evidence(struct prose *prose, const struct item *item, sentences *list);

/* why.c. What differs in code and operands, and what in the counters; "" where nothing is known. */
const char *phrase_cause(struct prose *prose, const struct contrast *contrast,
                         const struct pair *pair);
const char *phrase_counters(struct prose *prose, const struct contrast *contrast,
                            const struct pair *pair);

/* roofline.c. Rates are for a nanosecond, and the peaks are the device's. */
struct roofline {
    bool is_known, is_of_l2;
    double intensity; /* warp instructions a byte */
    double rate, peak_rate, peak_bandwidth;
};

struct roofline roofline_of(const struct usage *usage);

/* next.c. What the item's own evidence suggests, or NULL. */
const char *advice_from_evidence(struct prose *prose, const struct item *item);
/* Says how to get the counters of a pair that has none, and may set the view's command. */
const char *advice_for_counters(struct view *view, const struct pair *pair);

#endif

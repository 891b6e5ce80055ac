/*
 * An anchor that only training has leaves validation out of the steps, or inside one of them. A
 * wider anchor marks the same steps, and those of the other phase too.
 */
#ifndef ANALYZER_STEPS_WIDER_ANCHORS_H
#define ANALYZER_STEPS_WIDER_ANCHORS_H

#include "analyzer/steps/anchors.h"

/* Where the narrow anchor occurs, and what a stretch of its median length launches. */
struct census {
    position_list at;
    size_t from, to;
    uint32_t *of_item, *of_work;
};

/* `census` starts as all zeroes. Free it even after a failure. */
MUST_CHECK bool census_take(struct census *census, const struct anchor *anchor,
                            const struct beats *beats, struct error *err);
void census_free(struct census *census);

/* Keeps those that come once in a typical step of `narrow`, and more often than it in the run. */
void anchors_keep_wider(anchor_list *anchors, const struct anchor *narrow,
                        const struct census *census, const struct beats *beats);
/* Whether `wide` keeps the narrow steps, and adds steps that do part of their work, or more. */
MUST_CHECK bool anchor_adds_a_phase(bool *adds, const struct anchor *wide,
                                    const struct census *census, const struct beats *beats,
                                    struct error *err);

#endif

/*
 * An anchor that only training has leaves validation out of the steps, or inside one of them. A
 * wider anchor marks the same steps, and those of the other phase too.
 */
#ifndef ANALYZER_STEPS_WIDER_ANCHORS_H
#define ANALYZER_STEPS_WIDER_ANCHORS_H

#include "analyzer/steps/anchors.h"

/* Keeps those that come once in a typical step of `narrow`, and more often than it in the run. */
MUST_CHECK bool anchors_keep_wider(anchor_list *anchors, const struct anchor *narrow,
                                   const struct beats *beats, struct error *err);
/* Whether `wide` keeps the steps of `narrow`, and adds steps that do part of their work, or more.
 */
MUST_CHECK bool anchor_adds_a_phase(bool *adds, const struct anchor *wide,
                                    const struct anchor *narrow, const struct beats *beats,
                                    struct error *err);

#endif

/* The stages of steps_find, in order. */
#ifndef ANALYZER_STEPS_STAGES_H
#define ANALYZER_STEPS_STAGES_H

#include "analyzer/steps/steps.h"

enum {
    OTHER_KIND = MOST_STEP_KINDS - 1, /* all steps for which there are no more kinds */
};

/*
 * One of these two gives each step its ops. `work_count` is the number of steps that the work
 * itself shows, or 0; ranges that nobody named are trusted only where they bear it out.
 */
MUST_CHECK bool steps_cut_at_markers(struct steps *steps, const struct lane *lane,
                                     const char *marker, size_t work_count, struct error *err);
MUST_CHECK bool steps_cut_at_anchor(struct steps *steps, const struct beats *beats,
                                    const struct anchor *anchor, struct error *err);

MUST_CHECK bool steps_sort_into_kinds(struct steps *steps, const struct lane *lane,
                                      struct error *err);
/* The last part of that, once `kind_count` kinds are in use. */
MUST_CHECK bool steps_split_variants(struct steps *steps, const struct lane *lane,
                                     size_t kind_count, struct error *err);
MUST_CHECK bool steps_find_steady_state(struct steps *steps, const struct lane *lane,
                                        struct error *err);

#endif

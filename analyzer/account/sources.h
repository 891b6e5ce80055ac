/* From each sort of source to an analysis's steps and profiles. Its tables must be filled. */
#ifndef ANALYZER_ACCOUNT_SOURCES_H
#define ANALYZER_ACCOUNT_SOURCES_H

#include "analyzer/account/blame.h"
#include "analyzer/digest/digest.h"

MUST_CHECK bool account_timeline(struct digest *digest, const struct selection *selection,
                                 const struct plan_options *options, struct error *err);
/* For every other source, one with no timings included. */
MUST_CHECK bool account_summary(struct digest *digest, const struct plan_options *options,
                                struct error *err);

/* After either: gives each item its means for a step, and copies what is kept of the run. */
MUST_CHECK bool account_finish(struct digest *digest, const struct run *run, struct error *err);

/* Parts of account_timeline, once the analysis has its steps. */
MUST_CHECK bool describe_step_times(struct digest *digest, const struct lane *lane,
                                    struct error *err);
MUST_CHECK bool describe_steady_work(struct digest *digest, const struct lane *lane,
                                     struct error *err);
/* `ops` are those of the step with that index, in launch order, and `idle` is its idle time. */
MUST_CHECK bool account_typical_step(struct digest *digest, const struct run *run, size_t index,
                                     const uint32_t *ops, size_t op_count, const idle_spans *idle,
                                     struct error *err);
enum pace pace_of(const struct digest *digest, const struct lane *lane);

#endif

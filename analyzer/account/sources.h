/* From each sort of source to a digest's steps and profiles. Its tables must be filled. */
#ifndef ANALYZER_ACCOUNT_SOURCES_H
#define ANALYZER_ACCOUNT_SOURCES_H

#include "analyzer/account/contexts/contexts.h"
#include "analyzer/account/sweep.h"
#include "analyzer/digest/digest.h"
#include "analyzer/plan/plan.h"

MUST_CHECK bool account_timeline(struct digest *digest, const struct run_plan *plan,
                                 bool wants_tail, struct error *err);
/* For every other source, one with no timings included. */
MUST_CHECK bool account_summary(struct digest *digest, const struct run *run, struct error *err);

/* After either: gives each item its means for a step, and copies what is kept of the run. */
MUST_CHECK bool account_finish(struct digest *digest, const struct run *run, struct error *err);

/* A part of that, once the items have their means. */
MUST_CHECK bool account_evidence(struct digest *digest, const struct run *run, struct error *err);

/* Parts of account_timeline, once the digest has its steps. `idle` is that of each step. */
/* Also chooses a typical step: one of median length, of the type with the most time. */
MUST_CHECK bool describe_step_times(struct digest *digest, size_t *typical, struct error *err);
MUST_CHECK bool describe_step_contents(struct digest *digest, const struct lane *lane,
                                       size_t typical, struct error *err);
MUST_CHECK bool describe_loops(struct digest *digest, const struct lane *lane, struct error *err);
MUST_CHECK bool describe_pace(struct digest *digest, const struct lane *lane,
                              const struct step_idle *idle, struct error *err);
MUST_CHECK bool describe_stalls(struct digest *digest, const struct lane *lane,
                                const struct step_idle *idle, struct error *err);
MUST_CHECK bool describe_steady_work(struct digest *digest, const struct lane *lane,
                                     struct error *err);
/* Once the digest has its contexts, and its places by call site. */
MUST_CHECK bool describe_origins(struct digest *digest, struct error *err);
/* The scope's steps are the stalled ones. */
MUST_CHECK bool describe_stalls_by_readings(struct stalls *stalls,
                                            const struct context_scope *scope, struct arena *arena,
                                            struct error *err);
/* After describe_pace, which has only the steps' times to go by. */
void correct_pace(struct digest *digest, const struct idle_evidence *evidence);
/* `ops` are those of the step with that index, in launch order, and `idle` is its idle time. */
MUST_CHECK bool account_typical_step(struct digest *digest, const struct run *run, size_t index,
                                     const uint32_t *ops, size_t op_count, const idle_spans *idle,
                                     struct error *err);

#endif

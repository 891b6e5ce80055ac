/* From runs to digests: the last code that sees events. */
#ifndef ANALYZER_ACCOUNT_ACCOUNT_H
#define ANALYZER_ACCOUNT_ACCOUNT_H

#include "analyzer/digest/digest.h"

/*
 * Plans the runs of all sets together, and adds a digest of each to the set with the same index.
 * The caller frees the sets, also after a failure. The runs can go once this returns.
 */
MUST_CHECK bool digests_make(struct digest_set *sets, const struct run_set *runs, size_t set_count,
                             const struct plan_options *options, struct error *err);

/* Of one run by itself. */
MUST_CHECK struct digest *digest_new(const struct run *run, const struct plan_options *options,
                                     struct error *err);

#endif

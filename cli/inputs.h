/* What the user gave for one side, be it traces or digests, and the digests of it all. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "analyzer/compare/comparison.h"
#include "analyzer/store/store.h"

/* All zeroes is empty. */
struct inputs {
    struct run_set runs;
    struct digest_set digests; /* those that were stored, then those made of the runs */
    size_t stored_count;
};

/* Adds a RUN, as load_argument does, or a digest. What `selection` leaves out may not be read. */
MUST_CHECK bool inputs_load(struct inputs *inputs, const char *path, unsigned run_number,
                            const struct selection_options *selection, enum digest_depth depth,
                            struct error *err);
void inputs_free(struct inputs *inputs);

/* Fills `digests`, which borrow from the sides. A second call makes the runs' digests anew. */
MUST_CHECK bool inputs_digest(struct digest_set digests[SIDE_COUNT],
                              struct inputs sides[SIDE_COUNT], const struct plan_options *options,
                              const struct comparison_options *comparison, struct error *err);

/* The digest of one RUN by itself, which may be a stored one. Of repeats it takes the first. */
MUST_CHECK struct digest *digest_of_argument(const char *path, unsigned run_number,
                                             const struct plan_options *options,
                                             enum digest_depth depth, struct error *err);

/* Makes the options those that a digest was made with, so that later runs are held to them. */
MUST_CHECK bool keep_cut(struct plan_options *options, const struct digest *digest,
                         struct arena *arena, struct error *err);

#endif

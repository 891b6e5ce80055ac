/* What a reader must know to weigh a run's figures: what is missing, and what was left out. */
#ifndef ANALYZER_NOTES_H
#define ANALYZER_NOTES_H

#include "analyzer/digest/digest.h"

MUST_CHECK bool notes_write(struct digest *digest, struct error *err);

/* "rank 3", "process 812" or "GPU 1": whatever tells the lane from the run's others. */
const char *lane_name(struct prose *prose, const struct digest *digest, size_t lane);

#endif

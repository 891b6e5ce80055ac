/* What a run's facts and samples say about its machine. */
#ifndef ANALYZER_SYSTEM_H
#define ANALYZER_SYSTEM_H

#include "parser/model/run.h"

/* The cores that a process kept busy between two times; NAN where it was not sampled. */
double cores_used_between(const struct run *run, uint32_t process, int64_t start, int64_t end);

bool run_used_dla(const struct run *run);

#endif

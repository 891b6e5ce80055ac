/* From a benchmark's single queries to its figures. */
#ifndef PARSER_MODEL_BENCHMARK_H
#define PARSER_MODEL_BENCHMARK_H

#include "parser/model/summary.h"

/* Sets the count of queries, of which there is at least one, and the timing of each phase. */
MUST_CHECK bool benchmark_summarise(struct benchmark *benchmark, struct error *err);

#endif

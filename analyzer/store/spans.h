/* A digest's long lists, in the smaller forms that a file holds. */
#ifndef ANALYZER_STORE_SPANS_H
#define ANALYZER_STORE_SPANS_H

#include "analyzer/digest/digest.h"

/* Consecutive steps in one state, or queries. A short run has a span for each. */
struct span {
    uint32_t count;
    uint8_t state;
    int64_t gap_ns; /* from the end of the span before, or from 0 */
    int64_t total_ns, min_ns, max_ns;
};

typedef ARRAY(struct span) span_list;
typedef ARRAY(struct sample) sample_list;

MUST_CHECK bool spans_of_steps(span_list *spans, const step_list *steps, struct error *err);
MUST_CHECK bool spans_of_queries(span_list *spans, const struct benchmark *benchmark,
                                 struct error *err);

/* Each span gives steps with its count, total and range again. */
MUST_CHECK bool spans_to_steps(step_list *steps, const span_list *spans, struct error *err);
MUST_CHECK bool spans_to_queries(struct benchmark *benchmark, const span_list *spans,
                                 struct error *err);

/* Some from each part of the run, and those with each gauge's least and greatest reading. */
MUST_CHECK bool samples_thin(sample_list *kept, const struct run_info *info, struct error *err);

/*
 * A bar's four times are large and nearly equal, which compresses badly. Packed, `start` counts
 * from the end of the bar before, `end` from the start, and the other two are what they lack of its
 * length. Packing gives the step its own copy of the bars, for bars_free.
 */
MUST_CHECK bool bars_pack(struct typical_step *step, struct error *err);
void bars_free(struct typical_step *step);
void bars_unpack(struct typical_step *step);

#endif

/* Whether B is slower, faster or the same, or why that cannot be told. */
#ifndef ANALYZER_COMPARE_VERDICT_VERDICT_H
#define ANALYZER_COMPARE_VERDICT_VERDICT_H

#include <math.h>

#include "analyzer/compare/measuring/measuring.h"

void judge(struct comparison *comparison);

/* Its parts. */
bool share_almost_no_work(const struct comparison *comparison);
const struct run_info *find_stray_run(const struct comparison *comparison);
struct excluded find_excluded(const struct comparison *comparison);
bool most_work_vanished(const struct comparison *comparison);
/* Sets allowance_ns, and returns the doubt to raise if too little is left. */
enum doubt weigh_allowances(struct comparison *comparison);

#endif

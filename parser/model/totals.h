/* Events as the rows of a summary, for a run that cannot be a timeline. */
#ifndef PARSER_MODEL_TOTALS_H
#define PARSER_MODEL_TOTALS_H

#include "parser/model/run.h"

/* Each fills the empty `rows`. */
MUST_CHECK bool totals_of_ops(const struct run *run, summary_rows *rows, struct error *err);
MUST_CHECK bool totals_of_calls(const struct run *run, summary_rows *rows, struct error *err);

#endif

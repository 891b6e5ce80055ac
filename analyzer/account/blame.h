/* Which places in the user's code each recoverable cost came from. */
#ifndef ANALYZER_ACCOUNT_BLAME_H
#define ANALYZER_ACCOUNT_BLAME_H

#include "analyzer/digest/place.h"
#include "analyzer/digest/profile.h"
#include "parser/model/run.h"

/* A place as IDs in its run, for counting. Each field can be NO_ID. */
struct place_ids {
    uint32_t site, since_site;
    uint32_t enclosing; /* the name of the operator or range */
};

/* All zeroes is empty. */
struct blame {
    const struct run *run;
    struct interner keys;
    ARRAY(double) ns;
};

/* `since_call` can be NO_ID. */
MUST_CHECK bool blame_add(struct blame *blame, const struct run *run, enum recoverable cost,
                          uint32_t call, uint32_t since_call, int64_t ns, struct error *err);
/* Its strings are the run's, until account_finish copies them. */
struct blamed_places blame_top(const struct blame *blame, enum recoverable cost);
void blame_free(struct blame *blame);

struct place_ids place_of_call(const struct run *run, uint32_t call);
/* Its strings are the run's. */
struct place place_in_run(const struct run *run, struct place_ids ids);

#endif

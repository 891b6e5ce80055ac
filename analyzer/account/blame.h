/* Which places in the user's code each charge came from. */
#ifndef ANALYZER_ACCOUNT_BLAME_H
#define ANALYZER_ACCOUNT_BLAME_H

#include "analyzer/digest/profile.h"
#include "parser/model/run.h"

enum { MOST_PLACES = 3 };

/* Each field can be NO_ID. */
struct place {
    uint32_t site;
    uint32_t since_site; /* for host time: the call before it, where `site` is the call after */
    uint32_t enclosing;  /* the name of the operator or range */
};

struct blamed_place {
    struct place place;
    double share; /* of the charge's time that has a known place, since sites are sampled */
};

struct blamed_places {
    struct blamed_place items[MOST_PLACES]; /* the costliest first */
    size_t count;
};

/* All zeroes is empty. */
struct blame {
    struct interner keys;
    ARRAY(double) ns;
};

/* `since_call` can be NO_ID. */
MUST_CHECK bool blame_add(struct blame *blame, const struct run *run, enum recoverable charge,
                          uint32_t call, uint32_t since_call, int64_t ns, struct error *err);
struct blamed_places blame_top(const struct blame *blame, enum recoverable charge);
void blame_free(struct blame *blame);

struct place place_of_call(const struct run *run, uint32_t call);

#endif

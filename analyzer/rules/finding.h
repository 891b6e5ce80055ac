#ifndef ANALYZER_RULES_FINDING_H
#define ANALYZER_RULES_FINDING_H

#include "analyzer/digest/place.h"
#include "common/array.h"

enum phase {
    PHASE_STEADY,
    PHASE_STARTUP,
};

static inline const char *phase_name(enum phase phase)
{
    return phase == PHASE_STEADY ? "steady" : "startup";
}

struct finding {
    const struct rule *rule;
    /* One that does not fire is kept all the same, since a diff may find that its cost changed. */
    bool fires;
    enum phase phase;
    double cost_ns;      /* what a fix could recover, a step or once; NAN where it cannot be told */
    const char *subject; /* the kernel's label, or the key of the fact at fault; or NULL */
    const char *evidence;
    const char *fix;
    struct blamed_places places;
};

typedef ARRAY(struct finding) finding_list;

#endif

/* What a rule found: named values and a place. cli/view/findings puts it into words. */
#ifndef ANALYZER_RULES_FINDING_H
#define ANALYZER_RULES_FINDING_H

#include "analyzer/digest/place.h"

enum phase {
    PHASE_STEADY,
    PHASE_STARTUP,
};

static inline const char *phase_name(enum phase phase)
{
    return phase == PHASE_STEADY ? "steady" : "startup";
}

/* Names are keys of the JSON, so a released one keeps its meaning. docs/findings.md lists them. */
struct finding_value {
    const char *name;
    double number;    /* NAN where unknown, and for a text */
    const char *text; /* a name or a keyword, never a sentence; or NULL */
};

/* clang-format off */
#define NUMBER_VALUE(name, number) {name, (double)(number), NULL}
#define TEXT_VALUE(name, text) {name, NAN, text}
/* clang-format on */

enum { MOST_FINDING_VALUES = 12 };

struct finding {
    const struct rule *rule;
    const char *variant; /* a keyword, where the rule fires in several ways; else NULL */
    /* One that does not fire is kept too, since a diff may find that its cost changed. */
    bool fires;
    enum phase phase;
    double cost_ns;          /* what a fix could recover, a step or once; NAN where unknown */
    const char *subject;     /* the kernel's label, or the key of the fact at fault; or NULL */
    const struct item *item; /* that kernel; or NULL */
    struct finding_value values[MOST_FINDING_VALUES]; /* up to the first with no name */
    struct blamed_places places;
};

bool finding_is(const struct finding *finding, const char *variant);
/* NAN or NULL where the finding has no such value. */
double finding_number(const struct finding *finding, const char *name);
const char *finding_text(const struct finding *finding, const char *name);

#endif

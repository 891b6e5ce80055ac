/* The leaves of all runs' contexts, each with the names that it has at one level. */
#ifndef ANALYZER_BREAKDOWN_LEAVES_H
#define ANALYZER_BREAKDOWN_LEAVES_H

#include "analyzer/breakdown/breakdown.h"

struct name_link {
    uint32_t name; /* an ID that all runs share */
    const struct context *node;
};

struct leaf {
    const struct context *node;
    int side;
    double ns, variance;   /* its part of the side's mean */
    uint32_t first, count; /* its links, innermost first, each name once */
    uint32_t row;          /* the name that has taken it, or NO_ID */
};

/* The names for time that has none. */
enum { NAME_OF_OTHER_WORK, NAME_OF_OTHER_IDLE };

struct leaves {
    enum level level;
    struct interner names;
    ARRAY(struct leaf) list;
    ARRAY(struct name_link) links;
    double idle_ns[SIDE_COUNT];
};

/* What is done with idle time. */
enum idle_use { IDLE_BY_STACK, IDLE_UNNAMED, IDLE_LEFT_OUT };

MUST_CHECK bool leaves_add(struct leaves *leaves, const struct contexts *contexts, int side,
                           double weight, enum idle_use idle, struct error *err);
void leaves_free(struct leaves *leaves);

/* Whether the sides' contexts can be compared, and how their idle time can. */
bool contexts_are_comparable(const struct comparison *comparison, enum idle_use *idle);

/* What names the node at that level, the same in every run; "" where nothing does. */
enum { CONTEXT_KEY_SIZE = 512 };
void context_key(const struct context *node, enum level level, char key[CONTEXT_KEY_SIZE]);

#endif

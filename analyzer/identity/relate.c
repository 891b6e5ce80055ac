#include "analyzer/identity/traits.h"
#include "common/text.h"

static bool conflict(uint64_t a, uint64_t b)
{
    return a && b && a != b;
}

bool identity_could_start(const struct identity *cut, const struct identity *whole)
{
    return cut->traits->cut &&
           strncmp(cut->spelling, whole->spelling, strlen(cut->spelling) - strlen("...")) == 0;
}

static bool types_agree(const struct identity_traits *a, const struct identity_traits *b)
{
    if (!a->type || !b->type)
        return !a->cut && !b->cut;
    if (!data_types_agree(a->type, b->type))
        return false;
    return a->type != b->type || a->signature != b->signature || a->types == b->types;
}

/* Templates gain arguments at the end. */
static bool tunings_agree(const struct identity_traits *a, const struct identity_traits *b)
{
    if (a->whole_tuning == b->whole_tuning || !*a->tuning || !*b->tuning)
        return true;
    size_t i = 0;
    while (a->tuning[i] && a->tuning[i] == b->tuning[i])
        i++;
    return (!a->tuning[i] && b->tuning[i] == ',') || (!b->tuning[i] && a->tuning[i] == ',');
}

enum relation identity_relate(const struct identity *a, const struct identity *b)
{
    const struct identity_traits *x = a->traits;
    const struct identity_traits *y = b->traits;
    if (x->operation != y->operation || conflict(x->sense, y->sense))
        return RELATION_NONE;
    if ((a->role == ROLE_COLLECTIVE) != (b->role == ROLE_COLLECTIVE))
        return RELATION_NONE;
    if (x->spelling == y->spelling || identity_could_start(a, b) || identity_could_start(b, a))
        return RELATION_SAME;
    if ((x->vague && x->cut) || (y->vague && y->cut))
        return RELATION_NONE;
    bool same = x->algorithm == y->algorithm && tunings_agree(x, y) && types_agree(x, y);
    return same ? RELATION_SAME : RELATION_FAMILY;
}

/* The share of their words that two spellings have in common. */
static double overlap(const struct identity_traits *a, const struct identity_traits *b)
{
    int both = 0;
    int either = 0;
    for (size_t i = 0; i < FINGERPRINT_WORDS; i++) {
        both += __builtin_popcountll(a->fingerprint[i] & b->fingerprint[i]);
        either += __builtin_popcountll(a->fingerprint[i] | b->fingerprint[i]);
    }
    return either ? (double)both / either : 0;
}

/* An edit moves a line or a serial number only a little. */
static double nearness(unsigned long a, unsigned long b)
{
    return 1 / (1 + (double)(a > b ? a - b : b - a) / 8);
}

double identity_likeness(const struct identity *a, const struct identity *b)
{
    const struct identity_traits *x = a->traits;
    const struct identity_traits *y = b->traits;
    if (x->operation != y->operation)
        return 0;
    if (x->spelling == y->spelling)
        return 1;
    /* Layout comes first: it tells a forward product from a backward one in any precision. */
    return 0.38 * (x->layout == y->layout) + 0.25 * (x->type == y->type) +
           0.06 * (x->algorithm == y->algorithm) + 0.04 * (x->sense == y->sense) +
           0.06 * (x->variant == y->variant) + 0.08 * nearness(x->serial, y->serial) +
           0.12 * overlap(x, y);
}

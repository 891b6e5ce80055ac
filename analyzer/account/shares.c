/* The owners of a step's time in one list, work and idle time alike. */
#include <math.h>
#include <string.h>

#include "analyzer/account/sources.h"

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return fabs(a->ns) != fabs(b->ns) ? COMPARE(fabs(b->ns), fabs(a->ns))
                                      : strcmp(a->label, b->label);
}

static void add(struct digest *digest, struct share share)
{
    if (fabs(share.ns) >= 0.5)
        digest->shares[digest->share_count++] = share;
}

bool list_shares(struct digest *digest, struct error *err)
{
    const double *means = digest->profile.means;
    digest->shares = arena_new(&digest->arena, digest->tables.item_count + OWNER_COUNT + 1,
                               sizeof *digest->shares, err);
    if (!digest->shares)
        return false;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        struct item *item = &digest->tables.items[i];
        item->step_ns = means[measure_of_time(i)];
        item->step_calls = means[measure_of_calls(i)];
        item->is_steady = item->step_calls > 0;
        add(digest, (struct share){item->label, item, item->step_ns});
    }
    for (int owner = 0; owner < OWNER_COUNT; owner++)
        add(digest, (struct share){owner_description(owner), NULL, means[MEASURE_IDLE + owner]});
    add(digest, (struct share){OVERLAP_DESCRIPTION, NULL, means[MEASURE_OVERLAP]});
    array_sort(digest->shares, digest->share_count, sizeof *digest->shares, compare_shares);
    return true;
}

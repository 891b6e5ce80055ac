/*
 * A job moved from one back end to another: one of them has lost calls, and another has gained
 * some. Its cost includes the host time before its launches, since a back end can spend that on
 * planning.
 */
#include "analyzer/kernels/method.h"
#include "analyzer/rules/changes.h"

static const double LEAST_CALLS = 0.5; /* a step */

struct tally {
    double calls, ns;
    const struct item *costliest;
};

struct move {
    const struct backend *of[SIDE_COUNT];
    const struct item *leads[SIDE_COUNT];
    double calls[SIDE_COUNT]; /* that the other side does not make */
};

static void tally_side(struct tally *tallies, const struct side *side)
{
    for (size_t i = 0; i < side->members.count; i++) {
        const struct item *item = side->members.items[i].item;
        const struct backend *backend = item_backend(item);
        if (!backend)
            continue;
        struct tally *tally = &tallies[backend - backends];
        tally->calls += side->profile.means[measure_of_calls(i)];
        tally->ns += side->profile.means[measure_of_time(i)];
        if (!tally->costliest || item->step_ns > tally->costliest->step_ns)
            tally->costliest = item;
    }
}

/* For each side, the back end with the most time among those that it calls more often. */
static bool find_move(struct move *move, struct tally tallies[SIDE_COUNT][BACKEND_COUNT],
                      enum job job)
{
    *move = (struct move){0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        double most_ns = 0;
        for (size_t i = 0; i < BACKEND_COUNT; i++) {
            const struct tally *own = &tallies[side][i];
            double more = own->calls - tallies[!side][i].calls;
            if (backends[i].job != job || !(more >= LEAST_CALLS) ||
                own->ns * more / own->calls <= most_ns)
                continue;
            most_ns = own->ns * more / own->calls;
            move->of[side] = &backends[i];
            move->leads[side] = own->costliest;
            move->calls[side] = more;
        }
    }
    return move->of[SIDE_A] && move->of[SIDE_B];
}

static bool is_moved(const struct comparison *comparison, const struct pair *pair, const void *data)
{
    const struct move *move = data;
    const struct member *leads[] = {pair_lead(comparison, pair, SIDE_A),
                                    pair_lead(comparison, pair, SIDE_B)};
    if (pair->match == MATCH_EXACT &&
        leads[SIDE_A]->item->provider == leads[SIDE_B]->item->provider &&
        fabs(pair->of[SIDE_A].calls - pair->of[SIDE_B].calls) < LEAST_CALLS)
        return false;
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < pair->of[side].count; i++) {
            const struct item *item =
                comparison->sides[side].members.items[pair->of[side].members[i]].item;
            if (item_backend(item) == move->of[side] || item_serves(item, move->of[side]))
                return true;
        }
    }
    return false;
}

static double idle_before(const struct digest *digest, enum job job)
{
    double ns = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        const struct backend *backend = item_backend(item);
        ns += backend && backend->job == job ? item->idle_before_ns : 0;
    }
    return ns;
}

/* What the slower host spends more before those launches, if that is most of its change; else 0. */
static double host_delta_ns(const struct comparison *comparison, enum job job)
{
    if (!idle_can_count(comparison))
        return 0;
    double all = idle_delta_ns(comparison);
    double share = (idle_before(comparison->sides[SIDE_B].typical, job) -
                    idle_before(comparison->sides[SIDE_A].typical, job)) /
                   all;
    return share >= 0.5 && change_is_material(comparison, all) ? fmin(share, 1) * all : 0;
}

/* Generic kernels follow from a precision that has no others, which another rule names. */
static bool stands_alone(const struct comparison *comparison, const struct move *move)
{
    const struct item *a = move->leads[SIDE_A], *b = move->leads[SIDE_B];
    if ((move->of[SIDE_A]->is_generic || move->of[SIDE_B]->is_generic) &&
        a->identity.precision != b->identity.precision)
        return false;
    return !comparison->programs_differ ||
           (a->origin.site.file && call_sites_equal(&a->origin.site, &b->origin.site));
}

static void add_move(struct diff_rule_context *context, const struct move *move, enum job job)
{
    double host_ns = host_delta_ns(context->comparison, job);
    struct change change = {.cost_ns = {fmax(-host_ns, 0), fmax(host_ns, 0)}};
    if (!diff_rule_claim_with(context, is_moved, move, &change))
        return;
    const struct item *lead = move->leads[change.worse_side];
    change.finding = (struct finding){
        .variant = job_name(job),
        .values = {TEXT_VALUE("a_backend", move->of[SIDE_A]->name),
                   TEXT_VALUE("b_backend", move->of[SIDE_B]->name),
                   NUMBER_VALUE("calls", fmin(move->calls[SIDE_A], move->calls[SIDE_B])),
                   NUMBER_VALUE("host_ns", fabs(host_ns))},
        .places = places_of_item(lead),
    };
    if (host_ns != 0) {
        diff_rule_absorb(context, &rule_host_bound, host_ns);
        diff_rule_absorb(context, &rule_launch_bound, host_ns);
    }
    diff_rule_add(context, change);
}

static void compare(struct diff_rule_context *context)
{
    struct tally tallies[SIDE_COUNT][BACKEND_COUNT] = {{{0}}};
    for (int side = 0; side < SIDE_COUNT; side++)
        tally_side(tallies[side], &context->comparison->sides[side]);
    for (enum job job = 0; job < JOB_COUNT; job++) {
        struct move move;
        if (find_move(&move, tallies, job) && stands_alone(context->comparison, &move))
            add_move(context, &move, job);
    }
}

const struct rule rule_backend_change = {
    .name = "backend-change", .cost = RECOVERABLE_NONE, .compare = compare};

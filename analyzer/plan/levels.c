/*
 * A symbol that recurs evenly marks a level, and symbols that recur at about one length mark the
 * same level. In a run of 4 requests, of 20 tokens each, through 12 layers:
 *
 *     layer_norm   every 9 launches      960 times
 *     argmax       every 110 launches     80 times    each after a wait
 *     an upload    every 2,200 launches    4 times    each is input
 *
 * Going outwards, the step is the first level with an input of its own: here the request. Without
 * any, it is the outermost level that does not merely group repetitions that each wait.
 */
#include "analyzer/plan/launches.h"
#include "analyzer/plan/stages.h"
#include "analyzer/stats/quantile.h"

/* A step begins most plainly with its input, or else after a wait. */
static double merit_of(const struct recurrence *symbol)
{
    double begins = (2.0 * symbol->after_input + symbol->after_wait) / symbol->count;
    return symbol->covered + begins * symbol->length;
}

static struct recurrence *best_symbol(const struct launch_order *all)
{
    struct recurrence *best = NULL;
    for (struct recurrence *it = all->symbols.items; it < ARRAY_END(&all->symbols); it++)
        if (!it->is_spent && (!best || merit_of(it) > merit_of(best) ||
                              (merit_of(it) == merit_of(best) && it->first < best->first)))
            best = it;
    return best;
}

/* Uploads and memsets just before a step's first kernel are its own; a download ends the last. */
static uint32_t start_of_step(const struct launch_order *order, size_t launch)
{
    uint32_t at = order->items[launch].position;
    uint32_t floor = launch ? order->items[launch - 1].position + 1 : 0;
    while (at > floor && lane_work_at(order->lane, at - 1)->direction != COPY_DEVICE_TO_HOST)
        at--;
    return at;
}

/* Start-up uses the loop's symbols too, but in quick succession. */
static void list_starts(struct level *level, const struct launch_order *order, uint32_t symbol)
{
    position_list *starts = &level->starts;
    size_t first = 0, waits = 0;
    bool has_waited = false;
    double shortest = level->length / pow(order->parameters->level_ratio, 4);
    for (size_t at = 0; at < order->count; at++) {
        struct launch it = order->items[at];
        has_waited |= it.marks >> AFTER_WAIT & 1;
        if (symbol < MARK_COUNT
                ? !(it.marks >> symbol & 1)
                : symbol != symbol_of_shape(it) && symbol != symbol_of_name(order, it))
            continue;
        if (starts->count == 1 && (double)(at - first) < shortest)
            starts->count = waits = 0;
        /* No wait comes before a loop's first step, but it begins as the next one does. */
        if (starts->count == 1 && symbol == AFTER_WAIT && 2 * first >= at &&
            order->items[2 * first - at].work == order->items[first].work) {
            starts->items[starts->count++] = starts->items[0];
            starts->items[0] = start_of_step(order, 2 * first - at);
        }
        first = at;
        starts->items[starts->count++] = start_of_step(order, at);
        waits += has_waited;
        has_waited = false;
    }
    level->has_wait = (double)waits * order->parameters->level_ratio > (double)starts->count;
}

/* A symbol can come anywhere in a step, which begins where the GPU clearly idles longest. */
static void move_starts_to_gaps(position_list *starts, const struct lane *lane)
{
    enum { SAMPLE = 15 };
    size_t count = starts->count - 2 < SAMPLE ? starts->count - 2 : SAMPLE;
    int64_t shortest = INT64_MAX, longest = INT64_MIN, unmoved = 0, best = 0, gaps[SAMPLE];
    for (size_t i = 1; i < starts->count; i++)
        shortest = earlier_of(shortest, starts->items[i] - starts->items[i - 1]);
    /* Of two shifts a step apart, the right one ends the last step near the end of the lane. */
    int64_t tail = (int64_t)lane->count - starts->items[starts->count - 1];
    int64_t latest = later_of(earlier_of(tail, shortest) - shortest / 2 - 1, 0);
    for (int64_t shift = latest; count > 0 && shift > latest - shortest; shift--) {
        for (size_t i = 0; i < count; i++) {
            size_t at = (size_t)(starts->items[1 + i * (starts->count - 2) / count] + shift);
            gaps[i] = LANE_OP(lane, at, start) - LANE_OP(lane, at - 1, end);
        }
        int64_t usual = median_of(gaps, count);
        unmoved = shift == 0 ? usual : unmoved;
        if (usual > longest || (usual == longest && llabs(shift) < llabs(best))) {
            longest = usual;
            best = shift;
        }
    }
    if ((double)longest <= fmax((double)unmoved, 0) * lane->parameters->level_ratio)
        return;
    for (size_t i = 0; i < starts->count; i++)
        starts->items[i] = (uint32_t)later_of(starts->items[i] + best, 0);
}

/*
 * The layers of a single pass reuse a few names, but each in a shape of its own. True repetitions
 * take input, or wait and launch the kernels that others do, or launch just what others do.
 */
static bool describe_level(struct level *level, bool *repeats, const struct lane *lane,
                           struct error *err)
{
    size_t count = level->starts.count - 1;
    int64_t *inputs = array_new(count, sizeof *inputs, err);
    struct interner seen = {0};
    bool ok = inputs != NULL;
    double mean = 0;
    for (size_t i = 0; ok && i < count; i++) {
        uint64_t hash = 0;
        double bytes = 0;
        for (size_t at = level->starts.items[i]; at < level->starts.items[i + 1]; at++) {
            bytes += lane_input_at(lane, at);
            hash = level->has_wait ? hash | UINT64_C(1) << scatter(lane_item_at(lane, at)) % 61
                                   : hash * 1000003 + LANE_OP(lane, at, work) + 1;
        }
        inputs[i] = (int64_t)fmin(bytes, (double)TIME_LIMIT);
        mean += i > 0 ? bytes / (double)(count - 1) : 0; /* the first holds the weights */
        uint32_t id;
        ok = (i == 0 && count > 2) || interner_add(&seen, &hash, sizeof hash, &id, err);
    }
    level->has_input =
        ok && (double)quantile_of(inputs, count, 0.25) > lane->parameters->slight_work * mean;
    size_t later = count - (count > 1); /* the first can hold start-up's work */
    for (size_t i = 0; ok && i < later; i++)
        inputs[i] = level->starts.items[count - i] - level->starts.items[count - i - 1];
    level->spread =
        ok ? (double)quantile_of(inputs, later, 0.75) / (double)quantile_of(inputs, later, 0.25)
           : 1;
    *repeats = level->has_input ||
               lane->parameters->least_repeats * interner_count(&seen) <= (double)count + 1;
    interner_free(&seen);
    free(inputs);
    return ok;
}

static bool add_level(struct levels *levels, const struct launch_order *order,
                      struct recurrence *chosen, struct error *err)
{
    for (struct recurrence *it = order->symbols.items; it < ARRAY_END(&order->symbols); it++)
        it->is_spent |=
            it == chosen || fmax(it->length / chosen->length, chosen->length / it->length) <
                                order->parameters->level_ratio;
    struct level level = {.length = chosen->length};
    bool repeats = false;
    if (!(level.starts.items = arena_new(&levels->arena, chosen->count + 1, sizeof(uint32_t), err)))
        return false;
    list_starts(&level, order, (uint32_t)(chosen - order->symbols.items));
    if ((double)level.starts.count >= order->parameters->least_repeats &&
        !describe_level(&level, &repeats, order->lane, err))
        return false;
    if (repeats && chosen->after_input < chosen->count)
        move_starts_to_gaps(&level.starts, order->lane);
    if (repeats)
        levels->items[levels->count++] = level;
    return true;
}

/*
 * The share of GPU time in kernels of the loop that few of the inner repetitions launch. Steps that
 * wait can be of several types, so over those an outer level adds only what comes once in it.
 */
static double share_added(const struct launch_order *order, const struct level *inner,
                          const struct level *outer)
{
    uint32_t round = 0;
    for (const struct launch *it = order->items; it < ARRAY_END(order); it++) {
        while (round < inner->starts.count && inner->starts.items[round] <= it->position)
            round++;
        struct recurrence *name = &order->symbols.items[symbol_of_name(order, *it)];
        name->ns += (double)lane_ns_at(order->lane, it->position);
        name->rounds += name->latest_round != round;
        name->latest_round = round;
    }
    double ratio = order->parameters->level_ratio, once = (double)outer->starts.count;
    double all = 0, added = 0;
    for (struct recurrence *it = order->symbols.items; it < ARRAY_END(&order->symbols); it++) {
        all += it->ns;
        if (it->count >= order->parameters->least_repeats && it->latest > order->count / 2 &&
            it->rounds > (inner->has_wait ? once / ratio : 0) &&
            it->rounds < (double)inner->starts.count / ratio &&
            (it->rounds < once * ratio || !inner->has_wait))
            added += it->ns;
        it->ns = it->rounds = it->latest_round = 0;
    }
    return added / fmax(all, 1);
}

/*
 * An outer level merely groups repetitions that each wait, unless it adds work of its own, or they
 * are layers that happen to wait: they hold no loop themselves, and come in many small, equal
 * groups. Repetitions that do not wait are layers too, unless the outer level adds next to nothing
 * and its groups vary, as a timer's do, or are mere pairs that do not wait either.
 */
static bool merely_groups(const struct launch_order *order, const struct level *innermost,
                          const struct level *inner, struct level *outer)
{
    double few = order->parameters->least_repeats, groups = (double)outer->starts.count;
    bool is_of_thread = order->lane->thread != NO_ID;
    /* No other run corrects a thread's unit, so small groups of its requests are never one. */
    if (is_of_thread && inner->has_wait && outer->length < few * few * inner->length)
        return true;
    bool are_layers = inner->length < few * innermost->length && !is_of_thread &&
                      groups * groups >= (double)inner->starts.count && outer->spread == 1;
    double added = share_added(order, inner, outer);
    outer->is_slight = added < order->parameters->slight_work;
    bool are_pairs = !outer->has_wait && outer->length < few * inner->length;
    return (outer->is_slight && (inner->has_wait ? !are_layers : are_pairs)) ||
           (added < order->parameters->least_trait && outer->spread > 1);
}

static size_t preferred_level(const struct levels *levels, const struct launch_order *order)
{
    struct level *list = levels->items;
    for (size_t i = 0; i < levels->count; i++) {
        if (!list[i].has_input)
            continue;
        list[i].is_slight =
            i > 0 && list[i - 1].has_wait &&
            share_added(order, &list[i - 1], &list[i]) < order->parameters->slight_work;
        return i;
    }
    size_t chosen = 0;
    for (size_t i = 1; i < levels->count; i++) {
        /* What recurs at random, as one of a service's models does, is no loop unless it waits. */
        if (list[i].spread > order->parameters->level_ratio &&
            (list[chosen].has_wait || !list[i].has_wait))
            continue;
        if (merely_groups(order, list, &list[chosen], &list[i]))
            break;
        chosen = i;
    }
    return chosen;
}

static int compare_levels(const void *left, const void *right)
{
    return COMPARE(((const struct level *)left)->length, ((const struct level *)right)->length);
}

/* Loading the weights repeats too, ahead of a single pass that does nearly all the work. */
static bool work_recurs(const struct lane *lane)
{
    double all = 0, recurring = 0;
    for (size_t i = 0; i < lane->tables->item_count; i++) {
        const struct item *item = &lane->tables->items[i];
        double ns = kind_computes(item->kind) ? (double)item->timing.total : 0;
        all += ns;
        recurring += (double)item->timing.count >= lane->parameters->least_repeats ? ns : 0;
    }
    return recurring >= lane->parameters->slight_work * all;
}

bool levels_find(struct levels *levels, const struct lane *lane, const char *function,
                 struct error *err)
{
    if (!work_recurs(lane))
        return true;
    struct launch_order order;
    bool ok =
        launch_order_make(&order, lane, function, &levels->arena, err) &&
        (levels->items = arena_new(&levels->arena, order.symbols.count, sizeof(struct level), err));
    for (struct recurrence *symbol; ok && (symbol = best_symbol(&order));)
        ok = add_level(levels, &order, symbol, err);
    array_sort(levels->items, levels->count, sizeof(struct level), compare_levels);
    if (ok && levels->count > 0)
        levels->preferred = function ? levels->count - 1 : preferred_level(levels, &order);
    column_free(order.items);
    return ok;
}

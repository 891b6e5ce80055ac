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
#include "analyzer/plan/levels.h"

#include <math.h>
#include <string.h>

#include "analyzer/plan/markers.h"
#include "analyzer/stats/quantile.h"

struct finder {
    struct launches launches;
    struct recurrence *symbols;
    size_t symbol_count;
    struct use *uses; /* for each symbol; room for share_in */
    bool *is_spent;   /* the symbol's level is listed, or it cannot mark one */
    const struct parameters *parameters;
};

/* A step begins most plainly with its input, or else after a wait. */
static double merit_of(const struct recurrence *symbol)
{
    double begins = (2.0 * symbol->after_input + symbol->after_wait) / symbol->count;
    return symbol->covered + begins * symbol->length;
}

static uint32_t best_symbol(const struct finder *finder)
{
    uint32_t best = NO_ID;
    for (uint32_t id = 0; id < finder->symbol_count; id++) {
        const struct recurrence *symbol = &finder->symbols[id];
        if (!finder->is_spent[id] &&
            (best == NO_ID || merit_of(symbol) > merit_of(&finder->symbols[best]) ||
             (merit_of(symbol) == merit_of(&finder->symbols[best]) &&
              symbol->first < finder->symbols[best].first)))
            best = id;
    }
    return best;
}

/* Uploads and memsets just before a step's first kernel are its own; a download ends the last. */
static uint32_t start_of_step(const struct launches *launches, size_t launch)
{
    const struct lane *lane = launches->lane;
    uint32_t at = launches->items[launch].position;
    uint32_t floor = launch ? launches->items[launch - 1].position + 1 : 0;
    while (at > floor &&
           run_work(lane->run, lane_work_at(lane, at - 1))->direction != COPY_DEVICE_TO_HOST)
        at--;
    return at;
}

/* Start-up uses the loop's symbols too, but in quick succession. */
static bool list_starts(struct level *level, const struct finder *finder, uint32_t symbol,
                        struct error *err)
{
    const struct launches *launches = &finder->launches;
    position_list *starts = &level->starts;
    if (!ARRAY_RESERVE(starts, finder->symbols[symbol].count + 1, err))
        return false;
    size_t first = 0, waits = 0;
    bool has_waited = false;
    double shortest = level->length / pow(finder->parameters->level_ratio, 4);
    for (size_t at = 0; at < launches->count; at++) {
        has_waited |= launches->items[at].marks >> AFTER_WAIT & 1;
        if (!launch_has_symbol(launches, at, symbol))
            continue;
        if (starts->count == 1 && (double)(at - first) < shortest)
            starts->count = waits = 0;
        /* No wait comes before a loop's first step, but it begins as the next one does. */
        if (starts->count == 1 && symbol == AFTER_WAIT && 2 * first >= at &&
            launches->items[2 * first - at].work == launches->items[first].work) {
            starts->items[starts->count++] = starts->items[0];
            starts->items[0] = start_of_step(launches, 2 * first - at);
        }
        first = at;
        starts->items[starts->count++] = start_of_step(launches, at);
        waits += has_waited;
        has_waited = false;
    }
    level->has_wait = (double)waits * finder->parameters->level_ratio > (double)starts->count;
    return true;
}

static int64_t idle_before(const struct lane *lane, uint32_t at)
{
    const struct gpu_ops *ops = &lane->run->ops;
    return ops->start[lane->by_launch[at]] - ops->end[lane->by_launch[at - 1]];
}

/* A symbol can come anywhere in a step, which begins where the GPU usually idles clearly longest.
 */
static void move_starts_to_gaps(position_list *starts, const struct lane *lane)
{
    enum { SAMPLE = 15 };
    size_t count = starts->count - 2 < SAMPLE ? starts->count - 2 : SAMPLE;
    uint32_t shortest = UINT32_MAX;
    for (size_t i = 1; i < starts->count; i++)
        if (starts->items[i] - starts->items[i - 1] < shortest)
            shortest = starts->items[i] - starts->items[i - 1];
    int64_t longest = INT64_MIN, unmoved = 0, best = 0, gaps[SAMPLE];
    /* Of two shifts a step apart, the right one ends the last step near the end of the lane. */
    int64_t tail = (int64_t)lane->count - starts->items[starts->count - 1];
    int64_t latest = (tail < shortest ? tail : shortest) - (int64_t)shortest / 2 - 1;
    latest = latest > 0 ? latest : 0;
    for (int64_t shift = latest; count > 0 && shift > latest - shortest; shift--) {
        for (size_t i = 0; i < count; i++)
            gaps[i] = idle_before(
                lane, (uint32_t)(starts->items[1 + i * (starts->count - 2) / count] + shift));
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
        starts->items[i] = (uint32_t)(starts->items[i] + best > 0 ? starts->items[i] + best : 0);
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
                                   : hash * 1000003 + lane_work_at(lane, at) + 1;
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

static bool add_level(struct levels *levels, struct finder *finder, uint32_t symbol,
                      struct error *err)
{
    const struct parameters *parameters = finder->parameters;
    const struct recurrence *chosen = &finder->symbols[symbol];
    for (size_t id = 0; id < finder->symbol_count; id++)
        finder->is_spent[id] |=
            fmax(finder->symbols[id].length, chosen->length) <
            fmin(finder->symbols[id].length, chosen->length) * parameters->level_ratio;
    finder->is_spent[symbol] = true;
    struct level level = {.length = chosen->length, .covered = chosen->covered};
    bool repeats = false;
    bool ok = list_starts(&level, finder, symbol, err) &&
              ((double)level.starts.count < parameters->least_repeats ||
               describe_level(&level, &repeats, finder->launches.lane, err)) &&
              (!repeats || ARRAY_PUSH(&levels->list, err, level));
    if (ok && repeats && chosen->after_input < chosen->count)
        move_starts_to_gaps(&level.starts, finder->launches.lane);
    if (!ok || !repeats)
        ARRAY_FREE(&level.starts);
    return ok;
}

/* Input is held only to its own span, since autotuning can launch far more than the loop does. */
static void spend_uneven_symbols(struct finder *finder)
{
    double best = 0;
    for (size_t id = 0; id < finder->symbol_count; id++) {
        finder->is_spent[id] |= finder->symbols[id].count < finder->parameters->least_repeats;
        best = finder->is_spent[id] ? best : fmax(best, finder->symbols[id].covered);
    }
    for (size_t id = 0; id < finder->symbol_count; id++)
        finder->is_spent[id] |=
            finder->symbols[id].covered < finder->parameters->least_coverage * best;
}

/* For each kernel's name: its GPU time, and how many of a level's repetitions launch it. */
struct use {
    double ns;
    uint32_t rounds, latest_round;
};

/* The share of GPU time in kernels of the loop that about that many of the repetitions launch. */
static double share_in(const struct finder *finder, const struct level *level, double least,
                       double most)
{
    const struct launches *launches = &finder->launches;
    const struct gpu_ops *ops = &launches->lane->run->ops;
    memset(finder->uses, 0, finder->symbol_count * sizeof *finder->uses);
    uint32_t round = 0;
    for (const struct launch *it = launches->items; it < ARRAY_END(launches); it++) {
        while (round < level->starts.count && level->starts.items[round] <= it->position)
            round++;
        struct use *use = &finder->uses[symbol_of_name(launches, *it)];
        uint32_t op = launches->lane->by_launch[it->position];
        use->ns += (double)(ops->end[op] - ops->start[op]);
        use->rounds += use->latest_round != round;
        use->latest_round = round;
    }
    double all = 0, rare = 0;
    for (size_t id = 0; id < finder->symbol_count; id++) {
        all += finder->uses[id].ns;
        if (finder->symbols[id].count >= finder->parameters->least_repeats &&
            finder->uses[id].rounds > least && finder->uses[id].rounds < most &&
            finder->symbols[id].latest > launches->count / 2)
            rare += finder->uses[id].ns;
    }
    return rare / fmax(all, 1);
}

/* Steps that wait can be of several types, so an outer level adds only what comes once in it. */
static double share_added(const struct finder *finder, const struct level *inner,
                          const struct level *outer)
{
    double ratio = finder->parameters->level_ratio;
    double most = (double)inner->starts.count / ratio, once = (double)outer->starts.count;
    return inner->has_wait ? share_in(finder, inner, once / ratio, fmin(most, once * ratio))
                           : share_in(finder, inner, 0, most);
}

/*
 * An outer level merely groups repetitions that each wait, unless it adds work of its own, or they
 * are layers that happen to wait: they hold no loop themselves, and come in many small, equal
 * groups. Repetitions that do not wait are layers too, unless the outer level adds next to nothing
 * and its groups vary, as a timer's do, or are mere pairs that do not wait either.
 */
static bool merely_groups(const struct finder *finder, const struct level *innermost,
                          const struct level *inner, struct level *outer)
{
    double few = finder->parameters->least_repeats, groups = (double)outer->starts.count;
    bool is_of_thread = finder->launches.lane->thread != NO_ID;
    /* No other run corrects a thread's unit, so small groups of its requests are never one. */
    if (is_of_thread && inner->has_wait && outer->length < few * few * inner->length)
        return true;
    bool are_layers = inner->length < few * innermost->length && !is_of_thread &&
                      groups * groups >= (double)inner->starts.count && outer->spread == 1;
    double added = share_added(finder, inner, outer);
    outer->is_slight = added < finder->parameters->slight_work;
    bool are_pairs = !outer->has_wait && outer->length < few * inner->length;
    return (outer->is_slight && (inner->has_wait ? !are_layers : are_pairs)) ||
           (added < finder->parameters->least_trait && outer->spread > 1);
}

static size_t preferred_level(const struct levels *levels, const struct finder *finder)
{
    struct level *list = levels->list.items;
    for (size_t i = 0; i < levels->list.count; i++) {
        if (!list[i].has_input)
            continue;
        list[i].is_slight =
            i > 0 && list[i - 1].has_wait &&
            share_added(finder, &list[i - 1], &list[i]) < finder->parameters->slight_work;
        return i;
    }
    size_t chosen = 0;
    for (size_t i = 1; i < levels->list.count; i++) {
        /* What recurs at random, as one of a service's models does, is no loop unless it waits. */
        if (list[i].spread > finder->parameters->level_ratio &&
            (list[chosen].has_wait || !list[i].has_wait))
            continue;
        if (merely_groups(finder, list, &list[chosen], &list[i]))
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
    struct finder finder = {.parameters = lane->parameters};
    bool ok = launches_list(&finder.launches, lane, err);
    finder.symbol_count = launches_symbol_count(&finder.launches);
    finder.symbols = ok ? launches_recurrences(&finder.launches, err) : NULL;
    finder.is_spent = finder.symbols ? array_new(finder.symbol_count, sizeof(bool), err) : NULL;
    finder.uses = finder.is_spent ? array_new(finder.symbol_count, sizeof *finder.uses, err) : NULL;
    ok = finder.uses &&
         (!function || symbols_outside_function(finder.is_spent, &finder.launches, function, err));
    if (ok)
        spend_uneven_symbols(&finder);
    for (uint32_t symbol; ok && (symbol = best_symbol(&finder)) != NO_ID;)
        ok = add_level(levels, &finder, symbol, err);
    array_sort(levels->list.items, levels->list.count, sizeof(struct level), compare_levels);
    if (ok && levels->list.count > 0)
        levels->preferred = function ? levels->list.count - 1 : preferred_level(levels, &finder);
    free(finder.uses);
    free(finder.is_spent);
    free(finder.symbols);
    column_free(finder.launches.items);
    return ok;
}

void levels_free(struct levels *levels)
{
    for (size_t i = 0; i < levels->list.count; i++)
        ARRAY_FREE(&levels->list.items[i].starts);
    ARRAY_FREE(&levels->list);
}

/*
 * Splits a kind in which some steps do all that the others do and much more. They are kinds of
 * their own where the share of each is set from outside: by the length of a phase, as in training
 * and validation, or by requests, as where a prompt is read along with its first token. Extra work
 * on a schedule, such as an optimizer's, is a cost of every step, and how often it comes counts.
 */
#include <math.h>
#include <string.h>

#include "analyzer/steps/stages.h"

enum {
    LEAST_REQUESTS = 4,
    LEAST_STEPS_A_REQUEST = 3,
};
/* Of the heavier step's kernel time. */
static const double LEAST_EXTRA_OF_PHASE = 0.2;
static const double LEAST_EXTRA_OF_REQUEST = 0.5;

enum group { WITHOUT, WITH, GROUP_COUNT }; /* the symbol that tells the steps apart */

/* When a symbol comes. A kind's steps are numbered from 1. */
struct rhythm {
    uint32_t steps, first, last;
    uint32_t streaks;
    uint32_t gaps[2]; /* the latest first */
    uint32_t repeated_gaps;
    double ns;
};

struct usage {
    uint32_t steps, last;
    double launches, ns;
};

struct symbol {
    struct rhythm rhythm;
    struct usage in[GROUP_COUNT];
};

struct splitter {
    struct steps *steps;
    const struct lane *lane;
    struct symbol *symbols;
    size_t symbol_count;
    /* The attempt at hand. */
    uint8_t kind;
    bool by_shape;
    uint32_t step_count;
    struct usage totals[GROUP_COUNT];
    double uploads[GROUP_COUNT];
};

static bool is_member(const struct splitter *splitter, const struct step *step)
{
    return step->state == STEP_STEADY && step->kind == splitter->kind;
}

/* NULL for copies. */
static struct symbol *symbol_at(const struct splitter *splitter, size_t position)
{
    uint32_t id = lane_symbol_at(splitter->lane, position, splitter->by_shape);
    return id == NO_ID ? NULL : &splitter->symbols[id];
}

static double ns_at(const struct lane *lane, size_t position)
{
    uint32_t op = lane->by_launch[position];
    return (double)(lane->run->ops.end[op] - lane->run->ops.start[op]);
}

static bool is_upload(const struct lane *lane, size_t position)
{
    const struct work *work = run_work(lane->run, lane_work_at(lane, position));
    return work->kind == WORK_COPY && work->direction == COPY_HOST_TO_DEVICE;
}

/* A schedule that goes by the clock is a few steps off each time. */
static bool gaps_match(uint32_t a, uint32_t b)
{
    return 32 * llabs((long long)a - b) <= a;
}

static void note_step(struct rhythm *rhythm, uint32_t number)
{
    uint32_t gap = number - rhythm->last;
    if (gap == 0)
        return;
    rhythm->last = number;
    if (rhythm->steps++ == 0) {
        rhythm->first = number;
        rhythm->streaks = 1;
        return;
    }
    rhythm->streaks += gap > 1;
    rhythm->repeated_gaps += gaps_match(gap, rhythm->gaps[0]) || gaps_match(gap, rhythm->gaps[1]);
    rhythm->gaps[1] = rhythm->gaps[0];
    rhythm->gaps[0] = gap;
}

static void measure_rhythms(struct splitter *splitter)
{
    memset(splitter->symbols, 0, splitter->symbol_count * sizeof *splitter->symbols);
    splitter->step_count = 0;
    for (size_t i = 0; i < splitter->steps->list.count; i++) {
        const struct step *step = &splitter->steps->list.items[i];
        if (!is_member(splitter, step))
            continue;
        splitter->step_count++;
        for (size_t at = step->first; at < step->last; at++) {
            struct symbol *symbol = symbol_at(splitter, at);
            if (!symbol)
                continue;
            note_step(&symbol->rhythm, splitter->step_count);
            symbol->rhythm.ns += ns_at(splitter->lane, at);
        }
    }
}

static bool comes_in_phases(const struct rhythm *rhythm, size_t step_count)
{
    size_t breaks = rhythm->streaks - 1 + (rhythm->first > 1) + (rhythm->last < step_count);
    return breaks > 0 && rhythm->steps >= LEAST_PHASE_STEPS * (size_t)rhythm->streaks &&
           step_count - rhythm->steps >= LEAST_PHASE_STEPS * breaks;
}

static bool comes_with_requests(const struct rhythm *rhythm, size_t step_count)
{
    return rhythm->streaks >= LEAST_REQUESTS &&
           step_count >= LEAST_STEPS_A_REQUEST * (size_t)rhythm->steps &&
           rhythm->repeated_gaps < 0.6 * (rhythm->steps - 2);
}

/* Or NULL. */
static const struct symbol *costliest_that(const struct splitter *splitter,
                                           bool (*fits)(const struct rhythm *, size_t))
{
    const struct symbol *best = NULL;
    for (size_t id = 0; id < splitter->symbol_count; id++) {
        const struct symbol *symbol = &splitter->symbols[id];
        if (symbol->rhythm.steps > 0 && fits(&symbol->rhythm, splitter->step_count) &&
            (!best || symbol->rhythm.ns > best->rhythm.ns))
            best = symbol;
    }
    return best;
}

static enum group group_of(const struct splitter *splitter, const struct step *step,
                           const struct symbol *telltale)
{
    for (size_t at = step->first; at < step->last; at++)
        if (symbol_at(splitter, at) == telltale)
            return WITH;
    return WITHOUT;
}

static void note_launch(struct usage *usage, uint32_t number, double ns)
{
    usage->steps += usage->last != number;
    usage->last = number;
    usage->launches++;
    usage->ns += ns;
}

static void measure_groups(struct splitter *splitter, const struct symbol *telltale)
{
    memset(splitter->totals, 0, sizeof splitter->totals);
    memset(splitter->uploads, 0, sizeof splitter->uploads);
    for (size_t id = 0; id < splitter->symbol_count; id++)
        memset(splitter->symbols[id].in, 0, sizeof splitter->symbols[id].in);
    for (uint32_t i = 0; i < splitter->steps->list.count; i++) {
        const struct step *step = &splitter->steps->list.items[i];
        if (!is_member(splitter, step))
            continue;
        enum group group = group_of(splitter, step, telltale);
        for (size_t at = step->first; at < step->last; at++) {
            struct symbol *symbol = symbol_at(splitter, at);
            splitter->uploads[group] += is_upload(splitter->lane, at);
            if (!symbol)
                continue;
            note_launch(&symbol->in[group], i + 1, ns_at(splitter->lane, at));
            note_launch(&splitter->totals[group], i + 1, ns_at(splitter->lane, at));
        }
    }
}

static double a_step(const struct splitter *splitter, enum group group, double total)
{
    return total / fmax(splitter->totals[group].steps, 1);
}

static double launches_a_step(const struct splitter *splitter, enum group group)
{
    return a_step(splitter, group, splitter->totals[group].launches);
}

/*
 * The share of the heavier steps' time in kernels that they alone launch, less any that these
 * replace. Only kernels of nearly every such step count, which an autotuner's trials are not.
 */
static double extra_share(const struct splitter *splitter, enum group heavy)
{
    enum group light = heavy == WITH ? WITHOUT : WITH;
    double extra = 0;
    for (size_t id = 0; id < splitter->symbol_count; id++) {
        const struct usage *in = splitter->symbols[id].in;
        double of_heavy = a_step(splitter, heavy, in[heavy].steps);
        if (of_heavy >= 0.8 && a_step(splitter, light, in[light].steps) <= 0.1)
            extra += a_step(splitter, heavy, in[heavy].ns);
        else if (of_heavy <= 0.1)
            extra -= a_step(splitter, light, in[light].ns);
    }
    return extra / fmax(a_step(splitter, heavy, splitter->totals[heavy].ns), 1);
}

static bool tells_phases_apart(struct splitter *splitter, const struct symbol *telltale)
{
    measure_groups(splitter, telltale);
    double with = launches_a_step(splitter, WITH);
    double without = launches_a_step(splitter, WITHOUT);
    return fabs(with - without) >= 0.5 &&
           fmax(with, without) <= MOST_PHASE_RATIO * fmin(with, without) &&
           extra_share(splitter, with > without ? WITH : WITHOUT) >= LEAST_EXTRA_OF_PHASE;
}

/* A request brings new input. Other irregular work, such as a retry, is the program's own cost. */
static bool tells_requests_apart(struct splitter *splitter, const struct symbol *telltale)
{
    measure_groups(splitter, telltale);
    double added = launches_a_step(splitter, WITH) - launches_a_step(splitter, WITHOUT);
    double added_uploads = a_step(splitter, WITH, splitter->uploads[WITH]) -
                           a_step(splitter, WITHOUT, splitter->uploads[WITHOUT]);
    return added >= LEAST_MAIN_LENGTH && added_uploads >= 0.5 &&
           extra_share(splitter, WITH) >= LEAST_EXTRA_OF_REQUEST;
}

/* A symbol whose steps are a kind of their own; or NULL. */
static const struct symbol *find_telltale(struct splitter *splitter, bool by_shape)
{
    splitter->by_shape = by_shape;
    measure_rhythms(splitter);
    const struct symbol *telltale = costliest_that(splitter, comes_in_phases);
    if (telltale && tells_phases_apart(splitter, telltale))
        return telltale;
    telltale = costliest_that(splitter, comes_with_requests);
    return telltale && tells_requests_apart(splitter, telltale) ? telltale : NULL;
}

static bool lengths_vary(const struct splitter *splitter)
{
    const struct step *previous = NULL;
    for (size_t i = 0; i < splitter->steps->list.count; i++) {
        const struct step *step = &splitter->steps->list.items[i];
        if (!is_member(splitter, step))
            continue;
        if (previous && step->last - step->first != previous->last - previous->first)
            return true;
        previous = step;
    }
    return false;
}

static bool split_off(struct splitter *splitter, uint8_t new_kind)
{
    struct steps *steps = splitter->steps;
    if (!lengths_vary(splitter))
        return false;
    const struct symbol *telltale = find_telltale(splitter, false);
    if (!telltale && !steps->shapes_vary)
        telltale = find_telltale(splitter, true);
    if (!telltale)
        return false;
    for (size_t i = 0; i < steps->list.count; i++) {
        struct step *step = &steps->list.items[i];
        if (is_member(splitter, step) && group_of(splitter, step, telltale) == WITH)
            step->kind = new_kind;
    }
    steps->family_of_kind[new_kind] = steps->family_of_kind[splitter->kind];
    return true;
}

bool steps_split_variants(struct steps *steps, const struct lane *lane, size_t kind_count,
                          struct error *err)
{
    struct splitter splitter = {
        .steps = steps, .lane = lane, .symbol_count = interner_count(&lane->run->works)};
    splitter.symbols = array_new(splitter.symbol_count, sizeof *splitter.symbols, err);
    if (!splitter.symbols)
        return false;
    for (size_t kind = 0; kind < MOST_STEP_KINDS; kind++)
        steps->family_of_kind[kind] = (uint8_t)kind;
    for (; splitter.kind < kind_count; splitter.kind++)
        while (kind_count < OTHER_KIND && split_off(&splitter, (uint8_t)kind_count))
            kind_count++;
    free(splitter.symbols);
    return true;
}

/* A pair in words: its label, why its sides belong together, and what differs between them. */
#include <math.h>

#include "cli/view/evidence/evidence.h"
#include "common/text.h"

static const char *phrase_reason(enum match_reason reason)
{
    static const char *const reasons[] = {
        [REASON_LAYER_NAMES] = "made of the same layers",
        [REASON_PLACE] = "at the same place in the step",
        [REASON_SITE] = "launched by the same line",
        [REASON_OPERATOR] = "under the same operator or range",
    };
    return reasons[reason] ? reasons[reason] : "";
}

struct pair_wording {
    struct prose *prose;
    const struct comparison *comparison;
    const struct pair *pair;
    const struct item *leads[SIDE_COUNT]; /* either can be NULL */
};

static size_t steady_count_of(const struct pair_wording *wording, int side)
{
    const struct pair_side *of = &wording->pair->of[side];
    size_t count = 0;
    for (size_t i = 0; i < of->count; i++)
        count +=
            wording->comparison->sides[side].profile.means[measure_of_calls(of->members[i])] > 0;
    return count;
}

static const char *with_others(const struct pair_wording *wording, int side, const char *name)
{
    size_t count = steady_count_of(wording, side);
    return count > 1 ? say(wording->prose, "%s and %zu more", name, count - 1) : name;
}

/* A label is true of all the steady kernels that it stands for: "gemm<bf16> and gemm<float>". */
static const char *label_of_side(const struct pair_wording *wording, int side)
{
    const struct side *own = &wording->comparison->sides[side];
    const struct pair_side *of = &wording->pair->of[side];
    const char *first = wording->leads[side]->label, *second = NULL;
    size_t others = 0;
    bool has_third = false;
    for (size_t i = 0; i < of->count; i++) {
        const char *label = own->members.items[of->members[i]].item->label;
        if (!(own->profile.means[measure_of_calls(of->members[i])] > 0) ||
            text_equals(label, first))
            continue;
        others++;
        has_third |= second && !text_equals(label, second);
        second = second ? second : label;
    }
    if (has_third)
        return say(wording->prose, "%s and %zu more", first, others);
    return second ? say(wording->prose, "%s and %s", first, second) : first;
}

static const char *label_of(const struct pair_wording *wording)
{
    const struct pair *pair = wording->pair;
    const struct item *a = wording->leads[SIDE_A];
    const struct item *b = wording->leads[SIDE_B];
    if (!a || !b)
        return pair_latest_lead(wording->comparison, pair)->item->label;
    if (pair->match == MATCH_REGROUPED)
        return say(wording->prose, "%s -> %s", with_others(wording, SIDE_A, a->label),
                   with_others(wording, SIDE_B, b->label));
    if (!kind_computes(pair->kind) &&
        (!text_equals(a->label, b->label) || steady_count_of(wording, SIDE_A) > 1 ||
         steady_count_of(wording, SIDE_B) > 1))
        return a->direction == COPY_UNKNOWN || pair->kind == WORK_MEMSET
                   ? work_kind_name(pair->kind)
                   : say(wording->prose, "%s %s", work_kind_name(pair->kind),
                         copy_direction_name(a->direction));
    const char *of[] = {label_of_side(wording, SIDE_A), label_of_side(wording, SIDE_B)};
    if (pair->match == MATCH_FAMILY && !text_equals(of[SIDE_A], of[SIDE_B]))
        return say(wording->prose, "%s -> %s", of[SIDE_A], of[SIDE_B]);
    return pair->is_other_shapes ? say(wording->prose, "%s, other shapes", of[SIDE_B]) : of[SIDE_B];
}

static const char *reason_for_transfers(const struct pair_wording *wording)
{
    const struct pair_side *of = wording->pair->of;
    if ((of[SIDE_A].calls == 0) != (of[SIDE_B].calls == 0))
        return of[SIDE_A].calls > 0 ? "only in A's steps" : "only in B's steps";
    enum memory_kind a = wording->leads[SIDE_A]->host_memory;
    enum memory_kind b = wording->leads[SIDE_B]->host_memory;
    bool differs = a != b && a != MEMORY_UNKNOWN && b != MEMORY_UNKNOWN;
    return differs
               ? say(wording->prose, "%s -> %s memory", memory_kind_name(a), memory_kind_name(b))
               : "";
}

static const char *reason_of(const struct pair_wording *wording)
{
    const struct pair *pair = wording->pair;
    struct prose *prose = wording->prose;
    if (!wording->leads[SIDE_A] || !wording->leads[SIDE_B])
        return wording->leads[SIDE_A] ? "only in A" : "only in B";
    enum provider providers[] = {wording->leads[SIDE_A]->provider,
                                 wording->leads[SIDE_B]->provider};
    if (providers[SIDE_A] != providers[SIDE_B] && providers[SIDE_A] && providers[SIDE_B])
        return say(prose, "provider %s -> %s", provider_name(providers[SIDE_A]),
                   provider_name(providers[SIDE_B]));
    if (pair->match == MATCH_EXACT)
        return "";
    if (!kind_computes(pair->kind))
        return reason_for_transfers(wording);
    size_t count = steady_count_of(wording, SIDE_A);
    if (pair->match == MATCH_REGROUPED)
        return say(prose, "regrouped: %zu %s%s -> %zu, %s", count, work_kind_name(pair->kind),
                   plural((double)count), steady_count_of(wording, SIDE_B),
                   phrase_reason(pair->reason));
    const char *a = wording->leads[SIDE_A]->identity.variant;
    const char *b = wording->leads[SIDE_B]->identity.variant;
    bool is_retyped = !text_equals(wording->leads[SIDE_A]->label, wording->leads[SIDE_B]->label);
    if (pair->match == MATCH_FAMILY && is_retyped && (!*a || !*b || text_equals(a, b)))
        return "family: the same operation in another data type";
    if (!*a || !*b || text_equals(a, b))
        return pair->match == MATCH_RENAMED ? "renamed: the same operation and data type"
                                            : "family: another kernel for the same operation";
    return say(prose, "%s: %s -> %s", match_name(pair->match), with_others(wording, SIDE_A, a),
               with_others(wording, SIDE_B, b));
}

static const char *add_change(struct prose *prose, const char *text, const char *what,
                              const char *a, const char *b)
{
    return text_equals(a, b) ? text
                             : say(prose, "%s%s%s %s -> %s", text, *text ? ", " : "", what, a, b);
}

static const char *add_shape_changes(struct prose *prose, const char *text,
                                     const struct launch_shape *a, const struct launch_shape *b)
{
    text =
        add_change(prose, text, "grid", figure_extent(a->grid).text, figure_extent(b->grid).text);
    text = add_change(prose, text, "block", figure_extent(a->block).text,
                      figure_extent(b->block).text);
    if (a->registers == 0 || b->registers == 0)
        return text;
    return add_change(prose, text, "registers", figure_count(a->registers).text,
                      figure_count(b->registers).text);
}

static const char *detail_of(const struct pair_wording *wording)
{
    struct prose *prose = wording->prose;
    const struct pair *pair = wording->pair;
    const struct pair_side *a = &pair->of[SIDE_A];
    const struct pair_side *b = &pair->of[SIDE_B];
    const char *text = "";
    if (pair->is_one_shape &&
        (!a->shape || !b->shape ||
         text_equals(figure_shape(&a->shape->shape).text, figure_shape(&b->shape->shape).text)))
        text = say(prose, "only at %s", figure_shape(&(a->shape ? a : b)->shape->shape).text);
    if (a->count == 0 || b->count == 0 || pair->kind == WORK_LAYER)
        return text;
    if (fabs(a->calls - b->calls) > LEAST_OWN_SHARE * fmax(a->calls, b->calls))
        text = add_change(prose, text, "calls", figure_count(a->calls).text,
                          figure_count(b->calls).text);
    if (a->calls == 0 || b->calls == 0 || pair->match == MATCH_REGROUPED)
        return text;
    double each[] = {a->ns / a->calls, b->ns / b->calls};
    if (fmax(fabs(a->calls - 1), fabs(b->calls - 1)) > LEAST_OWN_SHARE &&
        fabs(each[SIDE_A] - each[SIDE_B]) > LEAST_OWN_SHARE * fmin(each[SIDE_A], each[SIDE_B]))
        text = add_change(prose, text, "each", figure_time(each[SIDE_A]).text,
                          figure_time(each[SIDE_B]).text);
    return a->shape && b->shape ? add_shape_changes(prose, text, &a->shape->shape, &b->shape->shape)
                                : text;
}

void word_pairs(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        struct pair_wording wording = {&view->prose, comparison, pair, {NULL, NULL}};
        for (int side = 0; side < SIDE_COUNT; side++)
            wording.leads[side] =
                pair->of[side].count ? pair_lead(comparison, pair, side)->item : NULL;
        const char *label = label_of(&wording);
        const struct item *lead = pair_latest_lead(comparison, pair)->item;
        bool has_one_name =
            (pair->match == MATCH_EXACT || pair->match >= MATCH_ADDED) && label == lead->label;
        struct contrast contrast = contrast_of(comparison, pair);
        view->pairs[i] = (struct pair_view){
            .label = label,
            .full_label = has_one_name ? phrase_item(&view->prose, lead) : label,
            .reason = reason_of(&wording),
            .detail = detail_of(&wording),
            .why = {phrase_cause(&view->prose, &contrast, pair),
                    phrase_counters(&view->prose, &contrast, pair)},
        };
    }
}

/* The sentences under a row that say why its kernels differ. They name only what does. */
#include "cli/view/evidence/evidence.h"
#include "common/text.h"

static const double SAME_AMOUNT = 1.1;      /* the counters are no surer than this */
static const double LEAST_SHARE_MOVE = 0.2; /* of tensor-core use or occupancy */
static const double LEAST_TRAFFIC = 0.01;   /* bytes an instruction; below, it is noise */

static const char *join(struct prose *prose, const char *first, const char *joint,
                        const char *second)
{
    return *first && *second ? say(prose, "%s%s%s", first, joint, second) : *first ? first : second;
}

static const char *phrase_factor(struct prose *prose, double factor)
{
    return say(prose, factor >= 10 ? "%.0fx" : "%.2gx", factor);
}

static const char *phrase_target(struct prose *prose, const struct code_facts *code)
{
    return say(prose, code->origin == CODE_JIT ? "PTX for sm_%u, compiled at run time" : "sm_%u",
               code_target(code));
}

static const char *phrase_cap(struct prose *prose, const struct code_facts *code)
{
    return code->register_cap ? say(prose, "%u", code->register_cap) : "none";
}

static const char *phrase_other_code(struct prose *prose, const struct code_facts *a,
                                     const struct code_facts *b)
{
    const char *text = "";
    if (a->spills != b->spills && a->spills != UNKNOWN && b->spills != UNKNOWN)
        text = say(prose, "spills %s -> %s", figure_count((double)a->spills).text,
                   figure_count((double)b->spills).text);
    else if (a->frame_bytes != b->frame_bytes)
        text = say(prose, "stack frame %s -> %s", figure_bytes(a->frame_bytes).text,
                   figure_bytes(b->frame_bytes).text);
    if (*text && a->register_cap != b->register_cap)
        text = say(prose, "%s, register cap %s -> %s", text, phrase_cap(prose, a),
                   phrase_cap(prose, b));
    if (code_target(a) != code_target(b) || (a->origin == CODE_JIT) != (b->origin == CODE_JIT))
        text =
            join(prose, text, ", ",
                 say(prose, "built as %s -> %s", phrase_target(prose, a), phrase_target(prose, b)));
    if (a->toolkit != b->toolkit && a->toolkit && b->toolkit)
        text = join(prose, text, ", ",
                    say(prose, "CUDA %u.%u -> %u.%u", a->toolkit / 1000, a->toolkit % 1000 / 10,
                        b->toolkit / 1000, b->toolkit % 1000 / 10));
    if (!*text && a->bytes != b->bytes)
        text = say(prose, "%s -> %s", figure_bytes(a->bytes).text, figure_bytes(b->bytes).text);
    return join(prose, "other code", ": ", text);
}

static const char *phrase_layouts(struct prose *prose, enum layout a, enum layout b)
{
    if (a == b)
        return "lies otherwise in memory";
    bool was_dense = a == LAYOUT_CONTIGUOUS || a == LAYOUT_CHANNELS_LAST;
    return was_dense ? say(prose, "is no longer %s", layout_name(a))
                     : say(prose, "is now %s", layout_name(b));
}

/* The outer strides are long numbers, and are left out as far as both sides have them. */
static const char *phrase_strides(struct prose *prose, const struct tensor_info *own,
                                  const struct tensor_info *other)
{
    uint32_t from = 0;
    while (from + 2 < own->rank && own->strides[from] == other->strides[from])
        from++;
    const char *rest = phrase_numbers(prose, own->strides + from, own->rank - from);
    return from > 0 && *rest ? say(prose, "(..., %s", rest + 1) : rest;
}

static const char *phrase_other_operands(struct prose *prose, const struct contrast *contrast)
{
    const struct tensor_info *a = contrast->tensors[SIDE_A], *b = contrast->tensors[SIDE_B];
    const char *names[] = {contrast->calls[SIDE_A]->name, contrast->calls[SIDE_B]->name};
    if (contrast->tensor_change == TENSOR_SAME)
        return text_equals(names[SIDE_A], names[SIDE_B])
                   ? say(prose, "%s is given other arguments", names[SIDE_A])
                   : say(prose, "operator %s -> %s", names[SIDE_A], names[SIDE_B]);
    const char *operand = say(prose, "operand %u", a->position + 1);
    if (contrast->tensor_change == TENSOR_TYPE)
        return say(prose, "%s has another type: %s -> %s", operand, a->type, b->type);
    if (contrast->tensor_change == TENSOR_STRIDES)
        return say(prose, "%s %s: strides %s -> %s", operand,
                   phrase_layouts(prose, tensor_layout(a), tensor_layout(b)),
                   phrase_strides(prose, a, b), phrase_strides(prose, b, a));
    double factor = tensor_elements(b) / tensor_elements(a);
    return say(prose, "%s has %s: sizes %s -> %s", operand,
               isfinite(factor) && fabs(log(factor)) >= log(SAME_AMOUNT)
                   ? say(prose, "%s the elements", phrase_factor(prose, factor))
                   : "another shape",
               phrase_numbers(prose, a->sizes, a->rank), phrase_numbers(prose, b->sizes, b->rank));
}

const char *phrase_cause(struct prose *prose, const struct contrast *contrast,
                         const struct pair *pair)
{
    if (pair->match >= MATCH_REGROUPED)
        return "";
    const char *operands =
        contrast->operands == LIKENESS_DIFFERENT ? phrase_other_operands(prose, contrast) : "";
    if (contrast->code == LIKENESS_SAME)
        return contrast->operands == LIKENESS_SAME
                   ? "identical code and operands"
                   : join(prose, "identical code", ", but ", operands);
    /* That a kernel with another name has other code goes without saying. */
    bool says_code = contrast->code == LIKENESS_DIFFERENT &&
                     (pair->match == MATCH_EXACT || (contrast->fault && !*operands));
    return join(
        prose,
        says_code ? phrase_other_code(prose, contrast->codes[SIDE_A], contrast->codes[SIDE_B]) : "",
        "; ", operands);
}

static const char *phrase_move(struct prose *prose, const char *what, double a, double b)
{
    return fabs(a - b) >= LEAST_SHARE_MOVE
               ? say(prose, "%s %.0f%% -> %.0f%%", what, 100 * a, 100 * b)
               : "";
}

static const char *phrase_amounts(struct prose *prose, const struct usage *a, const struct usage *b,
                                  double scale)
{
    static const char *const names[] = {"memory traffic", "L2 traffic", "instructions"};
    double instructions = fmin(a->amounts[AMOUNT_INSTRUCTIONS], b->amounts[AMOUNT_INSTRUCTIONS]);
    const char *changed = "", *same = "";
    for (int i = AMOUNT_COUNT - 1; i >= 0; i--) {
        double least =
            i == AMOUNT_INSTRUCTIONS || isnan(instructions) ? 1 : LEAST_TRAFFIC * instructions;
        double factor = scale * b->amounts[i] / a->amounts[i];
        if (isnan(factor) || fmax(a->amounts[i], b->amounts[i]) < least)
            continue;
        if (fmin(a->amounts[i], b->amounts[i]) < least)
            changed = join(prose, changed, ", ",
                           say(prose, "%s %s -> %s", names[i], figure_bytes(a->amounts[i]).text,
                               figure_bytes(b->amounts[i]).text));
        else if (fabs(log(factor)) < log(SAME_AMOUNT))
            same = join(prose, same, " and ", names[i]);
        else
            changed = join(prose, changed, ", ",
                           say(prose, "%s the %s", phrase_factor(prose, factor), names[i]));
    }
    return *changed || !*same ? changed : say(prose, "the same %s", same);
}

const char *phrase_counters(struct prose *prose, const struct contrast *contrast,
                            const struct pair *pair)
{
    const struct usage *a = &contrast->usage[SIDE_A], *b = &contrast->usage[SIDE_B];
    if (a->calls == 0 || b->calls == 0)
        return "";
    /* Launches of several kernels compare only as a whole step's. */
    bool is_pooled = pair->of[SIDE_A].count > 1 || pair->of[SIDE_B].count > 1;
    double scale = is_pooled ? (b->calls * pair->of[SIDE_B].ns / b->ns) /
                                   (a->calls * pair->of[SIDE_A].ns / a->ns)
                             : 1;
    const char *text = phrase_move(prose, "use of tensor cores", a->shares[UNIT_TENSOR_CORES],
                                   b->shares[UNIT_TENSOR_CORES]);
    text = join(prose, text, ", ", phrase_amounts(prose, a, b, scale));
    text = join(prose, text, ", ", phrase_move(prose, "occupancy", a->occupancy, b->occupancy));
    const struct usage *slower = &contrast->usage[contrast->slower_side];
    return usage_is_bound(slower) ? join(prose, text, "; ",
                                         say(prose, "%s is %s", side_letter(contrast->slower_side),
                                             phrase_bound(prose, slower)))
                                  : text;
}

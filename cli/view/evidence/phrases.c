/* One kernel's evidence, as --kernel and the page list it. */
#include <inttypes.h>

#include "cli/view/evidence/evidence.h"

enum { MOST_CALLS_SHOWN = 3 };

const char *phrase_numbers(struct prose *prose, const int64_t *numbers, size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = say(prose, "%s%s%" PRId64, text, i ? ", " : "", numbers[i]);
    return say(prose, "(%s)", text);
}

const char *phrase_bound(struct prose *prose, const struct usage *usage)
{
    static const char *const units[] = {"memory",       "L2",     "instruction issue",
                                        "tensor cores", "memory", "compute"};
    enum unit unit = usage_busiest(usage);
    if (unit == UNIT_COUNT)
        return "";
    return say(prose,
               usage_is_bound(usage) ? "bound by %s (%s of the peak)"
                                     : "nothing is near its peak (%s: %s)",
               units[unit], figure_share(usage->shares[unit]).text);
}

static const char *phrase_code(struct prose *prose, const struct code_facts *code)
{
    const char *text = say(prose, "Code %016" PRIx64 ": %s for sm_%u", code->hash,
                           figure_bytes(code->bytes).text, code->sm);
    if (code->origin == CODE_JIT)
        text = say(prose, "%s, compiled at run time", text);
    if (code_target(code) != code->sm)
        text = say(prose, "%s from PTX for sm_%u", text, code->ptx_sm);
    if (code->toolkit)
        text =
            say(prose, "%s by CUDA %u.%u", text, code->toolkit / 1000, code->toolkit % 1000 / 10);
    text = say(prose, "%s; %u registers", text, code->registers);
    if (code->register_cap)
        text = say(prose, "%s of at most %u", text, code->register_cap);
    if (code->frame_bytes)
        text = say(prose, "%s, a stack frame of %s", text, figure_bytes(code->frame_bytes).text);
    if (code->spills != UNKNOWN)
        text = say(prose, "%s, %s spill%s", text,
                   code->spills ? figure_count((double)code->spills).text : "no",
                   plural((double)code->spills));
    return text;
}

static const char *phrase_call(struct prose *prose, const struct operator_call *call)
{
    const char *text = say(prose, "Operands of %s", call->name);
    for (size_t i = 0; i < call->tensor_count; i++) {
        const struct tensor_info *tensor = &call->tensors[i];
        enum layout layout = tensor_layout(tensor);
        text =
            say(prose, "%s%s %u is %s%s%s", text, i ? ";" : ":", tensor->position + 1, tensor->type,
                *tensor->type ? " " : "", phrase_numbers(prose, tensor->sizes, tensor->rank));
        if (layout > LAYOUT_CONTIGUOUS)
            text = say(prose, "%s with strides %s", text,
                       phrase_numbers(prose, tensor->strides, tensor->rank));
    }
    return text;
}

static const char *add_figure(struct prose *prose, const char *text, double value,
                              struct figure figure, const char *what)
{
    return isnan(value) ? text
                        : say(prose, "%s%s%s %s", text, *text ? ", " : "", figure.text, what);
}

static const char *phrase_usage(struct prose *prose, const struct usage *usage)
{
    const double *amounts = usage->amounts;
    double tensor = usage->shares[UNIT_TENSOR_CORES];
    const char *text = add_figure(prose, "", amounts[AMOUNT_MEMORY],
                                  figure_bytes(amounts[AMOUNT_MEMORY]), "of memory traffic");
    text = add_figure(prose, text, amounts[AMOUNT_L2], figure_bytes(amounts[AMOUNT_L2]),
                      "of L2 traffic");
    text = add_figure(prose, text, amounts[AMOUNT_INSTRUCTIONS],
                      figure_count(round(amounts[AMOUNT_INSTRUCTIONS])), "warp instructions");
    text = add_figure(prose, text, usage->occupancy, figure_share(usage->occupancy), "occupancy");
    text = add_figure(prose, text, tensor, figure_share(tensor), "use of tensor cores");
    const char *bound = phrase_bound(prose, usage);
    return say(prose, "Counters of a launch: %s%s%s", text, *text && *bound ? "; " : "", bound);
}

void describe_evidence(struct prose *prose, const struct item *item, sentences *list)
{
    const struct code_facts *code = item_code(item);
    if (code)
        say_into(prose, list, "%s.", phrase_code(prose, code));
    size_t most = list->count + MOST_CALLS_SHOWN;
    for (size_t i = 0; i < item->evidence_count; i++)
        for (size_t at = 0; at < item->evidence[i].call_count && list->count < most; at++)
            if (item->evidence[i].calls[at].tensor_count > 0)
                say_into(prose, list, "%s.", phrase_call(prose, &item->evidence[i].calls[at]));
    struct usage usage = usage_of_item(item);
    if (usage.calls > 0)
        say_into(prose, list, "%s.", phrase_usage(prose, &usage));
}

#include "cli/diff_options.h"

#include <stdio.h>

#include "cli/commands/command.h"
#include "cli/notice.h"
#include "cli/options.h"
#include "common/text.h"

const char diff_options_help[] =
    "  --fail-over N%    exit 1 if B is shown to be slower by more than N%, and 3 if\n"
    "                    that cannot be told\n"
    "  --metric NAME     compare wall, gpu, active, p99 or startup time (default: wall\n"
    "                    where both sides have a timeline and are not paced)\n"
    "  --mix ignore      the requests differ: compare each type of step with its like\n";

struct diff_options diff_defaults(void)
{
    return (struct diff_options){.view = {.digest = plan_defaults()},
                                 .comparison = {.parameters = &default_parameters},
                                 .limit = NAN};
}

static bool take_metric(struct diff_options *options, const char *name, struct error *err)
{
    for (enum metric metric = METRIC_WALL; metric < METRIC_COUNT; metric++) {
        if (text_equals(name, metric_name(metric))) {
            options->comparison.metric = metric;
            options->view.digest.wants_tail = metric == METRIC_P99;
            return true;
        }
    }
    return FAIL(err, "--metric takes wall, gpu, active, p99 or startup, not '%s'", name);
}

bool diff_options_take(struct diff_options *options, int option, const char *value,
                       struct error *err)
{
    switch (option) {
    case DIFF_OPERAND:
        return ARRAY_PUSH(&options->operands, err, value);
    case DIFF_VS:
        if (options->first_of_b > 0 || options->operands.count == 0)
            return FAIL(err, "--vs goes once, between A's runs and B's");
        options->first_of_b = options->operands.count;
        return true;
    case DIFF_FAIL_OVER:
        return parse_percentage(value, &options->limit) ||
               FAIL(err, "--fail-over takes a percentage such as 5%%, not '%s'", value);
    case DIFF_METRIC:
        return take_metric(options, value, err);
    case DIFF_MIX:
        options->comparison.ignores_mix = text_equals(value, "ignore");
        options->view.digest.requests_differ = options->comparison.ignores_mix;
        return options->comparison.ignores_mix || FAIL(err, "--mix takes ignore, not '%s'", value);
    default:
        return view_options_take(&options->view, option, value, err);
    }
}

bool diff_options_finish(struct diff_options *options, char **rest, struct error *err)
{
    for (; *rest; rest++)
        if (!diff_options_take(options, DIFF_OPERAND, *rest, err))
            return false;
    if (options->first_of_b == 0 && options->operands.count != 2)
        return FAIL(err, "give A and B, or several runs a side with --vs between them");
    if (options->first_of_b == options->operands.count)
        return FAIL(err, "give B's runs after --vs");
    options->first_of_b += options->first_of_b == 0;
    size_t from_stdin = 0;
    for (size_t i = 0; i < options->operands.count; i++)
        from_stdin += text_equals(options->operands.items[i], "-");
    return from_stdin <= 1 || FAIL(err, "only one run can come from standard input");
}

int apply_gate(const struct comparison *comparison, double limit)
{
    enum gate gate = isnan(limit) ? GATE_PASSED : comparison_gate(comparison, limit);
    if (gate == GATE_PASSED)
        return EXIT_DONE;
    fflush(stdout);
    notice("%s B is slower by more than %g%%",
           gate == GATE_FAILED ? "failed:" : "cannot tell whether", limit * 100);
    return gate == GATE_FAILED ? EXIT_SLOWER : EXIT_CANNOT_TELL;
}

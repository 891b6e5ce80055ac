#include "analyzer/rules/rules.h"

#include "common/text.h"

const struct rule *const all_rules[] = {
#define RULE(name) &rule_##name,
#include "analyzer/rules/list.h"
#undef RULE
    NULL,
};

void rule_add(struct rule_context *context, struct finding finding)
{
    finding.rule = context->rule;
    context->ok = context->ok && ARRAY_PUSH(&context->findings->list, context->err, finding);
}

double rule_cost_ns(const struct rule_context *context)
{
    return context->digest->profile.means[MEASURE_RECOVERABLE + context->rule->cost];
}

void rule_add_by_cost(struct rule_context *context, struct finding finding, double least_share)
{
    finding.cost_ns = rule_cost_ns(context);
    finding.fires =
        finding.cost_ns > 0 && finding.cost_ns >= least_share * digest_step_ns(context->digest);
    finding.places = context->digest->places[context->rule->cost];
    rule_add(context, finding);
}

static bool comes_before(const struct finding *a, const struct finding *b)
{
    if (a->fires != b->fires)
        return a->fires;
    if (a->phase != b->phase)
        return a->phase < b->phase;
    return a->cost_ns > b->cost_ns || (isnan(b->cost_ns) && !isnan(a->cost_ns));
}

bool findings_of_run(struct findings *findings, const struct digest *digest, struct error *err)
{
    *findings = (struct findings){0};
    struct rule_context context = {digest, NULL, findings, err, true};
    for (const struct rule *const *rule = all_rules; *rule; rule++) {
        context.rule = *rule;
        if (context.rule->assess)
            context.rule->assess(&context);
    }
    /* An insertion sort, which keeps the rules' order among equals. */
    struct finding *list = findings->list.items;
    for (size_t i = 0; i < findings->list.count; i++) {
        struct finding finding = list[i];
        size_t at = i;
        for (; at > 0 && comes_before(&finding, &list[at - 1]); at--)
            list[at] = list[at - 1];
        list[at] = finding;
        findings->fired_count += finding.fires;
    }
    return context.ok;
}

void findings_free(struct findings *findings)
{
    ARRAY_FREE(&findings->list);
}

const struct finding *findings_find(const struct findings *findings, const struct rule *rule,
                                    const char *subject)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        if (finding->rule == rule &&
            (!subject || (finding->subject && text_equals(finding->subject, subject))))
            return finding;
    }
    return NULL;
}

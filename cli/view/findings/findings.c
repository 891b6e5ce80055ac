/* Which findings show, and the words that every rule's have. */
#include "cli/view/findings/wording.h"
#include "common/text.h"

/* In the order of all_rules. */
static struct finding_words (*const wordings[])(const struct wording *) = {
#define RULE(name) word_##name,
#include "analyzer/rules/list.h"
#undef RULE
};

struct finding_words word_finding(struct view *view, const struct finding *finding, int side)
{
    size_t at = 0;
    while (all_rules[at] != finding->rule)
        at++;
    return wordings[at](&(struct wording){&view->prose, finding, view->digests[side], side, view});
}

static void list_finding(struct view *view, const struct finding *finding,
                         const struct change *change, const char *cost)
{
    struct prose *prose = &view->prose;
    struct finding_words words = word_finding(view, finding, change ? change->worse_side : SIDE_A);
    const struct blamed_places *places = &finding->places;
    struct finding_view entry = {
        .finding = finding,
        .change = change,
        .evidence = words.evidence,
        .fix = words.fix,
        .is_shown = true,
        .cost = cost,
        .shown_evidence = words.evidence,
        .shows_fix = true,
        .place = places->count ? phrase_place(prose, &places->items[0].place) : "",
    };
    for (size_t i = 1; i < places->count; i++)
        entry.other_places[i - 1] =
            say(prose, "Also %s (%s of it).", phrase_place(prose, &places->items[i].place),
                figure_share(places->items[i].share).text);
    prose->ok = prose->ok && ARRAY_PUSH(&view->findings, prose->err, entry);
}

static const char *cost_of_finding(struct prose *prose, const struct digest *digest,
                                   const struct finding *finding)
{
    if (isnan(finding->cost_ns))
        return "";
    if (finding->phase == PHASE_STARTUP)
        return say(prose, "%s, once, at start-up", figure_time(finding->cost_ns).text);
    return say(prose, "%s%s%s (%s)", figure_time(finding->cost_ns).text,
               digest->has_steps ? " a " : "", digest->has_steps ? unit_of_run(digest) : "",
               figure_share(finding->cost_ns / digest_step_ns(digest)).text);
}

void word_run_findings(struct view *view, const struct findings *findings)
{
    for (size_t i = 0; i < findings->fired_count; i++) {
        const struct finding *finding = &findings->list.items[i];
        list_finding(view, finding, NULL,
                     cost_of_finding(&view->prose, view->digests[SIDE_A], finding));
    }
}

static const char *cost_of_change(struct prose *prose, const struct comparison *comparison,
                                  const struct change *change)
{
    const double *cost = change->cost_ns;
    if (isnan(cost[SIDE_A]))
        return say(prose, "on %s", side_letter(change->worse_side));
    const char *when = change->finding.phase == PHASE_STARTUP ? ", once"
                       : comparison->by_step ? say(prose, " a %s", unit_of_diff(comparison))
                                             : "";
    return say(prose, "%s -> %s%s", figure_time(cost[SIDE_A]).text, figure_time(cost[SIDE_B]).text,
               when);
}

void word_changes(struct view *view)
{
    for (size_t i = 0; i < view->diff_findings->changes.count; i++) {
        const struct change *change = &view->diff_findings->changes.items[i];
        list_finding(view, &change->finding, change,
                     cost_of_change(&view->prose, view->comparison, change));
        /* The headline means something else where its steps are not the same work. */
        if (change->finding.rule == &rule_more_work && view->prose.ok)
            say_into(&view->prose, &view->remarks, "%s", view->findings.items[i].evidence);
    }
}

void choose_changes(struct view *view)
{
    for (size_t i = 0; i < view->findings.count; i++) {
        struct finding_view *entry = &view->findings.items[i];
        const struct change *change = entry->change;
        bool has_cost = !isnan(change->cost_ns[SIDE_A]);
        /* A cost that fell while the step grew has only moved to another rule. */
        bool has_moved = has_cost && change->finding.phase == PHASE_STEADY &&
                         view->comparison->verdict == VERDICT_SLOWER &&
                         change->worse_side == SIDE_A;
        entry->is_shown =
            view->options.all || !(has_moved || sentences_hold(&view->remarks, entry->evidence));
        entry->shows_fix = change->worse_side == SIDE_B;
        /* Advice can have a kernel's label before the fix. */
        for (size_t at = 0; at < view->advice.count; at++)
            entry->shows_fix &= !text_ends_with(view->advice.items[at], entry->fix);
        if (change->is_of_one_side && has_cost)
            entry->shown_evidence =
                say(&view->prose, "On %s: %s", side_letter(change->worse_side), entry->evidence);
    }
}

static void add_detail(struct view *view, const char *text)
{
    add_paragraph(view, (struct paragraph){PARAGRAPH_DETAIL, .text = text});
}

void add_findings(struct view *view, const char *title)
{
    size_t shown = 0;
    for (size_t i = 0; i < view->findings.count; i++) {
        const struct finding_view *entry = &view->findings.items[i];
        if (!entry->is_shown)
            continue;
        if (shown++ == 0)
            add_section(view, TOPIC_FINDINGS, title);
        const char *heading =
            say(&view->prose, "%s%s%s%s%s", entry->finding->rule->name, *entry->place ? " " : "",
                entry->place, *entry->cost ? ": " : "", entry->cost);
        add_paragraph(view, (struct paragraph){PARAGRAPH_HEADING, STYLE_STRONG, .text = heading});
        add_detail(view, entry->shown_evidence);
        for (size_t at = 0; at < COUNT_OF(entry->other_places) && entry->other_places[at]; at++)
            add_detail(view, entry->other_places[at]);
        if (entry->shows_fix)
            add_detail(view, say(&view->prose, "Fix: %s", entry->fix));
    }
}

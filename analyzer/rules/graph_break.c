/* After a graph break, torch.compile goes on in a function that it names for the break's line. */
#include "analyzer/rules/changes.h"
#include "common/text.h"

enum { MOST_BREAKS = 256 };

/* "torch_dynamo_resume_in_forward_at_11", each name once. */
static size_t list_breaks(const struct contexts *contexts, const struct context **breaks)
{
    size_t count = 0;
    for (size_t i = 0; i < contexts->count && count < MOST_BREAKS; i++) {
        const struct context *frame = &contexts->items[i];
        if (frame->kind != CONTEXT_FRAME ||
            !text_starts_with(frame->name, "torch_dynamo_resume_in_"))
            continue;
        size_t at = 0;
        while (at < count && !text_equals(breaks[at]->name, frame->name))
            at++;
        if (at == count)
            breaks[count++] = frame;
    }
    return count;
}

struct call_site find_new_graph_break(const struct comparison *comparison)
{
    const struct contexts *of_a = &comparison->sides[SIDE_A].typical->contexts;
    const struct context *a[MOST_BREAKS], *b[MOST_BREAKS];
    size_t a_count = list_breaks(of_a, a);
    size_t b_count = list_breaks(&comparison->sides[SIDE_B].typical->contexts, b);
    /* An edit that only moves a break gives it another name, so B must have more of them. */
    for (size_t i = 0; of_a->has_frames && b_count > a_count && i < b_count; i++) {
        size_t at = 0;
        while (at < a_count && !text_equals(a[at]->name, b[i]->name))
            at++;
        if (at == a_count)
            return (struct call_site){b[i]->file, b[i]->name,
                                      (uint32_t)strtoul(strrchr(b[i]->name, '_') + 1, NULL, 10)};
    }
    return (struct call_site){0};
}

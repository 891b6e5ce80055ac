/* Stacks for flame graph viewers: one line for each, with its microseconds. */
#include <math.h>

#include "analyzer/account/contexts/contexts.h"
#include "analyzer/plan/options.h"
#include "cli/export/export.h"
#include "cli/view/contexts.h"
#include "cli/view/safe_text.h"
#include "common/text.h"

/* A semicolon would start another frame, and a line break another stack. */
static void write_name(FILE *out, const char *text)
{
    char name[1024];
    snprintf(name, sizeof name, "%s", text);
    safe_text_in_place(name);
    for (char *at = name; (at = strchr(at, ';'));)
        *at = ',';
    fputs(name, out);
}

/* A tree of contexts is of bounded depth. */
static void write_stack(FILE *out, const struct context *node) /* NOLINT(misc-no-recursion) */
{
    if (!node)
        return;
    write_stack(out, node->parent);
    fputc(';', out);
    if (node->kind != CONTEXT_FRAME) {
        write_name(out, node->kind == CONTEXT_IDLE ? phrase_idle(node) : node->name);
        return;
    }
    write_name(out, node->module);
    fputs(node->module[0] ? "." : "", out);
    write_name(out, node->name[0] ? node->name : "?");
    fputs(" (", out);
    write_name(out, text_base_name(node->file));
    if (node->line)
        fprintf(out, ":%u", node->line);
    fputc(')', out);
}

static bool write_lane(FILE *out, const struct lane *lane, size_t *written, struct error *err)
{
    struct steps steps = {0};
    struct arena arena = {0};
    struct contexts contexts = {0};
    struct idle_evidence evidence;
    struct context_scope scope = {lane, &steps.list, 1, INT64_MAX};
    bool ok =
        steps_finish(&steps, lane, err) && contexts_make(&contexts, &evidence, &scope, &arena, err);
    for (const struct context *leaf = contexts.items; ok && leaf < ARRAY_END(&contexts); leaf++) {
        if (leaf->ns < 500)
            continue;
        fputs(leaf->kind == CONTEXT_IDLE ? "GPU idle" : "GPU work", out);
        write_stack(out, leaf);
        fprintf(out, " %.0f\n", leaf->ns / 1000);
    }
    *written += contexts.count;
    steps_free(&steps);
    arena_free(&arena);
    return ok;
}

bool export_folded(const struct export *export, FILE *out, struct error *err)
{
    lane_list lanes = {0};
    size_t written = 0;
    struct plan_options options = plan_defaults();
    bool ok = lanes_find(&lanes, &export->selection, &export->tables, &options, err);
    for (size_t i = 0; ok && i < lanes.count; i++)
        ok = write_lane(out, &lanes.items[i], &written, err);
    lanes_free(&lanes);
    return ok &&
           (written > 0 ||
            FAIL(
                err,
                "%s: this %s has no GPU work with stacks or operators; 'cudelta record' keeps them",
                export->run->name, export->run->format));
}

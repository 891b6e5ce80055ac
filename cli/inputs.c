#include "cli/inputs.h"

#include <sys/stat.h>

#include "analyzer/account/account.h"
#include "analyzer/series/align.h"
#include "cli/notice.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "common/text.h"
#include "parser/model/operators.h"

static bool add_digest(struct digest_set *set, struct digest *digest, struct error *err)
{
    if (digest && ARRAY_PUSH(set, err, digest))
        return true;
    digest_free(digest);
    return false;
}

static bool load_stored(struct inputs *inputs, struct input *input, unsigned run_number,
                        enum digest_depth depth, struct error *err)
{
    if (run_number > 1)
        return FAIL(err, "there is no run %u: a digest holds one", run_number);
    if (!add_digest(&inputs->digests, digest_read(input, depth, err), err))
        return false;
    inputs->stored_count++;
    return true;
}

/* A pipe can be opened only once, so the parser gets the input that was looked at here. */
bool inputs_load(struct inputs *inputs, const char *path, unsigned run_number,
                 const struct selection_options *selection, enum digest_depth depth,
                 struct error *err)
{
    struct load_options options = {
        .run_number = run_number, .from = selection->from, .to = selection->to};
    struct stat status;
    bool is_stdin = text_equals(path, "-");
    if (!is_stdin && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return load_argument(path, options, &inputs->runs, err);
    struct input *input = input_open(path, err);
    options.input = input;
    bool ok;
    if (input && !input_is_digest(input))
        ok = load_argument(path, options, &inputs->runs, err);
    else
        ok = (input && output_file_protect(path, err) &&
              load_stored(inputs, input, run_number, depth, err)) ||
             FAIL_WITHIN(err, "%s", is_stdin ? "standard input" : path);
    input_close(input);
    return ok;
}

void inputs_free(struct inputs *inputs)
{
    run_set_free(&inputs->runs);
    digest_set_free(&inputs->digests);
    inputs->stored_count = 0;
}

/* Options that the user left out become the digest's, and others must be the digest's already. */
static bool adopt_options(struct plan_options *options, const struct digest *digest, bool fills_in,
                          struct error *err)
{
    struct selection_options *wanted = &options->selection;
    const struct selection_options *own = &digest->selection;
    if (fills_in) {
        options->step_name = options->step_name ? options->step_name : digest->step_name;
        wanted->range_name = wanted->range_name ? wanted->range_name : own->range_name;
        wanted->from = wanted->from != UNKNOWN ? wanted->from : own->from;
        wanted->to = wanted->to != UNKNOWN ? wanted->to : own->to;
    }
    const char *option = !text_equals_nullable(options->step_name, digest->step_name) ? "--step"
                         : !text_equals_nullable(wanted->range_name, own->range_name) ? "--range"
                         : wanted->from != own->from                                  ? "--from"
                         : wanted->to != own->to                                      ? "--to"
                                                                                      : NULL;
    return !option ||
           FAIL(err,
                "%s: this digest was made with another %s or with none, and cannot be cut anew; "
                "export its trace again with that option",
                digest->info.name, option);
}

static bool digest_apart(struct digest_set digests[SIDE_COUNT], struct inputs sides[SIDE_COUNT],
                         struct plan_options options, struct error *err)
{
    size_t seen = 0;
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < digests[side].count; i++)
            if (!adopt_options(&options, digests[side].items[i], seen++ == 0, err))
                return false;
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side].runs.count; i++)
            if (!add_digest(&digests[side], digest_new(sides[side].runs.items[i], &options, err),
                            err))
                return false;
    return true;
}

bool inputs_digest(struct digest_set digests[SIDE_COUNT], struct inputs sides[SIDE_COUNT],
                   const struct plan_options *options, const struct comparison_options *comparison,
                   struct error *err)
{
    struct run_set runs[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        runs[side] = sides[side].runs;
        digests[side] = sides[side].digests;
        while (digests[side].count > sides[side].stored_count)
            digest_free(digests[side].items[--digests[side].count]);
    }
    bool ok =
        sides[SIDE_A].stored_count + sides[SIDE_B].stored_count > 0
            ? digest_apart(digests, sides, *options, err) && digests_align(digests, comparison, err)
            : operators_align(runs, SIDE_COUNT, err) &&
                  digests_make(digests, runs, SIDE_COUNT, options, err);
    for (int side = 0; side < SIDE_COUNT; side++)
        sides[side].digests = digests[side];
    return ok;
}

struct digest *digest_of_argument(const char *path, unsigned run_number,
                                  const struct plan_options *options, enum digest_depth depth,
                                  struct error *err)
{
    struct inputs inputs = {0};
    struct plan_options adopted = *options;
    struct digest *digest = NULL;
    bool ok = inputs_load(&inputs, path, run_number, &options->selection, depth, err);
    print_warnings(&inputs.runs);
    if (ok && inputs.stored_count == 0)
        digest = digest_new(inputs.runs.items[0], options, err);
    else if (ok && adopt_options(&adopted, inputs.digests.items[0], true, err))
        digest = inputs.digests.items[--inputs.digests.count];
    if (digest && inputs.runs.count > 1)
        notice("%s holds %zu runs; this is the first (choose with --run N)", path,
               inputs.runs.count);
    inputs_free(&inputs);
    return digest;
}

bool keep_cut(struct plan_options *options, const struct digest *digest, struct arena *arena,
              struct error *err)
{
    options->selection = digest->selection;
    options->step_name = digest->step_name;
    return arena_copy_string(arena, &options->selection.range_name, err) &&
           arena_copy_string(arena, &options->step_name, err);
}

#include "cli/view_options.h"

#include "cli/options.h"
#include "common/quantity.h"
#include "common/text.h"

const char view_options_help[] =
    "  --json            print JSON, for scripts\n"
    "  --markdown        print Markdown, for a forum post or a pull request\n"
    "  --html FILE       write a self-contained page\n"
    "  --force           overwrite FILE even if it is not a page that cudelta wrote\n"
    "  --all             show every row and table\n"
    "  --by LEVEL        share the time out by kernel, operator, module, function or\n"
    "                    package\n"
    "  --top N           show N rows of each table\n"
    "  --kernel PATTERN  show the full names, distribution and launch shapes of the\n"
    "                    kernels whose name or label holds PATTERN (* is a wildcard)\n"
    "  --step NAME       take each range called NAME as one step\n"
    "  --range NAME      look only at the work launched inside ranges called NAME\n"
    "  --from TIME       look only at the work launched from TIME after the first\n"
    "  --to TIME         event, and before TIME (2.5s, 300ms)\n"
    "  --run N           take the Nth run of a file that holds several\n"
    "  -h, --help        print this help\n";

static bool take_format(struct view_options *options, enum output_format format, struct error *err)
{
    if (options->format != OUTPUT_TEXT && options->format != format)
        return FAIL(err, "choose one of --json, --markdown and --html");
    options->format = format;
    return true;
}

static bool take_time(struct selection_options *selection, int64_t *time, const char *value,
                      struct error *err)
{
    if (!quantity_parse_duration(value, time))
        return FAIL(err, "'%s' is not a time such as 2.5s or 300ms", value);
    return selection->to == UNKNOWN || selection->from < selection->to ||
           FAIL(err, "--from must come before --to");
}

static bool take_level(enum level *level, const char *value, struct error *err)
{
    for (*level = LEVEL_KERNEL; *level < LEVEL_COUNT; ++*level)
        if (text_equals(value, level_name(*level)))
            return true;
    return FAIL(err, "--by takes kernel, operator, module, function or package, not '%s'", value);
}

bool view_options_take(struct view_options *options, int option, const char *value,
                       struct error *err)
{
    struct selection_options *selection = &options->digest.selection;
    switch (option) {
    case VIEW_JSON:
        return take_format(options, OUTPUT_JSON, err);
    case VIEW_MARKDOWN:
        return take_format(options, OUTPUT_MARKDOWN, err);
    case VIEW_HTML:
        options->html_path = value;
        return take_format(options, OUTPUT_HTML, err);
    case VIEW_FORCE:
        options->force = true;
        return true;
    case VIEW_ALL:
        options->all = true;
        return true;
    case VIEW_BY:
        return take_level(&options->by, value, err);
    case VIEW_TOP:
        return parse_positive(value, &options->top) ||
               FAIL(err, "--top takes a number from 1, not '%s'", value);
    case VIEW_KERNEL:
        options->kernel_pattern = value;
        return true;
    case VIEW_STEP:
        options->digest.step_name = value;
        return true;
    case VIEW_RANGE:
        selection->range_name = value;
        return true;
    case VIEW_FROM:
        return take_time(selection, &selection->from, value, err);
    case VIEW_TO:
        return take_time(selection, &selection->to, value, err);
    default:
        return parse_positive(value, &options->run_number) ||
               FAIL(err, "--run takes a number from 1, not '%s'", value);
    }
}

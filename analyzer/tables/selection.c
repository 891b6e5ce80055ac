#include "analyzer/tables/selection.h"

#include <ctype.h>

#include "common/text.h"

size_t range_stem_length(const char *name)
{
    size_t full = strlen(name);
    size_t length = full;
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    if (length == full)
        return full;
    while (length > 0 && strchr("#_-:= ", name[length - 1]))
        length--;
    return length ? length : full;
}

bool range_name_matches(const char *name, const char *wanted)
{
    if (!text_starts_with(name, wanted))
        return false;
    const char *rest = name + strlen(wanted);
    if (*rest == '\0')
        return true;
    return strlen(wanted) >= range_stem_length(name) && range_stem_length(wanted) == strlen(wanted);
}

static bool choose_ranges(struct selection *selection, const char *name, struct error *err)
{
    const struct run *run = selection->run;
    int64_t covered_until = INT64_MIN;
    for (uint32_t id = 0; id < run->ranges.count; id++) {
        const struct range *range = &run->ranges.items[id];
        if (range->end <= covered_until || !range_name_matches(run_string(run, range->name), name))
            continue;
        if (!ARRAY_PUSH(&selection->ranges, err, id))
            return false;
        covered_until = range->end;
    }
    return selection->ranges.count > 0 ||
           FAIL(err, "it has no range named '%s'; 'cudelta report --all' lists its ranges", name);
}

static int64_t time_after_start(const struct run *run, int64_t offset, int64_t otherwise)
{
    if (offset == UNKNOWN)
        return otherwise;
    return offset > run->end - run->start ? run->end + 1 : run->start + offset;
}

bool selection_make(struct selection *selection, const struct run *run,
                    const struct selection_options *options, struct error *err)
{
    *selection = (struct selection){
        .run = run,
        .is_everything = !options->range_name && options->from == UNKNOWN && options->to == UNKNOWN,
        .from = time_after_start(run, options->from, INT64_MIN),
        .to = time_after_start(run, options->to, INT64_MAX),
        .by_range = options->range_name != NULL,
    };
    if (!selection->is_everything && !(run->holds & HOLDS_TIMELINE))
        return FAIL(err, "--from, --to and --range need a timeline, which this %s lacks",
                    run->format);
    return !options->range_name || choose_ranges(selection, options->range_name, err);
}

void selection_free(struct selection *selection)
{
    ARRAY_FREE(&selection->ranges);
}

bool selection_holds(const struct selection *selection, int64_t time)
{
    if (time < selection->from || time >= selection->to)
        return false;
    if (!selection->by_range)
        return true;
    const struct range *ranges = selection->run->ranges.items;
    size_t low;
    BISECT(low, selection->ranges.count, ranges[selection->ranges.items[low]].start > time);
    return low > 0 && time <= ranges[selection->ranges.items[low - 1]].end;
}

/* What to try for a kernel, given its evidence; and how to get the evidence that is missing. */
#include <ctype.h>
#include <strings.h>

#include "cli/view/evidence/evidence.h"
#include "common/facts.h"
#include "common/text.h"

#define IDENTIFIER "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum { MOST_LAUNCHES = 20, LONGEST_WORD = 100 };

const char *advice_from_evidence(struct prose *prose, const struct item *item)
{
    static const char *const by_unit[] = {
        [UNIT_MEMORY] = "move fewer bytes, with a smaller type or by fusing it with its neighbours",
        [UNIT_L2] = "make neighbouring threads read neighbouring addresses",
        [UNIT_INSTRUCTIONS] = "give it less to compute, or cheaper arithmetic",
        [UNIT_TENSOR_CORES] = "only a lower precision or smaller sizes will help",
        [UNIT_MEMORY_SYSTEM] = "move fewer bytes, or in a better order",
        [UNIT_COMPUTE] = "give it less to compute, or cheaper arithmetic",
    };
    /* A library's kernels spill a little by design. Instructions take 16 bytes from Volta on. */
    const struct code_facts *code = item_code(item);
    if (code && code->spills != UNKNOWN && 20 * code->spills > code->bytes / 16)
        return say(prose, "It spills registers in %s instructions%s.",
                   figure_count((double)code->spills).text,
                   code->register_cap
                       ? say(prose, ": raise or remove its cap of %u", code->register_cap)
                       : ": keep fewer values alive, or unroll less");
    struct usage usage = usage_of_item(item);
    if (usage_busiest(&usage) == UNIT_COUNT)
        return NULL;
    if (usage_is_bound(&usage))
        return say(prose, "It is %s: %s.", phrase_bound(prose, &usage),
                   by_unit[usage_busiest(&usage)]);
    return say(
        prose,
        "It waits on latency, as %s: look for scattered reads, atomics and barriers, or give "
        "it more warps.",
        phrase_bound(prose, &usage));
}

/* The function's bare name; for a launcher, also the first word after it that names its operation.
 */
static const char *pattern_for(struct prose *prose, const struct item *item)
{
    const char *name = item->identity.demangled;
    const char *anonymous = "(anonymous namespace)";
    const char *end = name + strcspn(name, "<(");
    while (text_starts_with(end, anonymous))
        end += strlen(anonymous) + strcspn(end + strlen(anonymous), "<(");
    const char *start = end;
    while (start > name && end - start < LONGEST_WORD && strchr(IDENTIFIER, start[-1]))
        start--;
    const char *function = say(prose, "%.*s", (int)(end - start), start);
    const char *operation = item->identity.operation;
    const char *word =
        say(prose, "%.*s", (int)strspn(operation, "abcdefghijklmnopqrstuvwxyz"), operation);
    const char *found = *word && !strcasestr(function, word) ? strcasestr(end, word) : NULL;
    return found ? say(prose, "%s.*%.*s", function, (int)strlen(word), found) : function;
}

static const char *pattern_for_pair(struct prose *prose, const struct comparison *comparison,
                                    const struct pair *pair)
{
    const char *b = pattern_for(prose, pair_latest_lead(comparison, pair)->item);
    const struct member *lead = pair_lead(comparison, pair, SIDE_A);
    const char *a = lead ? pattern_for(prose, lead->item) : b;
    return !*a || text_equals(a, b) ? b : say(prose, "%s|%s", a, b);
}

static bool can_sample(const struct digest *digest)
{
    const struct device_info *device = digest_device(digest);
    const char *cupti = info_fact(&digest->info, FACT_CUPTI);
    return digest->info.is_native && digest->info.deep_stretches == 0 && cupti &&
           strverscmp(cupti, "12.6") >= 0 &&
           device->capability_major * 10 + device->capability_minor >= 75;
}

const char *advice_for_counters(struct view *view, const struct pair *pair)
{
    struct prose *prose = &view->prose;
    const struct comparison *comparison = view->comparison;
    const struct digest *digest = comparison->sides[SIDE_B].typical;
    const char *label = pair_latest_lead(comparison, pair)->item->label;
    if (can_sample(comparison->sides[SIDE_A].typical) && can_sample(digest))
        return say(prose,
                   "Record both sides with 'cudelta record --deep', and the diff compares the "
                   "operands and counters of %s.",
                   label);
    const char *pattern = pattern_for_pair(prose, comparison, pair);
    double calls = fmax(ceil(pair->of[SIDE_B].calls), 1);
    double skipped = digest->has_steps && digest->step_count > 3 ? 2 * calls : 0;
    uint32_t capability = digest_device(digest)->capability_major;
    const char *sudo = info_is_jetson(&digest->info) ? "sudo " : "";
    if (!*pattern)
        return NULL;
    if (capability ? capability < 7 : text_starts_with(digest->info.format, "nvprof"))
        view->command =
            say(prose,
                "%snvprof --kernels '::%s:%.0f' --metrics inst_executed,achieved_occupancy,"
                "l2_read_transactions,l2_write_transactions --log-file counters.txt COMMAND",
                sudo, pattern, skipped + 1);
    else
        view->command = say(
            prose,
            "%sncu --kernel-name-base demangled -k 'regex:%s' -s %.0f -c %.0f --set full "
            "--cache-control none --clock-control none --page raw --csv --log-file counters.csv "
            "COMMAND",
            sudo, pattern, skipped, fmin(calls, MOST_LAUNCHES));
    return say(prose,
               "For the counters of %s, run this on each side, put its output in a folder with "
               "that side's file, and compare the two folders:",
               label);
}

#include "parser/folder/part.h"

#include <ctype.h>
#include <math.h>

#include "common/facts.h"
#include "common/text.h"

/* Ranks are further apart than this only if they are of different jobs, whatever the hosts' clocks.
 */
#define JOB_SLACK_NS (INT64_C(600) * 1000 * 1000 * 1000)
/* The number in a name can be another kind of rank, such as LoRA's, in runs made one after another.
 */
#define GUESSED_JOB_SLACK_NS (INT64_C(10) * 1000 * 1000 * 1000)

static void count_work(struct part *part, uint32_t work, int64_t count, int64_t time)
{
    enum work_kind kind = run_work(part->run, work)->kind;
    if (kind != WORK_KERNEL && kind != WORK_COPY && kind != WORK_LAYER)
        return;
    enum content content = kind == WORK_KERNEL ? CONTENT_KERNELS
                           : kind == WORK_COPY ? CONTENT_COPIES
                                               : CONTENT_LAYERS;
    part->contents |= CONTENT_BIT(content);
    /* A log leaves out the layers that took no time, so they are not counted. */
    part->amounts[content].count += kind == WORK_LAYER ? 0 : (double)count;
    part->amounts[content].time += (double)time;
}

static void place_in_time(struct part *part)
{
    const struct run *run = part->run;
    int64_t first = TIME_LIMIT, last = -TIME_LIMIT;
    for (size_t op = 0; op < run->ops.count; op++) {
        first = run->ops.start[op] < first ? run->ops.start[op] : first;
        last = run->ops.end[op] > last ? run->ops.end[op] : last;
    }
    bool is_known = run->epoch != UNKNOWN && run->ops.count > 0 && run->epoch + last < TIME_LIMIT;
    part->first = is_known ? run->epoch + first : UNKNOWN;
    part->last = is_known ? run->epoch + last : UNKNOWN;
}

/* As in report_rank3.sqlite, for a file that does not say. */
static void take_rank_from_name(struct part *part)
{
    struct process *process = part->run->processes.items;
    if (part->run->processes.count != 1 || process->rank != UNKNOWN)
        return;
    for (const char *at = part->file; !part->has_guessed_rank && (at = strcasestr(at, "rank"));) {
        at += strlen("rank");
        at += strspn(at, "-_.");
        part->has_guessed_rank = isdigit((unsigned char)*at);
        process->rank = part->has_guessed_rank ? strtoll(at, NULL, 10) : UNKNOWN;
    }
}

void part_describe(struct part *part)
{
    const struct run *run = part->run;
    const struct summary *summary = &run->summary;
    const bool holds[CONTENT_COUNT] = {
        [CONTENT_KERNELS] = run->holds & HOLDS_KERNELS,
        [CONTENT_COPIES] = run->holds & HOLDS_COPIES,
        [CONTENT_BENCHMARK] = run->holds & HOLDS_BENCHMARK,
        [CONTENT_CALLS] = run->calls.count || summary->apis.count,
        [CONTENT_RANGES] = run->ranges.count || summary->ranges.count,
        [CONTENT_SIZES] = summary->sizes.count > 0,
    };
    for (int content = 0; content < CONTENT_COUNT; content++)
        part->contents |= holds[content] ? CONTENT_BIT(content) : 0;
    for (size_t op = 0; op < run->ops.count; op++)
        count_work(part, run->ops.work[op], 1, run->ops.end[op] - run->ops.start[op]);
    for (size_t i = 0; i < summary->work.count; i++) {
        const struct summary_row *row = &summary->work.items[i];
        count_work(part, row->subject, row->timing.count, row->timing.total);
        part->has_cut_names |= row->name_is_cut;
    }
    part->amounts[CONTENT_BENCHMARK].time = (double)run->benchmark.phases[QUERY_COMPUTE].mean;
    place_in_time(part);
    take_rank_from_name(part);
}

/* Each trait outweighs all that follow it. */
static unsigned fullness(const struct part *part)
{
    const struct run *run = part->run;
    if (run->id)
        return UINT32_MAX;
    unsigned timed =
        CONTENT_BIT(CONTENT_KERNELS) | CONTENT_BIT(CONTENT_LAYERS) | CONTENT_BIT(CONTENT_BENCHMARK);
    const bool traits[] = {
        run->ops.count > 0,
        run->ops.count > 0 && run->calls.count > 0,
        !run->summary.is_replayed && (part->contents & timed),
        part->amounts[CONTENT_KERNELS].count > 0,
        /* nsys cuts long names in its text, and keeps them whole in its CSV. */
        !part->has_cut_names,
        part->contents & CONTENT_BIT(CONTENT_BENCHMARK) && run->benchmark.queries.count == 0,
        part->contents & CONTENT_BIT(CONTENT_BENCHMARK),
        part->contents & CONTENT_BIT(CONTENT_LAYERS),
        part->contents & CONTENT_BIT(CONTENT_COPIES),
        run->calls.count > 0,
        part->contents != 0,
    };
    unsigned score = 0;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        score = score * 2 + traits[i];
    return score;
}

static int compare_parts(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    if (fullness(a) != fullness(b))
        return COMPARE(fullness(b), fullness(a));
    return COMPARE(a->position, b->position);
}

static bool have_one_format(const struct part *a, const struct part *b)
{
    return text_equals(a->run->format, b->run->format) &&
           !((a->run->holds ^ b->run->holds) & HOLDS_TIMELINE);
}

/* Text is rounded, and trtexec's JSON can include the warm-up; one format must agree exactly. */
static bool amounts_agree(const struct part *a, const struct part *b)
{
    static const double slack[] = {[CONTENT_KERNELS] = 0.001,
                                   [CONTENT_COPIES] = 0.001,
                                   [CONTENT_LAYERS] = 0.001,
                                   [CONTENT_BENCHMARK] = 0.05};
    for (size_t content = 0; content < COUNT_OF(slack); content++) {
        if (!(a->contents & b->contents & CONTENT_BIT(content)))
            continue;
        struct amount x = a->amounts[content], y = b->amounts[content];
        double allowed = have_one_format(a, b) ? 0 : slack[content] * fabs(x.time);
        /* The first that both hold decides: tools differ on what counts as a copy. */
        return x.count == y.count && fabs(x.time - y.time) <= allowed;
    }
    return true;
}

static bool is_same_process(const struct part *a, const struct process *x, const struct part *b,
                            const struct process *y)
{
    if (a->run->id)
        return x->pid == y->pid && x->start == y->start &&
               text_equals(run_string(a->run, x->host), run_string(b->run, y->host));
    return x->rank != UNKNOWN && y->rank != UNKNOWN ? x->rank == y->rank : x->pid == y->pid;
}

static bool share_a_process(const struct part *a, const struct part *b)
{
    for (size_t i = 0; i < a->run->processes.count; i++)
        for (size_t j = 0; j < b->run->processes.count; j++)
            if (is_same_process(a, &a->run->processes.items[i], b, &b->run->processes.items[j]))
                return true;
    return false;
}

bool part_is_ranked(const struct part *part)
{
    return part->run->processes.count > 0 && part->run->processes.items[0].rank != UNKNOWN;
}

static bool facts_conflict(const struct run *a, const struct run *b, const char *prefix)
{
    for (size_t i = 0; i < a->facts.count; i++) {
        const struct fact *fact = &a->facts.items[i];
        const char *other = text_starts_with(fact->key, prefix) ? run_fact(b, fact->key) : NULL;
        if (other && !text_equals(other, fact->value))
            return true;
    }
    return false;
}

/* By run ID; else by rank; else by having run at the same time. */
static bool are_of_one_job(const struct part *a, const struct part *b)
{
    if (a->run->id || b->run->id)
        return a->run->id && b->run->id && text_equals(a->run->id, b->run->id);
    if (!(a->run->holds & b->run->holds & HOLDS_TIMELINE) || !have_one_format(a, b) ||
        facts_conflict(a->run, b->run, FACT_PREFIX_VARIABLE "WORLD_SIZE"))
        return false;
    bool are_ranked = part_is_ranked(a) && part_is_ranked(b);
    if (a->first == UNKNOWN || b->first == UNKNOWN)
        return are_ranked;
    bool is_guess = a->has_guessed_rank || b->has_guessed_rank;
    int64_t slack = !are_ranked ? 0 : is_guess ? GUESSED_JOB_SLACK_NS : JOB_SLACK_NS;
    return a->first <= b->last + slack && b->first <= a->last + slack;
}

/* `part` is compared with those before it, which have their roles. */
static struct part *find_job(struct part *parts, const struct part *part)
{
    for (struct part *leader = parts; leader < part; leader++) {
        bool fits = leader->role == ROLE_LEADER && are_of_one_job(leader, part);
        for (const struct part *other = leader; fits && other < part; other++)
            fits = other->leader != leader || other->role == ROLE_SUPPLEMENT ||
                   !share_a_process(other, part);
        if (fits)
            return leader;
    }
    return NULL;
}

static size_t shared_prefix(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* Where the figures fit several runs, the files' names decide. */
static struct part *find_same_run(struct part *parts, const struct part *part)
{
    const struct part *best = NULL;
    for (const struct part *other = parts; other < part; other++) {
        bool fits = part->run->id ? are_of_one_job(other, part) : amounts_agree(other, part);
        /* A supplement must not contradict another that its run already has. */
        if (!fits || !other->leader || (!part->run->id && other->role == ROLE_SUPPLEMENT))
            continue;
        for (const struct part *third = other + 1; fits && third < part; third++)
            fits = part->run->id || third->leader != other || third->role != ROLE_SUPPLEMENT ||
                   amounts_agree(third, part);
        if (fits && (!best || shared_prefix(other->file, part->file) >
                                  shared_prefix(best->file, part->file)))
            best = other;
    }
    return best ? best->leader : NULL;
}

/* Of two copies of a trace, the first is the one read, and the other may have been made later. */
static void put_longer_copies_first(struct part *parts, size_t count)
{
    for (struct part *a = parts; a < parts + count && a->run->id; a++) {
        for (struct part *b = a + 1; b < parts + count && b->run->id; b++) {
            if (b->run->ops.count > a->run->ops.count && are_of_one_job(a, b) &&
                share_a_process(a, b)) {
                struct part shorter = *a;
                *a = *b;
                *b = shorter;
            }
        }
    }
}

void parts_arrange(struct part *parts, size_t count)
{
    array_sort(parts, count, sizeof *parts, compare_parts);
    put_longer_copies_first(parts, count);
    for (struct part *part = parts; part < parts + count; part++) {
        const struct run *run = part->run;
        if (part > parts &&
            (run->summary.is_replayed ? !parts->run->summary.is_replayed
                                      : !part->contents && run->kernels.imported.count > 0))
            part->role = ROLE_COUNTERS;
        else if (!part->contents && !part->run->id)
            part->role = ROLE_MACHINE;
        else if ((part->leader = find_job(parts, part)) != NULL)
            part->role = ROLE_PROCESS;
        else if ((part->leader = find_same_run(parts, part)) != NULL)
            part->role = ROLE_SUPPLEMENT;
        else
            part->leader = part;
    }
}

/* Of the kernels and layers of `a`, the share whose names `b` has too. 1 where there are none. */
static double share_of_names(const struct run *a, const struct run *b)
{
    size_t count = 0, shared = 0;
    for (uint32_t id = 0; id < interner_count(&a->works); id++) {
        const char *name = run_string(a, run_work(a, id)->name);
        count += *name != '\0';
        shared += *name && interner_find(&b->strings, name, strlen(name)) != NO_ID;
    }
    return count ? (double)shared / (double)count : 1;
}

bool part_repeats(const struct part *a, const struct part *b)
{
    /* Autotuning picks a few other kernels in each run. */
    static const double enough = 0.8;
    if (a->run->id || b->run->id)
        return a->run->id && b->run->id;
    return have_one_format(a, b) && !facts_conflict(a->run, b->run, FACT_PREFIX_OPTION) &&
           share_of_names(a->run, b->run) >= enough && share_of_names(b->run, a->run) >= enough;
}

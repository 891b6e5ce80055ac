#include "parser/model/kernels/details.h"

#include "common/text.h"
#include "parser/model/kernels/counts.h"
#include "parser/model/run.h"

#define SORT(array, compare)                                                                       \
    array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)
#define FIND(array, key, compare)                                                                  \
    ((array)->count ? bsearch(key, (array)->items, (array)->count, sizeof *(key), compare) : NULL)

static int compare_kernels(const void *left, const void *right)
{
    const struct kernel_code *a = left, *b = right;
    return a->name != b->name ? COMPARE(a->name, b->name)
                              : COMPARE(a->facts.registers, b->facts.registers);
}

/* Of the rows that describe the same code, one that says JIT comes first and is kept. */
static int compare_codes(const void *left, const void *right)
{
    const struct code_facts *a = &((const struct kernel_code *)left)->facts;
    const struct code_facts *b = &((const struct kernel_code *)right)->facts;
    int order = compare_kernels(left, right);
    if (order != 0)
        return order;
    return a->hash != b->hash ? COMPARE(a->hash, b->hash) : COMPARE(b->origin, a->origin);
}

static int compare_works(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_uses(const void *left, const void *right)
{
    const struct operand_use *a = left, *b = right;
    if (a->work != b->work)
        return COMPARE(a->work, b->work);
    return a->launches != b->launches ? COMPARE(b->launches, a->launches)
                                      : COMPARE(a->list, b->list);
}

static int compare_marks(const void *left, const void *right)
{
    const struct operand_mark *a = left, *b = right;
    return a->process != b->process ? COMPARE(a->process, b->process)
                                    : COMPARE(a->correlation, b->correlation);
}

const struct kernel_code *run_code(const struct run *run, uint32_t work)
{
    const struct work *kernel = run_work(run, work);
    struct kernel_code key = {.name = kernel->name, .facts.registers = kernel->shape.registers};
    return kernel->kind == WORK_KERNEL ? FIND(&run->kernels.codes, &key, compare_kernels) : NULL;
}

const struct kernel_counters *run_counters(const struct run *run, uint32_t work)
{
    struct kernel_counters key = {.work = work};
    return FIND(&run->kernels.counters, &key, compare_works);
}

const struct operand_use *run_operands(const struct run *run, uint32_t work, size_t *count)
{
    struct operand_use key = {.work = work};
    const struct operand_use *uses = run->kernels.operands.items;
    const struct operand_use *first = FIND(&run->kernels.operands, &key, compare_works);
    *count = 0;
    if (!first)
        return NULL;
    while (first > uses && first[-1].work == work)
        first--;
    while (first + *count < uses + run->kernels.operands.count && first[*count].work == work)
        ++*count;
    return first;
}

const struct operand_list *run_operand_list(const struct run *run, uint32_t list)
{
    return interner_key(&run->kernels.operand_lists, list);
}

bool gap_is_deep(const struct run *run, const struct gap *gap)
{
    return text_equals(run_string(run, gap->reason), GAP_REASON_DEEP);
}

static size_t size_of_list(const struct operand_list *list)
{
    return offsetof(struct operand_list, items) + list->count * sizeof(struct operand);
}

bool run_intern_operands(struct run *run, const struct operand_list *list, uint32_t *id,
                         struct error *err)
{
    return interner_add(&run->kernels.operand_lists, list, size_of_list(list), id, err);
}

bool run_add_operands(struct run *run, uint32_t process, uint32_t correlation,
                      const struct operand_list *list, struct error *err)
{
    struct operand_mark mark = {process, correlation, 0};
    return run_intern_operands(run, list, &mark.list, err) &&
           ARRAY_PUSH(&run->kernels.operand_marks, err, mark);
}

/* Leaves one entry for each name and count of registers, which is all that a launch tells. */
static void join_variants(struct kernel_details *details)
{
    SORT(&details->codes, compare_codes);
    struct kernel_code *codes = details->codes.items;
    size_t kept = 0;
    uint64_t last_hash = 0;
    for (size_t i = 0; i < details->codes.count; i++) {
        uint64_t hash = codes[i].facts.hash;
        if (kept == 0 || compare_kernels(&codes[kept - 1], &codes[i]) != 0) {
            codes[kept] = codes[i];
            codes[kept++].variants = 1;
        } else if (hash != last_hash) {
            codes[kept - 1].variants++;
            codes[kept - 1].facts.hash ^= hash;
        }
        last_hash = hash;
    }
    details->codes.count = kept;
}

static bool count_operand_uses(struct run *run, struct error *err)
{
    struct kernel_details *details = &run->kernels;
    struct interner pairs = {0};
    bool ok = true;
    SORT(&details->operand_marks, compare_marks);
    for (size_t op = 0; ok && details->operand_marks.count > 0 && op < run->ops.count; op++) {
        struct operand_mark key = {run_stream(run, run->ops.stream[op])->process, run->ops.call[op],
                                   0};
        const struct operand_mark *mark = FIND(&details->operand_marks, &key, compare_marks);
        if (!mark || key.correlation == 0)
            continue;
        struct operand_use use = {run->ops.work[op], mark->list, 0};
        uint32_t id;
        ok = interner_add(&pairs, &use, sizeof use, &id, err) &&
             (id < details->operands.count || ARRAY_PUSH(&details->operands, err, use));
        if (ok)
            details->operands.items[id].launches++;
    }
    interner_free(&pairs);
    ARRAY_FREE(&details->operand_marks);
    SORT(&details->operands, compare_uses);
    return ok;
}

bool kernel_details_finish(struct run *run, struct error *err)
{
    join_variants(&run->kernels);
    if (!count_operand_uses(run, err) || !counts_share_out(run, err))
        return false;
    ARRAY_FREE(&run->kernels.counts);
    SORT(&run->kernels.counters, compare_works);
    return true;
}

static bool copy_operands(struct run *into, const struct run *from, struct kernel_translation to,
                          struct error *err)
{
    for (size_t i = 0; i < from->kernels.operand_marks.count; i++) {
        const struct operand_mark *mark = &from->kernels.operand_marks.items[i];
        const struct operand_list *original = run_operand_list(from, mark->list);
        struct operand_list list;
        memcpy(&list, original, size_of_list(original));
        list.operator_name = to.strings[list.operator_name];
        for (uint32_t item = 0; item < list.count; item++)
            list.items[item].type = to.strings[list.items[item].type];
        if (!run_add_operands(into, mark->process + to.first_process, mark->correlation, &list,
                              err))
            return false;
    }
    return true;
}

bool kernel_details_copy(struct run *into, const struct run *from, struct kernel_translation to,
                         struct error *err)
{
    const struct kernel_details *details = &from->kernels;
    bool ok = copy_operands(into, from, to, err);
    for (size_t i = 0; ok && i < details->codes.count; i++) {
        struct kernel_code code = details->codes.items[i];
        code.name = to.strings[code.name];
        ok = ARRAY_PUSH(&into->kernels.codes, err, code);
    }
    for (size_t i = 0; ok && i < details->counters.count; i++) {
        struct kernel_counters counters = details->counters.items[i];
        counters.work = to.works[counters.work];
        ok = ARRAY_PUSH(&into->kernels.counters, err, counters);
    }
    for (size_t i = 0; ok && i < details->counts.count; i++) {
        struct trace_count count = details->counts.items[i];
        count.device += to.first_device;
        if (!__builtin_add_overflow(count.start, to.shift, &count.start) &&
            !__builtin_add_overflow(count.end, to.shift, &count.end))
            ok = ARRAY_PUSH(&into->kernels.counts, err, count);
    }
    return ok;
}

void kernel_details_free(struct kernel_details *details)
{
    ARRAY_FREE(&details->codes);
    interner_free(&details->operand_lists);
    ARRAY_FREE(&details->operands);
    ARRAY_FREE(&details->counters);
    ARRAY_FREE(&details->imported);
    ARRAY_FREE(&details->operand_marks);
    ARRAY_FREE(&details->counts);
}

/* print_details TRACE: what the model holds of each kernel's code, operands and counters, as JSON.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "parser/load.h"

static void print_code(const struct kernel_code *code)
{
    const struct code_facts *facts = &code->facts;
    printf(", \"code\": {\"hash\": \"%016" PRIx64 "\", \"variants\": %u, \"spills\": %" PRId64
           ", \"frame\": %u, \"cap\": %u, \"sm\": %u, \"ptx\": %u, \"toolkit\": %u, \"jit\": %d}",
           facts->hash, code->variants, facts->spills == UNKNOWN ? -1 : facts->spills,
           facts->frame_bytes, facts->register_cap, facts->sm, facts->ptx_sm, facts->toolkit,
           facts->origin == CODE_JIT);
}

static void print_numbers(const int64_t *numbers, size_t count)
{
    printf(", [");
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRId64, i ? ", " : "", numbers[i]);
    printf("]");
}

static void print_operands(const struct run *run, const struct operand_list *list)
{
    printf("[\"%s\"", run_string(run, list->operator_name));
    for (const struct operand *item = list->items; item < list->items + list->count; item++) {
        printf(", [%u, \"%s\"", item->position, run_string(run, item->type));
        print_numbers(item->sizes, item->rank);
        print_numbers(item->strides, item->rank);
        printf("]");
    }
    printf("]");
}

static void print_value(const char *key, double value)
{
    if (!isnan(value))
        printf(", \"%s\": %.6g", key, value);
}

static void print_counters(const struct kernel_counters *counters)
{
    printf(", \"counters\": {\"launches\": %" PRId64, counters->launches);
    print_value("ns", counters->ns);
    print_value("dram_bytes", counters->metrics.dram_bytes);
    print_value("l2_bytes", counters->metrics.l2_bytes);
    print_value("instructions", counters->metrics.instructions);
    print_value("occupancy", counters->metrics.occupancy);
    print_value("tensor_use", counters->metrics.tensor_use);
    print_value("dram_share", counters->dram_share);
    print_value("l2_share", counters->l2_share);
    print_value("instruction_share", counters->instruction_share);
    printf("}");
}

static void print_kernel(const struct run *run, uint32_t work)
{
    size_t count = 0;
    const struct operand_use *uses = run_operands(run, work, &count);
    printf("{\"name\": \"%s\", \"operands\": [", run_string(run, run_work(run, work)->name));
    for (size_t i = 0; i < count; i++) {
        printf("%s", i ? ", " : "");
        print_operands(run, run_operand_list(run, uses[i].list));
    }
    printf("]");
    if (run_code(run, work))
        print_code(run_code(run, work));
    if (run_counters(run, work))
        print_counters(run_counters(run, work));
    printf("}\n");
}

int main(int argc, char **argv)
{
    struct run_set runs = {0};
    struct error err = {"usage: print_details TRACE"};
    if (argc != 2 || !load_runs(argv[1], &(struct load_options){0}, &runs, &err))
        return fprintf(stderr, "%s\n", err.message) > 0;
    const struct run *run = runs.items[0];
    for (uint32_t work = 0; work < interner_count(&run->works); work++)
        if (run_work(run, work)->kind == WORK_KERNEL)
            print_kernel(run, work);
    for (const struct gap *gap = run->gaps.items; gap != run->gaps.items + run->gaps.count; gap++) {
        size_t inside = 0;
        for (size_t op = 0; op < run->ops.count; op++)
            inside += run->ops.end[op] > gap->start && run->ops.start[op] < gap->end;
        if (gap_is_deep(run, gap))
            printf("{\"stretch_ns\": %" PRId64 ", \"share\": %g}\n", gap->end - gap->start,
                   (double)inside / (double)run->ops.count);
    }
    run_set_free(&runs);
    return 0;
}

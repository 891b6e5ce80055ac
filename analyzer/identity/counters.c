#include "analyzer/identity/counters.h"

#include "analyzer/identity/traits.h"

/* How surely counters are those of a kernel. Only the best fit counts. */
enum fit { FIT_NONE, FIT_FUNCTION, FIT_UNSCOPED, FIT_NAME };

struct kernel {
    const struct identity_traits *traits; /* NULL for work that is no kernel */
    bool has_run, is_served;
};

static double threads_of(const struct launch_shape *shape)
{
    return (double)shape->block[0] * shape->block[1] * shape->block[2];
}

/* Old versions of Nsight Compute give only the totals of a grid and a block. */
static bool shapes_agree(const struct launch_shape *a, const struct launch_shape *b)
{
    return (!a->grid[0] || !b->grid[0] ||
            (shape_blocks(a) == shape_blocks(b) && threads_of(a) == threads_of(b))) &&
           (!a->registers || !b->registers || a->registers == b->registers);
}

static enum fit fit_of(const struct run *run, const struct kernel *kernels, uint32_t measured,
                       uint32_t work)
{
    const struct identity_traits *a = kernels[measured].traits, *b = kernels[work].traits;
    if (!b || !kernels[work].has_run || a->function != b->function ||
        !shapes_agree(&run_work(run, measured)->shape, &run_work(run, work)->shape))
        return FIT_NONE;
    if (a->spelling == b->spelling)
        return FIT_NAME;
    return a->unscoped == b->unscoped   ? FIT_UNSCOPED
           : a->unscoped == a->function ? FIT_FUNCTION /* printed without its arguments */
                                        : FIT_NONE;
}

/* NO_ID unless one work fits best. Counters of one shape say nothing of a kernel's other shapes. */
static uint32_t find_work(const struct run *run, const struct kernel *kernels, uint32_t measured)
{
    if (kernels[measured].has_run)
        return measured;
    uint32_t found = NO_ID;
    enum fit best = FIT_NONE;
    for (uint32_t work = 0; work < interner_count(&run->works); work++) {
        enum fit fit = fit_of(run, kernels, measured, work);
        if (fit >= best && fit != FIT_NONE)
            found = fit > best ? work : NO_ID;
        best = fit > best ? fit : best;
    }
    return found;
}

static struct kernel *list_kernels(const struct run *run, struct arena *arena, struct error *err)
{
    uint32_t count = interner_count(&run->works);
    struct kernel *kernels = arena_new(arena, count, sizeof *kernels, err);
    const struct identity_traits **by_name =
        arena_new(arena, interner_count(&run->strings), sizeof *by_name, err);
    if (!kernels || !by_name)
        return NULL;
    for (uint32_t id = 0; id < count; id++) {
        const struct work *work = run_work(run, id);
        struct identity identity;
        if (work->kind != WORK_KERNEL)
            continue;
        if (!by_name[work->name]) {
            if (!identity_of(run_string(run, work->name), arena, &identity, err))
                return NULL;
            by_name[work->name] = identity.traits;
        }
        kernels[id].traits = by_name[work->name];
    }
    for (size_t op = 0; op < run->ops.count; op++)
        kernels[run->ops.work[op]].has_run = true;
    for (size_t row = 0; row < run->summary.work.count; row++)
        kernels[run->summary.work.items[row].subject].has_run = true;
    for (size_t i = 0; i < run->kernels.counters.count; i++)
        kernels[run->kernels.counters.items[i].work].is_served = true;
    return kernels;
}

static int compare_works(const void *left, const void *right)
{
    return COMPARE(((const struct kernel_counters *)left)->work,
                   ((const struct kernel_counters *)right)->work);
}

bool counters_attach(struct run *run, struct error *err)
{
    struct kernel_details *details = &run->kernels;
    if (details->imported.count == 0)
        return true;
    struct arena arena = {0};
    struct kernel *kernels = list_kernels(run, &arena, err);
    bool ok = kernels != NULL;
    size_t strays = 0;
    for (size_t i = 0; ok && i < details->imported.count; i++) {
        struct kernel_counters counters = details->imported.items[i];
        counters.work = find_work(run, kernels, counters.work);
        strays += counters.work == NO_ID;
        if (counters.work == NO_ID || kernels[counters.work].is_served)
            continue;
        kernels[counters.work].is_served = true;
        ok = ARRAY_PUSH(&details->counters, err, counters);
    }
    arena_free(&arena);
    ARRAY_FREE(&details->imported);
    array_sort(details->counters.items, details->counters.count, sizeof *details->counters.items,
               compare_works);
    return ok && (strays == 0 ||
                  run_warn(run, err,
                           "the counters of %zu kernel%s are left out: by name and launch shape, "
                           "they fit no kernel of this run, or several",
                           strays, strays == 1 ? "" : "s"));
}

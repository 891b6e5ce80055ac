/* The one or two things to try next. What the user has plainly tried already is left out. */
#include <math.h>

#include "cli/view/contexts.h"
#include "cli/view/evidence/evidence.h"
#include "cli/view/findings/wording.h"
#include "common/facts.h"
#include "common/text.h"

enum { MOST_ADVICE = 2 };
static const double LEAST_SHARE_TO_NAME = 0.15; /* of the change */

static void advise(struct view *view, const char *text)
{
    struct prose *prose = &view->prose;
    if (view->advice.count < MOST_ADVICE)
        say_into(prose, &view->advice, "%s", text);
}

static const char *const advice_for_excluded[] = {
    [EXCLUDED_RARE_KERNEL] =
        "Record a timeline of each side, which shows whether that kernel recurs.",
    [EXCLUDED_TRANSFERS] = "Compare with --metric wall, which counts the copies.",
    [EXCLUDED_ENQUEUE] = "Compare the CPUs and their clocks, and run trtexec with --useCudaGraph.",
    [EXCLUDED_WAITING] =
        "For a data loader, use --metric wall; for a camera or a service, --metric gpu.",
    [EXCLUDED_PAUSES] =
        "To compare latency, put an NVTX range around a request and name it with --range.",
    [EXCLUDED_EPILOGUE] = "Compare the end of each run by itself, with --from.",
    [EXCLUDED_STARTUP] = "Compare with --metric startup, which counts that work.",
};

static const char *advice_for_partial_table(const struct comparison *comparison)
{
    const struct digest *a = comparison->sides[SIDE_A].typical;
    const struct digest *b = comparison->sides[SIDE_B].typical;
    if (a->hides_graphs || b->hides_graphs)
        return "Record both sides with 'nsys profile --cuda-graph-trace=node', which lists the "
               "kernels in CUDA graphs.";
    const struct run_info *cut = a->info.losses.unlisted_ns > 0 ? &a->info : &b->info;
    if (cut->losses.unlisted_ns > 0 && text_starts_with(cut->format, "torch.profiler"))
        return "Print the whole table on both sides, with table(row_limit=-1).";
    return "Give the whole table on both sides, or the same rows of each.";
}

static const char *advice_for_more_runs(const struct view *view)
{
    if (view->options.rounds && view->options.rounds->count > 0)
        return "Allow more with --max-runs and --max-time, on a machine that is otherwise idle.";
    if (comparison_has_repeats(view->comparison))
        return "Record more runs a side, on a machine that is otherwise idle.";
    return "To tell the change from noise, compare several runs a side: cudelta compare 'COMMAND "
           "A' 'COMMAND B' repeats both until it can. Or save them with 'record --repeat 5'.";
}

static const char *advice_for_doubt(const struct view *view)
{
    const struct comparison *comparison = view->comparison;
    switch (comparison->doubt) {
    case DOUBT_EXCLUDED:
        return advice_for_excluded[comparison->excluded.kind];
    case DOUBT_PARTIAL:
        return advice_for_partial_table(comparison);
    case DOUBT_NO_TIMINGS:
        return "To compare speed, put a trace, a profiler's table or a trtexec log in a folder "
               "with each side's files.";
    case DOUBT_UNLIKE_STEPS:
        if (comparison->sides->typical->mismatch)
            return "Compare the traces themselves, or export runs of one length with one --step.";
        return "Give both runs the same input, or mark the step with an NVTX range and name it "
               "with --step.";
    case DOUBT_INPUT:
    case DOUBT_MIX:
        return comparison->ignores_mix
                   ? "Give both runs the same requests."
                   : "If the requests differ, add --mix ignore, or give both runs the same ones.";
    case DOUBT_WAITING:
        return comparison->metric_was_asked ? advice_for_more_runs(view)
                                            : advice_for_excluded[EXCLUDED_WAITING];
    case DOUBT_TRACING:
        return "Record both sides with the same tool and settings, or compare with --metric gpu.";
    default:
        return advice_for_more_runs(view);
    }
}

static const struct difference *difference_starting(const struct view *view, const char *prefix)
{
    for (size_t i = 0; i < view->diff_findings->differences.count; i++)
        if (text_starts_with(view->diff_findings->differences.items[i].key, prefix))
            return &view->diff_findings->differences.items[i];
    return NULL;
}

static const struct difference *first_difference_of(const struct view *view,
                                                    const char *const *prefixes)
{
    const struct difference *found = NULL;
    for (; !found && *prefixes; prefixes++)
        found = difference_starting(view, *prefixes);
    return found;
}

/* Where framework and platform both changed, A's framework on B's platform tells which it was. */
static void advise_on_upgrade(struct view *view, const struct pair *pair)
{
    struct prose *prose = &view->prose;
    const struct comparison *comparison = view->comparison;
    static const char *const frameworks[] = {FACT_PREFIX_PACKAGE "torch",
                                             FACT_PREFIX_PACKAGE "tensorflow",
                                             FACT_PREFIX_PACKAGE "jax",
                                             FACT_PREFIX_PACKAGE "onnxruntime",
                                             FACT_TENSORRT,
                                             FACT_PREFIX_LIBRARY "libtorch_cuda",
                                             NULL};
    static const char *const platforms[] = {FACT_L4T, FACT_BOARD, FACT_DRIVER, FACT_CUDA_DRIVER,
                                            NULL};
    const struct difference *framework = first_difference_of(view, frameworks);
    bool platform_is_known = comparison_fact(comparison, SIDE_A, FACT_CUDA_DRIVER) &&
                             comparison_fact(comparison, SIDE_B, FACT_CUDA_DRIVER);
    if (framework && first_difference_of(view, platforms))
        advise(view,
               say(prose,
                   "Both %s and the platform changed. Run A's version of it on B's platform, to "
                   "tell which one did this.",
                   framework->key));
    else if (framework)
        advise(view, say(prose, "%s differs: try A's in B's place.", framework->key));
    else if (!platform_is_known && (pair->match == MATCH_RENAMED || pair->match == MATCH_FAMILY))
        advise(
            view,
            "The kernel itself was replaced, as a framework upgrade does. If the platform changed "
            "too, run A's framework version on B's platform, to tell which one did this.");
}

static void advise_on_transfers(struct view *view, const struct pair *pair)
{
    struct prose *prose = &view->prose;
    if (!calls_are_balanced(pair->of[SIDE_A].calls, pair->of[SIDE_B].calls))
        advise(view,
               say(prose, "Find out why B makes more of these: %s.", view_pair(view, pair)->label));
    else
        advise(view,
               say(prose,
                   "%s: compare how many bytes each side moves ('cudelta report' shows it). If "
                   "they are the same, look at the memory clock and the PCIe link.",
                   view_pair(view, pair)->label));
}

static bool has_larger_grid(const struct pair *pair)
{
    const struct shape_use *a = pair->of[SIDE_A].shape;
    const struct shape_use *b = pair->of[SIDE_B].shape;
    return pair->match == MATCH_EXACT && a && b &&
           shape_blocks(&b->shape) > 1.1 * shape_blocks(&a->shape) &&
           memcmp(a->shape.block, b->shape.block, sizeof a->shape.block) == 0;
}

/* With the counters where they are known, and else how to get them. */
static void advise_on_kernel(struct view *view, const struct pair *pair, const struct member *lead)
{
    struct prose *prose = &view->prose;
    struct contrast contrast = contrast_of(view->comparison, pair);
    const char *label = lead->item->label;
    bool lacks_counters = pair->kind == WORK_KERNEL &&
                          lead->item->identity.role != ROLE_COLLECTIVE &&
                          (contrast.usage[SIDE_A].calls == 0 || contrast.usage[SIDE_B].calls == 0);
    const char *own = advice_for_kernel(prose, lead->digest, lead->item);
    if (contrast.code == LIKENESS_SAME && contrast.operands == LIKENESS_SAME)
        advise(view, say(prose,
                         "%s has the same code and operands, so compare the values in them, the "
                         "clocks, and what else runs on the GPU.",
                         label));
    else if (own && view->advice.count + lacks_counters < MOST_ADVICE)
        advise(view, say(prose, "%s: %s", label, own));
    if (lacks_counters && view->advice.count < MOST_ADVICE) {
        const char *how = advice_for_counters(view, pair);
        if (how)
            advise(view, how);
    }
}

static void advise_on_pair(struct view *view, const struct pair *pair)
{
    struct prose *prose = &view->prose;
    const struct comparison *comparison = view->comparison;
    const struct member *lead = pair_lead(comparison, pair, SIDE_B);
    if (!lead)
        return;
    if (!kind_computes(pair->kind)) {
        advise_on_transfers(view, pair);
        return;
    }
    const char *label = lead->item->label;
    if (lead->item->identity.role != ROLE_COLLECTIVE)
        advise_on_upgrade(view, pair);
    if (pair->match == MATCH_REGROUPED && pair->of[SIDE_B].calls > pair->of[SIDE_A].calls)
        advise(view,
               say(prose,
                   "Find out why B no longer uses %s: a fused kernel is passed over when a data "
                   "type, shape, mask or setting does not suit it.",
                   pair_lead(comparison, pair, SIDE_A)->item->label));
    else if (pair->of[SIDE_A].calls == 0)
        advise(view, say(prose, "%s is new in B's steps: see whether what launches it is needed.",
                         label));
    else if (pair->of[SIDE_B].calls / pair->of[SIDE_A].calls >
             sqrt(pair->of[SIDE_B].ns / pair->of[SIDE_A].ns))
        advise(view, say(prose, "Find out why B launches %s more often.", label));
    else if (contrast_of(comparison, pair).tensor_change == TENSOR_SIZES)
        advise(view, say(prose,
                         "%s is given tensors of other sizes on B: find where they first differ, "
                         "from the input and the batch on.",
                         label));
    else if (has_larger_grid(pair))
        advise(view,
               say(prose,
                   "%s has a larger grid on B, so it is given more work: compare the sizes of its "
                   "input and batch.",
                   label));
    else
        advise_on_kernel(view, pair, lead);
}

/* Working on the largest of many small causes would recover little. */
static void advise_on_spread(struct view *view, const struct pair *largest, double share)
{
    struct prose *prose = &view->prose;
    if (kind_computes(largest->kind))
        advise_on_upgrade(view, largest);
    advise(view,
           say(prose,
               "No one %s holds much of the change (the largest has %s), so look for what they "
               "share: the size of the input, the precision, or the GPU and its clocks.",
               kind_computes(largest->kind) ? work_kind_name(largest->kind) : "cause",
               figure_share(share).text));
}

/* B's clock is judged against A's, since the input may not give its maximum. */
static void advise_on_lower_clock(struct view *view)
{
    struct prose *prose = &view->prose;
    const struct comparison *comparison = view->comparison;
    static const struct {
        const char *key, *name;
    } clocks[] = {{FACT_EMC_HZ, "memory clock"}, {FACT_GPU_HZ, "GPU clock"}};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        double a = info_fact_number(&comparison->sides[SIDE_A].typical->info, clocks[i].key);
        double b = info_fact_number(&comparison->sides[SIDE_B].typical->info, clocks[i].key);
        if (b < 0.8 * a)
            advise(view,
                   say(prose,
                       "B's %s is %s, and A's %s. See what holds it down: on a Jetson with 'sudo "
                       "jetson_clocks --show' and 'nvpmodel -q', elsewhere with nvidia-smi -q.",
                       clocks[i].name, figure_hertz(b).text, figure_hertz(a).text));
    }
}

/* Where one function holds much of the change: what the host did there, and whose code it is. */
static void advise_on_function(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    const struct breakdown *functions = &view->diff_findings->functions;
    const struct breakdown_row *top = functions->rows;
    if (functions->count == 0 || !top->changed || !top->subject ||
        !(comparison_delta_ns(comparison) > 0) ||
        row_delta_ns(top) < comparison_delta_ns(comparison) / 3)
        return;
    bool is_on_host = top->leaf->kind == CONTEXT_IDLE && top->like_leaf_share >= 0.5;
    const char *key = say(&view->prose, FACT_PREFIX_PACKAGE "%s", top->subject->package);
    if (fact_differs(comparison, key) && (is_on_host || view->diff_findings->leading.count > 0))
        advise(view, say(&view->prose,
                         "%s is in %s, which went from %s to %s: try A's version, or a later one.",
                         phrase_context(&view->prose, top->subject), top->subject->package,
                         comparison_fact(comparison, SIDE_A, key),
                         comparison_fact(comparison, SIDE_B, key)));
    const char *advice = is_on_host ? advice_for_host(&view->prose, top->leaf, top->subject) : NULL;
    struct place place = context_place(top->subject);
    if (advice)
        advise(view, advice);
    else if (view->diff_findings->leading.level == LEVEL_FUNCTION &&
             top->leaf->kind == CONTEXT_WORK)
        advise(view, say(&view->prose,
                         "The GPU work that grew is launched %s: compare that code, and the sizes "
                         "of its tensors, with A's.",
                         phrase_place(&view->prose, &place)));
}

/* A rule that compares the two sides names a cause, where the others name a symptom. */
static void advise_by_findings(struct view *view, bool causes_only)
{
    const struct comparison *comparison = view->comparison;
    for (size_t i = 0; view->advice.count == 0 && i < view->findings.count; i++) {
        const struct change *change = view->findings.items[i].change;
        double growth = change->cost_ns[SIDE_B] - change->cost_ns[SIDE_A];
        bool is_of_the_metric =
            (change->finding.phase == PHASE_STARTUP) == (comparison->metric == METRIC_STARTUP);
        if (is_of_the_metric && growth >= comparison_delta_ns(comparison) / 3 &&
            change->finding.rule != &rule_dominant_kernel &&
            !(causes_only && change->is_of_one_side))
            advise(view, view->findings.items[i].fix);
    }
}

static void advise_on_graph_break(struct view *view)
{
    const struct call_site *site = &view->diff_findings->new_graph_break;
    if (site->file && 2 * idle_delta_ns(view->comparison) >= comparison_delta_ns(view->comparison))
        advise(view, say(&view->prose,
                         "B has a new graph break at %s:%u, where torch.compile falls back to "
                         "Python. TORCH_LOGS=graph_breaks gives the reason.",
                         text_base_name(site->file), site->line));
}

/* With no one cause to name: the way to more detail that these runs still offer. */
static const char *advice_for_detail(const struct comparison *comparison)
{
    const struct digest *b = comparison->sides[SIDE_B].typical;
    const struct cause *top = comparison->causes.items;
    if (top->subject == CAUSE_UNLISTED)
        return advice_for_partial_table(comparison);
    if (comparison->metric == METRIC_STARTUP && top->subject == CAUSE_IDLE &&
        top->owner == OWNER_HOST)
        return "Compare what the two programs do before their loops, such as reading data or "
               "compiling. Run both again first, since cold caches slow a start.";
    if (b->info.is_native)
        return "'cudelta report' on B shows where its time goes.";
    return "'cudelta report' on B shows where its time goes; a trace from 'cudelta record' adds "
           "the lines of code.";
}

static void advise_on_slowdown(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    if (view->advice.count == 0 && change_of(view->diff_findings, &rule_uniform_slowdown, NULL))
        advise_on_lower_clock(view);
    advise_by_findings(view, true);
    advise_on_graph_break(view);
    if (view->advice.count == 0)
        advise_on_function(view);
    advise_by_findings(view, false);
    if (view->advice.count > 0 || comparison->causes.count == 0)
        return;
    const struct cause *top = comparison->causes.items;
    double share = (double)top->delta_ns / comparison_delta_ns(comparison);
    if (top->pair && share < LEAST_SHARE_TO_NAME)
        advise_on_spread(view, top->pair, share);
    else if (top->pair)
        advise_on_pair(view, top->pair);
    else if (comparison->sides[SIDE_B].source == SOURCE_BENCHMARK &&
             !info_is_of_onnx(&comparison->sides[SIDE_B].typical->info) &&
             !is_comparable(comparison, WORK_LAYER))
        advise(view,
               "Run trtexec with --dumpProfile --separateProfileRun on both sides, to compare them "
               "layer by layer.");
    if (view->advice.count == 0)
        advise(view, advice_for_detail(comparison));
}

/* A few stalls widen the interval, and would do so in any number of runs. So they come first. */
static void advise_on_doubt(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    for (size_t i = 0; comparison->doubt == DOUBT_NOISE && i < view->findings.count; i++) {
        const struct change *change = view->findings.items[i].change;
        if (change->finding.rule == &rule_stall && change->worse_side == SIDE_B)
            advise(view, view->findings.items[i].fix);
    }
    advise(view, advice_for_doubt(view));
    if (comparison->doubt == DOUBT_ONE_RUN)
        advise_on_function(view);
}

void write_advice(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    for (size_t i = 0; i < view->findings.count; i++) {
        const struct change *change = view->findings.items[i].change;
        bool holds_b_back = change->finding.rule == &rule_clock_limit &&
                            change->worse_side == SIDE_B && comparison->verdict != VERDICT_FASTER;
        if (holds_b_back || change->finding.rule == &rule_no_gpu_work)
            advise(view, view->findings.items[i].fix);
    }
    if (comparison->excluded.kind == EXCLUDED_WAITING && comparison->verdict != VERDICT_SLOWER &&
        comparison->excluded.delta_ns > 0 && !comparison->programs_differ)
        advise(view, advice_for_excluded[EXCLUDED_WAITING]);
    if (comparison->programs_differ && !change_of(view->diff_findings, &rule_backend_change, NULL))
        advise(view, "Check that all the files are runs of the same program, doing the same job.");
    else if (comparison->work_vanished)
        advise(view,
               "Check that B's model is on the GPU, and that its framework has kernels for these "
               "operations on this GPU.");
    else if (comparison->doubt != DOUBT_NONE && comparison->doubt != DOUBT_NO_GPU_WORK)
        advise_on_doubt(view);
    else if (comparison->verdict == VERDICT_SLOWER)
        advise_on_slowdown(view);
    const struct difference *gpu = difference_starting(view, FACT_GPU);
    if (comparison->verdict == VERDICT_SLOWER && !view->command && gpu && gpu->suspect &&
        text_equals(gpu->key, FACT_GPU))
        advise(view,
               "The GPUs differ: run both on one of them, to tell the software from the hardware.");
}

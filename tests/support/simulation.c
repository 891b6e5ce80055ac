#include "tests/support/simulation.h"

#include "analyzer/account/account.h"

#include <math.h>
#include <stdlib.h>

#include "analyzer/rules/rules.h"
#include "common/text.h"

struct run_set sim_sides[SIDE_COUNT];
#define PARAMETER_VALUE(name, value) .name = (value),
struct parameters sim_parameters = {PARAMETERS(PARAMETER_VALUE)};
static struct digest *last_digest;
static struct digest_set last_digests[SIDE_COUNT];
static struct comparison *last_comparison;

static uint32_t string_of(struct sim *sim, const char *text)
{
    uint32_t id;
    assert_ok(run_intern_string(sim->run, text, strlen(text), &id, &test_error));
    return id;
}

static uint32_t process_of(const struct sim *sim)
{
    return (uint32_t)sim->run->processes.count - 1;
}

static uint32_t thread_of(struct sim *sim)
{
    uint32_t id;
    assert_ok(run_intern_thread(sim->run, (struct thread){process_of(sim), sim->thread}, &id,
                                &test_error));
    return id;
}

void sim_next_process(struct sim *sim)
{
    int64_t rank = (int64_t)sim->run->processes.count;
    assert_ok(ARRAY_PUSH(&sim->run->processes, &test_error,
                         (struct process){100 + rank, rank, UNKNOWN, 0, 0}));
    assert_ok(
        ARRAY_PUSH(&sim->run->devices, &test_error, (struct device){.number = (uint32_t)rank}));
    sim->now = 0;
    memset(sim->stream_done, 0, sizeof sim->stream_done);
}

struct sim sim_start(struct run_set *runs, uint64_t seed)
{
    struct sim sim = {.run = run_set_add(runs, "run", "simulation", &test_error),
                      .random = seed,
                      .grid = 1024,
                      .site = NO_ID,
                      .frame = NO_ID};
    assert_ok(sim.run);
    sim.run->holds = HOLDS_KERNELS | HOLDS_COPIES | HOLDS_CALLS | HOLDS_TIMELINE | HOLDS_STARTUP;
    sim_next_process(&sim);
    return sim;
}

void sim_finish(struct sim *sim)
{
    assert_ok(run_finish(sim->run, &test_error));
}

int sim_trials(int usual)
{
#ifdef __SANITIZE_ADDRESS__
    usual = (usual + 9) / 10;
#endif
    const char *factor = getenv("CUDELTA_TEST_SEEDS");
    return factor ? (int)ceil(usual * fmax(strtod(factor, NULL), 1)) : usual;
}

/* SplitMix64. */
double sim_uniform(struct sim *sim)
{
    uint64_t bits = sim->random += 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return (double)((bits ^ bits >> 31) >> 11) / 0x1p53;
}

double sim_normal(struct sim *sim)
{
    double radius = sqrt(-2 * log1p(-sim_uniform(sim)));
    return radius * cos(2 * M_PI * sim_uniform(sim));
}

double sim_exponential(struct sim *sim, double mean)
{
    return -mean * log1p(-sim_uniform(sim));
}

int sim_between(struct sim *sim, int least, int most)
{
    return least + (int)((most - least + 1) * sim_uniform(sim));
}

static int64_t noisy(struct sim *sim, double ns)
{
    return llround(sim->noise > 0 ? ns * exp(sim->noise * sim_normal(sim)) : ns);
}

void sim_host(struct sim *sim, double ns)
{
    sim->now += noisy(sim, ns);
}

static void call_until(struct sim *sim, const char *api, int64_t end)
{
    struct api_call call = {
        .start = sim->now, .end = end, .thread = thread_of(sim), .correlation = ++sim->correlation};
    assert_ok(run_intern_api(sim->run, api, strlen(api), &call.api, &test_error));
    assert_ok(api_calls_push(&sim->run->calls, &call, &test_error));
    if (sim->site != NO_ID)
        assert_ok(ARRAY_PUSH(&sim->run->site_marks, &test_error,
                             (struct site_mark){process_of(sim), call.correlation, sim->site}));
    if (sim->frame != NO_ID)
        assert_ok(ARRAY_PUSH(
            &sim->run->stack_marks, &test_error,
            (struct stack_mark){call.start, process_of(sim), call.correlation, sim->frame}));
    sim->now = end;
}

void sim_call(struct sim *sim, const char *api, double ns)
{
    call_until(sim, api, sim->now + noisy(sim, ns));
}

static void launch(struct sim *sim, const char *api, const struct work *work, double ns,
                   bool blocks)
{
    int64_t *done = &sim->stream_done[sim->stream];
    int64_t ready = sim->now + SIM_LAUNCH_NS + sim->extra_launch_ns + SIM_LATENCY_NS;
    struct gpu_op op = {.start = *done > ready ? *done : ready,
                        .correlation = sim->correlation + !sim->is_in_graph};
    *done = op.end = op.start + noisy(sim, ns);
    struct stream stream = {process_of(sim), process_of(sim),
                            sim->first_stream_number ^ sim->stream};
    assert_ok(run_intern_work(sim->run, work, &op.work, &test_error));
    assert_ok(run_intern_stream(sim->run, stream, &op.stream, &test_error));
    assert_ok(gpu_ops_push(&sim->run->ops, &op, &test_error));
    if (!sim->is_in_graph)
        call_until(sim, api,
                   blocks ? op.end + SIM_LATENCY_NS
                          : sim->now + SIM_LAUNCH_NS + sim->extra_launch_ns);
}

void sim_kernel(struct sim *sim, const char *name, double ns)
{
    struct work work = {.shape = {{sim->grid, 1, 1}, {128, 1, 1}, 32, 0},
                        .name = string_of(sim, name),
                        .kind = WORK_KERNEL};
    launch(sim, "cudaLaunchKernel", &work, ns, false);
}

void sim_copy(struct sim *sim, enum copy_direction direction, enum memory_kind memory,
              int64_t bytes, double ns)
{
    bool is_upload = direction == COPY_HOST_TO_DEVICE;
    struct work work = {.bytes = bytes,
                        .kind = WORK_COPY,
                        .direction = direction,
                        .source = is_upload ? memory : MEMORY_DEVICE,
                        .destination = is_upload ? MEMORY_DEVICE : memory};
    launch(sim, "cudaMemcpyAsync", &work, ns, memory != MEMORY_PINNED);
}

void sim_wait(struct sim *sim)
{
    int64_t end = sim->now;
    for (size_t i = 0; i < SIM_STREAMS; i++)
        end = sim->stream_done[i] > end ? sim->stream_done[i] : end;
    call_until(sim, "cudaDeviceSynchronize", end + SIM_LATENCY_NS);
}

void sim_wait_for_stream(struct sim *sim)
{
    int64_t done = sim->stream_done[sim->stream];
    call_until(sim, "cudaStreamSynchronize", (done > sim->now ? done : sim->now) + SIM_LATENCY_NS);
}

void sim_until(struct sim *sim, double ns)
{
    sim->now = llround(fmax((double)sim->now, ns));
}

void sim_range(struct sim *sim, const char *name, int64_t start)
{
    struct range range = {start,          sim->now++, string_of(sim, name),
                          thread_of(sim), NO_ID,      RANGE_MARKER};
    assert_ok(ARRAY_PUSH(&sim->run->ranges, &test_error, range));
}

void sim_at_line(struct sim *sim, const char *file, uint32_t line)
{
    struct site site = {string_of(sim, file), string_of(sim, "main"), line};
    assert_ok(run_intern_site(sim->run, site, &sim->site, &test_error));
}

void sim_enter(struct sim *sim, const char *function)
{
    struct frame frame = {.file = string_of(sim, "main.py"),
                          .function = string_of(sim, function),
                          .line = 1,
                          .caller = sim->frame,
                          .is_own = true};
    assert_ok(run_intern_frame(sim->run, frame, &sim->frame, &test_error));
}

void sim_fact(struct sim *sim, const char *key, const char *value)
{
    assert_ok(run_set_fact(sim->run, &test_error, key, "%s", value));
}

struct sim sim_start_summary(struct run_set *runs)
{
    struct sim sim = sim_start(runs, 0);
    sim.run->holds = HOLDS_KERNELS;
    return sim;
}

void sim_row(struct sim *sim, const char *name, int64_t calls, double mean_ns)
{
    struct summary_row row = {.bytes = UNKNOWN, .timing = timing_unknown()};
    row.timing.count = calls;
    row.timing.total = llround(mean_ns * (double)calls);
    assert_ok(run_intern_work(sim->run,
                              &(struct work){.name = string_of(sim, name), .kind = WORK_KERNEL},
                              &row.subject, &test_error));
    assert_ok(ARRAY_PUSH(&sim->run->summary.work, &test_error, row));
}

static struct {
    bool is_of_diff;
    struct findings findings;
    struct diff_findings diff_findings;
    struct view *view; /* NULL until it is asked for */
} shown;

static void forget_view(bool next_is_diff)
{
    view_free(shown.view);
    findings_free(&shown.findings);
    diff_findings_free(&shown.diff_findings);
    shown.view = NULL;
    shown.is_of_diff = next_is_diff;
}

const struct view *sim_view(void)
{
    static const struct view_options options = {.all = true};
    if (!shown.view && shown.is_of_diff) {
        assert_ok(diff_findings_of(&shown.diff_findings, last_comparison, &test_error));
        shown.view = view_of_diff(last_comparison, &shown.diff_findings, &options, &test_error);
    } else if (!shown.view) {
        assert_ok(findings_of_run(&shown.findings, last_digest, &test_error));
        shown.view = view_of_report(last_digest, &shown.findings, &options, &test_error);
    }
    assert_ok(shown.view);
    return shown.view;
}

const struct digest *sim_analyse(struct sim *sim)
{
    struct plan_options options = plan_defaults();
    options.parameters = &sim_parameters;
    sim_finish(sim);
    forget_view(false);
    digest_free(last_digest);
    assert_ok(last_digest = digest_new(sim->run, &options, &test_error));
    return last_digest;
}

const struct comparison *sim_compare(enum metric metric)
{
    return sim_compare_with(
        (struct comparison_options){.metric = metric, .parameters = &sim_parameters});
}

static void forget_comparison(void)
{
    comparison_free(last_comparison);
    last_comparison = NULL;
    digest_set_free(&last_digests[SIDE_A]);
    digest_set_free(&last_digests[SIDE_B]);
}

static const struct comparison *compare(struct comparison_options options, const char *step_name)
{
    struct plan_options plan = plan_defaults();
    plan.step_name = step_name;
    plan.requests_differ = options.ignores_mix;
    plan.wants_tail = options.metric == METRIC_P99;
    plan.parameters = options.parameters;
    forget_view(true);
    forget_comparison();
    assert_ok(digests_make(last_digests, sim_sides, SIDE_COUNT, &plan, &test_error));
    assert_ok(last_comparison = comparison_new(last_digests, &options, &test_error));
    return last_comparison;
}

const struct comparison *sim_compare_with(struct comparison_options options)
{
    return compare(options, NULL);
}

const struct comparison *sim_compare_by_step(const char *step_name)
{
    return compare((struct comparison_options){.parameters = &sim_parameters}, step_name);
}

void sim_describe(const struct comparison *comparison)
{
    double percent = (double)comparison->ns[SIDE_A] / 100;
    print_message("  %s (%s), gate %d, %s %.0f us %+.1f%% [%+.1f, %+.1f], basis %d;",
                  verdict_name(comparison->verdict),
                  comparison->doubt ? doubt_name(comparison->doubt) : "sure",
                  comparison_gate(comparison, 0.05), metric_name(comparison->metric),
                  (double)comparison->ns[SIDE_A] / US, comparison_delta_ns(comparison) / percent,
                  comparison->interval.low / percent, comparison->interval.high / percent,
                  comparison->basis);
    for (enum term term = 0; term < TERM_COUNT; term++)
        print_message(" %s %+.1f", term_name(term), (double)comparison->terms[term] / percent);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct digest *digest = comparison->sides[side].typical;
        print_message("; %s: steps %d-%d/%d of %.0f launches, %zu types, pace %d",
                      side_letter(side), (int)digest->warmup_count,
                      (int)(digest->warmup_count + digest->steady_count), (int)digest->step_count,
                      digest->contents.launches, digest->type_count, digest->pace);
    }
    print_message("%s\n", comparison->programs_differ ? "; the programs differ" : "");
}

int sim_clean(void **state)
{
    (void)state;
    forget_view(false);
    digest_free(last_digest);
    last_digest = NULL;
    forget_comparison();
    for (int side = 0; side < SIDE_COUNT; side++) {
        run_set_free(&sim_sides[side]);
        sim_sides[side] = (struct run_set){0};
    }
    return 0;
}

static const char *find_sentence(const sentences *list, const char *part)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_contains(list->items[i], part))
            return list->items[i];
    return NULL;
}

const char *find_note(const char *part)
{
    const char *warning = sim_view()->warning;
    return warning && text_contains(warning, part) ? warning
                                                   : find_sentence(&sim_view()->notes, part);
}

const char *find_advice(const char *part)
{
    return find_sentence(&sim_view()->advice, part);
}

const struct finding_view *find_finding(const char *rule)
{
    const struct view *view = sim_view();
    for (size_t i = 0; i < view->findings.count; i++)
        if (text_equals(view->findings.items[i].finding->rule->name, rule))
            return &view->findings.items[i];
    return NULL;
}

const struct pair *find_pair(const struct comparison *comparison, const char *part_of_a_name)
{
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        for (int side = 0; side < SIDE_COUNT; side++)
            for (size_t at = 0; at < pair->of[side].count; at++)
                if (text_contains(comparison->sides[side]
                                      .members.items[pair->of[side].members[at]]
                                      .item->name,
                                  part_of_a_name))
                    return pair;
    }
    return NULL;
}

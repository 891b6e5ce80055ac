/* Why a kernel is slower: the sentences under its row, and the rules that name a cause. */
#include <math.h>

#include "common/facts.h"
#include "common/text.h"
#include "tests/support/simulation.h"

enum { STEPS = 30 };

#define VECTORISED                                                                                 \
    "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "       \
    "std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul>)"
#define STRIDED                                                                                    \
    "void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl_nocast<"              \
    "at::native::CUDAFunctor_add<float> >(at::TensorIteratorBase&, "                               \
    "at::native::CUDAFunctor_add<float> const&)::{lambda(int)#1}>(int)"
#define TO_NHWC "void cudnn::ops::nchwToNhwcKernel<__half, __half, float, false, true>(int)"
#define TUNED                                                                                      \
    "sm80_xmma_fprop_implicit_gemm_f32f32_f32f32_f32_nchwkcrs_nchw_tilesize64x32x8_execute"
#define GENERIC "void implicit_convolve_sgemm<float, float, 128, 5, 5, 3, 3, 3, 1, false>(int)"
#define FLASH "void flash_fwd_kernel<Flash_fwd_kernel_traits<64, 128, 128, 4>, false>(Flash_params)"
#define CUDNN "cudnn_generated_fort_native_sdpa_sm90_flash_fprop_wgmma_f16_knob_7_64x128x64"
#define SOFTMAX "void softmax_warp_forward<float, float, float, 10, false, false>(float*)"

/* A step's kernels, up to the first with no name, and what is known of the first. */
struct program {
    struct launch {
        const char *name;
        double ns, host_ns;
        int more_calls;
    } launches[4];
    uint32_t grid, capability;
    struct code_facts code, other_code; /* each unless its hash is 0 */
    struct operand operands[2];         /* each unless its rank is 0 */
    const char *type;
    struct kernel_counters counters; /* unless it has no launches */
    bool is_graph;
};

static uint32_t intern(struct run *run, const char *text)
{
    uint32_t id = 0;
    assert_ok(run_intern_string(run, text, strlen(text), &id, &test_error));
    return id;
}

static void add_operands(struct sim *sim, const struct program *program)
{
    struct operand_list list = {.operator_name = intern(sim->run, "aten::add")};
    for (; list.count < COUNT_OF(program->operands) && program->operands[list.count].rank;
         list.count++) {
        list.items[list.count] = program->operands[list.count];
        list.items[list.count].position = list.count;
        list.items[list.count].type = intern(sim->run, program->type ? program->type : "float32");
    }
    if (list.count > 0)
        assert_ok(run_add_operands(sim->run, 0, sim->correlation, &list, &test_error));
}

static void add_evidence(struct run *run, const struct program *program)
{
    uint32_t work = run->ops.work[0];
    const struct code_facts *codes[] = {&program->code, &program->other_code};
    for (size_t i = 0; i < COUNT_OF(codes) && codes[i]->hash; i++) {
        struct kernel_code code = {run_work(run, work)->name, 1, *codes[i]};
        code.facts.registers = run_work(run, work)->shape.registers;
        assert_ok(ARRAY_PUSH(&run->kernels.codes, &test_error, code));
    }
    struct kernel_counters counters = program->counters;
    counters.work = work;
    if (counters.launches > 0)
        assert_ok(ARRAY_PUSH(&run->kernels.counters, &test_error, counters));
    run->devices.items[0].capability_major = program->capability / 10;
    run->devices.items[0].capability_minor = program->capability % 10;
}

static void play(int side, struct program program)
{
    struct sim sim = sim_start(&sim_sides[side], 1 + side);
    sim.noise = 0.005;
    sim.grid = program.grid ? program.grid : sim.grid;
    for (int step = 0; step < STEPS; step++) {
        if (program.is_graph)
            sim_call(&sim, "cudaGraphLaunch", 20 * US);
        sim.is_in_graph = program.is_graph;
        for (const struct launch *launch = program.launches; launch->name; launch++) {
            for (int call = 0; call <= launch->more_calls; call++) {
                sim_host(&sim, launch->host_ns);
                sim_kernel(&sim, launch->name, launch->ns);
                if (launch == program.launches)
                    add_operands(&sim, &program);
            }
        }
        sim.is_in_graph = false;
        sim_kernel(&sim, "finish", 100 * US);
        sim_wait(&sim);
    }
    add_evidence(sim.run, &program);
    sim_finish(&sim);
}

static const struct view *compare(struct program a, struct program b)
{
    sim_clean(NULL);
    play(SIDE_A, a);
    play(SIDE_B, b);
    sim_compare(METRIC_AUTO);
    return sim_view();
}

static const struct finding_view *expect(const char *rule, const char *variant)
{
    const struct finding_view *first = sim_view()->findings.items;
    assert_true(sim_view()->findings.count > 0);
    assert_string_equal(first->finding->rule->name, rule);
    assert_true(!variant || finding_is(first->finding, variant));
    return first;
}

#define FAST .launches = {{"solve", .ns = 1 * MS}}
#define SLOW .launches = {{"solve", .ns = 2 * MS}}
#define MATRIX(rows, row_stride, column_stride)                                                    \
    {                                                                                              \
        .rank = 2, .has_strides = true, .sizes = {rows, 8}, .strides = {                           \
            row_stride,                                                                            \
            column_stride                                                                          \
        }                                                                                          \
    }

static void spills_are_named_with_their_cap(void **state)
{
    (void)state;
    struct program plain = {FAST, .code = {.hash = 1, .sm = 87}};
    struct program capped = {SLOW, .code = {.hash = 2, .sm = 87, .spills = 90, .register_cap = 32}};
    const struct view *view = compare(plain, capped);
    assert_string_equal(view->pairs[0].why[0],
                        "other code: spills 0 -> 90, register cap none -> 32");
    assert_contains(expect("code-change", "spills")->fix, "-maxrregcount");
    assert_null(find_finding("dominant-kernel"));

    compare(capped, plain);
    assert_int_equal(expect("code-change", "spills")->change->worse_side, SIDE_A);

    capped.code = (struct code_facts){.hash = 2, .sm = 87, .spills = UNKNOWN, .frame_bytes = 128};
    compare(plain, capped);
    assert_contains(expect("code-change", "stack-frame")->evidence, "128 B");
}

static void code_is_not_blamed_without_cause(void **state)
{
    (void)state;
    struct program plain = {FAST, .grid = 100, .code = {.hash = 1, .sm = 87}};
    struct code_facts spilling = {.hash = 2, .sm = 87, .spills = 90};
    const struct program others[] = {
        {SLOW, .grid = 200, .code = spilling},                           /* twice the work */
        {SLOW, .grid = 100, .code = {.hash = 2, .sm = 87, .spills = 2}}, /* hardly any */
        {SLOW, .grid = 100, .code = spilling, .other_code = plain.code}, /* either may have run */
        {.launches = {{"solve", .ns = 0.5 * MS}}, .grid = 100, .code = spilling},
        {SLOW, .grid = 100},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        compare(plain, others[i]);
        assert_null(find_finding("code-change"));
    }
}

static void an_architecture_is_judged_against_its_own_gpu(void **state)
{
    (void)state;
    struct program orin = {FAST, .capability = 87, .code = {.hash = 1, .sm = 87, .ptx_sm = 87}};
    compare(orin, (struct program){SLOW, .capability = 72, .code = {.hash = 2, .sm = 72}});
    assert_null(find_finding("code-change"));
    compare(orin, (struct program){SLOW, .capability = 87, .code = {.hash = 2, .sm = 80}});
    assert_contains(expect("code-change", "architecture")->fix, "-arch=sm_87");
    struct code_facts compiled = {.hash = 2, .sm = 87, .ptx_sm = 53, .origin = CODE_JIT};
    compare(orin, (struct program){SLOW, .capability = 87, .code = compiled});
    assert_contains(expect("code-change", "jit")->evidence, "at run time from PTX for sm_53");
}

static void identical_code_leaves_the_operands(void **state)
{
    (void)state;
    struct program a = {FAST, .code.hash = 1, .operands = {MATRIX(2, 8, 1), MATRIX(64, 8, 1)}};
    struct program b = a;
    b.launches[0].ns *= 2;
    const struct view *view = compare(a, b);
    assert_string_equal(view->pairs[0].why[0], "identical code and operands");
    assert_contains(view->advice.items[0], "clocks");

    b.operands[1].sizes[0] = 128;
    assert_string_equal(
        compare(a, b)->pairs[0].why[0],
        "identical code, but operand 2 has 2x the elements: sizes (64, 8) -> (128, 8)");

    b.operands[1] = (struct operand)MATRIX(64, 1, 64);
    assert_contains(compare(a, b)->pairs[0].why[0],
                    "operand 2 is no longer contiguous: strides (8, 1) -> (1, 64)");
    assert_contains(expect("layout-change", "strides")->evidence, "Operand 2 of solve");

    b.operands[1].has_strides = false;
    assert_string_equal(compare(a, b)->pairs[0].why[0], "identical code and operands");

    b.type = "float64";
    assert_contains(compare(a, b)->pairs[0].why[0], "another type: float32 -> float64");
}

static void channels_last_is_told_from_other_strides(void **state)
{
    (void)state;
    struct operand image = {.rank = 4, .has_strides = true, .sizes = {2, 3, 4, 5}};
    struct program a = {FAST, .operands = {image}}, b = {SLOW, .operands = {image}};
    memcpy(a.operands[0].strides, (int64_t[]){60, 1, 15, 3}, 4 * sizeof(int64_t));
    memcpy(b.operands[0].strides, (int64_t[]){60, 20, 5, 1}, 4 * sizeof(int64_t));
    assert_contains(compare(a, b)->pairs[0].why[0], "is no longer channels_last");
    assert_contains(expect("layout-change", "strides")->fix, "torch.channels_last");
}

static struct kernel_counters counters_of(double bytes, double instructions, double tensor_use)
{
    struct kernel_metrics metrics = {bytes, NAN, instructions, 0.5, tensor_use, NAN, NAN};
    return (struct kernel_counters){0, 3, 1 * MS, metrics, bytes / 2e9, NAN, instructions / 1e9};
}

static void counters_name_only_what_differs(void **state)
{
    (void)state;
    struct program a = {FAST, .counters = counters_of(1e9, 1e8, 0.9)};
    struct program b = {SLOW, .counters = counters_of(1.05e9, 8.2e8, 0)};
    assert_string_equal(compare(a, b)->pairs[0].why[1],
                        "use of tensor cores 90% -> 0%, 8.2x the instructions; B is bound by "
                        "instruction issue (82% of the peak)");
    assert_null(sim_view()->command);
    a.counters = b.counters = counters_of(1e9, 1e8, 0);
    assert_string_equal(compare(a, b)->pairs[0].why[1], "the same instructions and memory traffic");
    b.counters.launches = 0;
    assert_string_equal(compare(a, b)->pairs[0].why[1], "");
}

static void the_command_suits_the_gpu_and_quotes_nothing_of_a_name(void **state)
{
    (void)state;
    struct program a = {
        .launches = {{"void ns::(anonymous namespace)::solve<'`x`'>(int)", .ns = 1 * MS}},
        .capability = 72};
    struct program b = a;
    b.launches[0].ns *= 2;
    assert_contains(compare(a, b)->command,
                    "ncu --kernel-name-base demangled -k 'regex:solve' -s 2 -c 1 ");
    a.capability = b.capability = 53;
    assert_contains(compare(a, b)->command, "nvprof --kernels '::solve:3' ");
}

static void names_alone_show_a_lost_layout(void **state)
{
    (void)state;
    struct program vectorised = {.launches = {{VECTORISED, .ns = 1 * MS, .more_calls = 1}}};
    compare(vectorised, (struct program){.launches = {{STRIDED, .ns = 2 * MS, .more_calls = 1}}});
    assert_contains(expect("layout-change", "strided-kernel")->evidence, "not contiguous");

    compare(vectorised,
            (struct program){.launches = {{VECTORISED, .ns = 1 * MS}, {STRIDED, .ns = 3 * MS}}});
    const double *cost = expect("layout-change", "strided-kernel")->change->cost_ns;
    assert_near(cost[SIDE_B] - cost[SIDE_A], 2 * MS, 0.05 * MS);

    /* A strided kernel that is only added replaces nothing. */
    compare(vectorised, (struct program){.launches = {{VECTORISED, .ns = 1 * MS, .more_calls = 1},
                                                      {STRIDED, .ns = 1 * MS}}});
    assert_null(find_finding("layout-change"));

    compare((struct program){.launches = {{TUNED, .ns = 1 * MS}}},
            (struct program){.launches = {{TO_NHWC, .ns = 1 * MS}, {TUNED, .ns = 1 * MS}}});
    assert_near(finding_number(expect("layout-change", "conversions")->finding, "b_calls"), 1,
                0.01);
}

static void a_back_end_must_lose_what_another_gains(void **state)
{
    (void)state;
    struct launch rest = {"rest", .ns = 2 * MS};
    struct program flash = {.launches = {rest, {FLASH, .ns = 1 * MS}}};
    compare(flash,
            (struct program){.launches = {rest,
                                          {"ampere_sgemm_128x64_nn", .ns = 1 * MS, .more_calls = 1},
                                          {SOFTMAX, .ns = 1 * MS}}});
    const struct finding_view *entry = expect("backend-change", "attention");
    assert_string_equal(finding_text(entry->finding, "b_backend"), "unfused");
    assert_near(entry->change->cost_ns[SIDE_B], 3 * MS, 0.05 * MS);

    compare(flash,
            (struct program){.launches = {rest, {FLASH, .ns = 1 * MS}, {SOFTMAX, .ns = 1 * MS}}});
    assert_null(find_finding("backend-change"));

    compare((struct program){.launches = {rest, {TUNED, .ns = 1 * MS}}},
            (struct program){.launches = {rest, {GENERIC, .ns = 3 * MS}}});
    assert_contains(expect("backend-change", "convolution")->evidence, "generic kernels on B");
}

static void a_back_end_is_charged_only_the_host_time_before_it(void **state)
{
    (void)state;
    struct program flash = {.launches = {{"rest", .ns = 10 * US}, {FLASH, .ns = 10 * US}}};
    compare(flash, (struct program){
                       .launches = {{"rest", .ns = 10 * US}, {CUDNN, .ns = 10 * US, 5 * MS}}});
    assert_contains(expect("backend-change", "attention")->fix, "enable_cudnn_sdp(False)");
    assert_null(find_finding("host-bound"));

    compare(flash, (struct program){
                       .launches = {{"rest", .ns = 10 * US, 5 * MS}, {CUDNN, .ns = 10 * US}}});
    expect("host-bound", NULL);
    assert_null(find_finding("backend-change"));
}

static void graphs_lost_and_gained(void **state)
{
    (void)state;
    struct program graph = {.launches = {{"tiny", .ns = 2 * US, .more_calls = 99}},
                            .is_graph = true};
    struct program eager = {.launches = {{"tiny", .ns = 2 * US, 10 * US, 99}}};
    compare(graph, eager);
    assert_contains(expect("graph-change", NULL)->evidence,
                    "A replays 1 CUDA graph, in 2 launch calls; B launches 101 kernels");
    assert_null(find_finding("launch-bound"));
    compare(eager, graph);
    assert_int_equal(expect("graph-change", NULL)->change->worse_side, SIDE_A);

    struct program slower = eager;
    slower.launches[0].host_ns *= 3;
    compare(eager, slower);
    assert_null(find_finding("graph-change"));
}

static void a_label_is_true_of_all_that_it_pools(void **state)
{
    (void)state;
    const char *half = "ampere_bf16_s16816gemm_bf16_128x128_ldg8_f2f_stages_32x5_nn";
    const struct view *view = compare(
        (struct program){.launches = {{"ampere_bf16_s16816gemm_bf16_64x64_ldg8_f2f_stages_64x5_nn",
                                       .ns = 1 * MS, .more_calls = 1}}},
        (struct program){
            .launches = {{half, .ns = 2 * MS}, {"ampere_sgemm_128x64_nn", .ns = 1 * MS}}});
    assert_string_equal(view->pairs[0].label, "gemm<bf16> -> gemm<bf16> and gemm<float>");
}

static void a_power_mode_is_low_by_its_board(void **state)
{
    (void)state;
    static const struct {
        const char *board, *mode;
        bool is_low;
    } cases[] = {
        {"Jetson AGX Orin", "MODE_30W", true}, {"unknown", "MODE_30W", true},
        {"Jetson AGX Orin", "MAXN", false},    {"Jetson Xavier NX", "MODE_20W_6CORE", false},
        {"Jetson Orin NX", "15W", true},       {"Jetson AGX Thor", "120W", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sim_clean(NULL);
        struct sim sim = sim_start(sim_sides, 1);
        sim_kernel(&sim, "work", 1 * MS);
        sim_fact(&sim, FACT_BOARD, cases[i].board);
        sim_fact(&sim, FACT_POWER_MODE, cases[i].mode);
        sim_analyse(&sim);
        assert_int_equal(find_finding("clock-limit") != NULL, cases[i].is_low);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(spills_are_named_with_their_cap),
        sim_test(code_is_not_blamed_without_cause),
        sim_test(an_architecture_is_judged_against_its_own_gpu),
        sim_test(identical_code_leaves_the_operands),
        sim_test(channels_last_is_told_from_other_strides),
        sim_test(counters_name_only_what_differs),
        sim_test(the_command_suits_the_gpu_and_quotes_nothing_of_a_name),
        sim_test(names_alone_show_a_lost_layout),
        sim_test(a_back_end_must_lose_what_another_gains),
        sim_test(a_back_end_is_charged_only_the_host_time_before_it),
        sim_test(graphs_lost_and_gained),
        sim_test(a_label_is_true_of_all_that_it_pools),
        sim_test(a_power_mode_is_low_by_its_board),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

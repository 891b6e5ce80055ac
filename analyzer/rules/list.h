/*
 * Every rule. RULE(x) stands for `rule_x` in analyzer/rules/x.c, and for its sentences, `word_x` in
 * cli/view/findings/x.c. There is no include guard: define RULE, then include this.
 *
 * In a diff, a kernel's time goes to the first rule that claims it. So the rules that explain why
 * kernels changed come before dominant_kernel, which only names them.
 */
RULE(no_gpu_work)
RULE(clock_limit)
RULE(pageable_copy)
RULE(sync_stall)
RULE(host_bound)
RULE(launch_bound)
RULE(small_copies)
RULE(alloc_churn)
RULE(slow_start)
RULE(stall)
RULE(graph_change)
RULE(backend_change)
RULE(precision_change)
RULE(layout_change)
RULE(code_change)
RULE(memory_mode_change)
RULE(more_work)
RULE(uniform_slowdown)
RULE(lost_overlap)
RULE(dominant_kernel)

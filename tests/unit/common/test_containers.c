#include <stdio.h>

#include "common/api_kind.h"
#include "common/facts.h"
#include "common/interner.h"
#include "tests/support/check.h"

static void errors_gather_context(void **state)
{
    (void)state;
    error_set(&test_error, "bad magic");
    error_wrap(&test_error, "chunk %d", 3);
    assert_false(FAIL_WITHIN(&test_error, "a.cudelta"));
    assert_string_equal(test_error.message, "a.cudelta: chunk 3: bad magic");
    error_wrap(&test_error, "%5000s", "a long path");
    assert_contains(test_error.message, "bad magic");
}

static void sizes_that_overflow_are_refused(void **state)
{
    (void)state;
    ARRAY(int64_t) numbers = {0};
    assert_fails(ARRAY_RESERVE(&numbers, SIZE_MAX / 4, &test_error), "out of memory");
    struct arena arena = {0};
    assert_null(arena_new(&arena, SIZE_MAX / 4, 8, &test_error));
}

static void interned_keys_keep_their_ids_as_the_table_grows(void **state)
{
    (void)state;
    struct interner interner = {0};
    for (uint32_t i = 0; i < 10000; i++) {
        char key[32];
        size_t size = (size_t)snprintf(key, sizeof key, "kernel_%u", i % 5000);
        uint32_t id;
        assert_ok(interner_add(&interner, key, size, &id, &test_error));
        assert_int_equal(id, i % 5000);
        assert_string_equal(interner_key(&interner, id), key);
    }
    assert_int_equal(interner_find(&interner, "kernel_7", 8), 7);
    assert_int_equal(interner_find(&interner, "kernel_", 7), NO_ID);
    interner_free(&interner);
}

static void calls_are_classed_by_name(void **state)
{
    (void)state;
    assert_int_equal(api_kind_of("cuLaunchKernelEx"), API_LAUNCH);
    assert_int_equal(api_kind_of("cudaMemcpyAsync_ptsz"), API_COPY);
    assert_int_equal(api_kind_of("hipStreamSynchronize"), API_SYNC);
    assert_int_equal(api_kind_of("cudaFreeHost"), API_ALLOC);
    assert_int_equal(api_kind_of("cuModuleLoadData"), API_LOAD);
    assert_int_equal(api_kind_of("cudaGetDevice"), API_OTHER);
    assert_int_equal(api_kind_of("cudaGraphicsMapResources"), API_ALLOC);
    assert_int_equal(api_kind_of("cuGraphicsResourceGetMappedEglFrame"), API_OTHER);
    assert_int_equal(api_kind_of("cuEGLStreamConsumerAcquireFrame"), API_SYNC);
    assert_int_equal(api_kind_of("cudaExecutionCtxSynchronize"), API_SYNC);
    assert_int_equal(api_kind_of("cudaGraphExecUpdate"), API_LOAD);
    assert_true(api_is_traced("cudaStreamCreateWithFlags_v5000"));
    assert_false(api_is_traced("cudaEventQuery"));
}

static void only_listed_variables_are_allowed(void **state)
{
    (void)state;
    assert_true(fact_variable_is_allowed("CUDA_LAUNCH_BLOCKING"));
    assert_false(fact_variable_is_allowed("CUDA_API_TOKEN"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_gather_context),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(interned_keys_keep_their_ids_as_the_table_grows),
        cmocka_unit_test(calls_are_classed_by_name),
        cmocka_unit_test(only_listed_variables_are_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

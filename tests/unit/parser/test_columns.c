#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/parallel.h"
#include "tests/support/workspace.h"

enum { COUNT = 12 << 20, JOBS = 100 };

/* Those of columns only: the thread that trims them opens one of its own now and then. */
static int open_files(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char path[4096] = "";
        count += readlinkat(dirfd(folder), entry->d_name, path, sizeof path - 1) > 0 &&
                 strstr(path, "/cudelta-") && strstr(path, "(deleted)");
    }
    closedir(folder);
    return count;
}

/* Returns how many files the column holds open at its largest. */
static int grow_and_check(size_t budget)
{
    columns_set_budget(budget);
    int before = open_files();
    uint32_t *items = NULL;
    for (size_t size = 1000, filled = 0; filled < COUNT; size *= 2) {
        assert_ok(column_resize((void *)&items, size, sizeof *items, &test_error));
        for (; filled < size; filled++)
            items[filled] += (uint32_t)filled;
    }
    usleep(20000); /* for the pages of a file to be unmapped */
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT; i++)
        wrong += items[i] != i;
    assert_int_equal(wrong, 0);
    int files = open_files() - before;
    column_free(items);
    assert_int_equal(open_files(), before);
    return files;
}

static void a_column_moves_to_a_file_only_past_the_budget(void **state)
{
    (void)state;
    assert_int_equal(grow_and_check((size_t)1 << 30), 0);
    assert_int_equal(grow_and_check(12 << 20), 1);
}

static void a_column_stays_in_memory_where_no_file_can_be_made(void **state)
{
    (void)state;
    setenv("TMPDIR", "/nonexistent", 1);
    assert_int_equal(grow_and_check(0), 0);
    unsetenv("TMPDIR");
}

static void an_impossible_size_is_refused(void **state)
{
    (void)state;
    assert_null(column_new(SIZE_MAX / 4, 8, &test_error));
    assert_string_equal(test_error.message, OUT_OF_MEMORY);
}

/* The first to fail is slow about it, so that a later one is done sooner. */
static bool fail_from_the_middle(void *runs, size_t index, struct error *err)
{
    ((int *)runs)[index]++;
    if (index == JOBS / 2)
        usleep(20000);
    return index < JOBS / 2 || FAIL(err, "job %zu", index);
}

static void parallel_jobs_fail_as_a_loop_would(void **state)
{
    (void)state;
    int runs[JOBS] = {0};
    assert_false(parallel_each(JOBS, fail_from_the_middle, runs, &test_error));
    assert_string_equal(test_error.message, "job 50");
    for (int i = 0; i <= JOBS / 2; i++)
        assert_int_equal(runs[i], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_moves_to_a_file_only_past_the_budget),
        cmocka_unit_test(a_column_stays_in_memory_where_no_file_can_be_made),
        cmocka_unit_test(an_impossible_size_is_refused),
        cmocka_unit_test(parallel_jobs_fail_as_a_loop_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

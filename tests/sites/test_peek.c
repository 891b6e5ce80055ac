/* What a thread other than the main one sees of memory that changes, or goes away. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tracer/sites/peek.h"

enum { SIZE = 1 << 19 }; /* more than the cache holds */

static char copy[SIZE];

struct request {
    const char *address;
    size_t size;
    bool ok;
};

static void *serve(void *argument)
{
    struct request *request = argument;
    static struct peek_cache cache;
    const struct memory memory = {.cache = &cache};
    peek_refresh(&memory);
    request->ok = peek(&memory, copy, request->address, request->size);
    return NULL;
}

static bool peek_on_a_thread(const char *address, size_t size)
{
    struct request request = {address, size, false};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, serve, &request), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    return request.ok;
}

static void reads_are_fresh_and_never_fault(void **state)
{
    (void)state;
    if (!peek_start())
        skip();
    char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    for (size_t size = 1; size < SIZE - 250; size *= 3) {
        for (size_t i = 0; i < SIZE; i++)
            memory[i] = (char)(i % 251 + size);
        assert_true(peek_on_a_thread(memory + 250, size));
        assert_memory_equal(copy, memory + 250, size);
    }
    assert_int_equal(mprotect(memory + SIZE / 2, SIZE / 2, PROT_NONE), 0);
    assert_true(peek_on_a_thread(memory + SIZE / 2 - 8, 8));
    /* Without the system call, /proc/self/mem is read, and that sees protected pages too. */
    if (syscall(SYS_process_vm_readv, (long)getpid(), NULL, 0L, NULL, 0L, 0L) == 0)
        assert_false(peek_on_a_thread(memory + SIZE / 2 - 8, 9));
    assert_int_equal(munmap(memory + SIZE / 2, SIZE / 2), 0);
    assert_true(peek_on_a_thread(memory + SIZE / 2 - 8, 8));
    assert_false(peek_on_a_thread(memory + SIZE / 2 - 8, 9));
    assert_int_equal(munmap(memory, SIZE / 2), 0);
    assert_false(peek_on_a_thread(memory + SIZE / 2 - 8, 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_are_fresh_and_never_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

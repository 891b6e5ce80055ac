/* The tracer's threads look at the loaded libraries while the program loads more. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "common/text.h"
#include "tests/support/check.h"
#include "tracer/base/loaded.h"
#include "tracer/sites/objects.h"
#include "tracer/sites/peek.h"

/* The loader's table of libraries with such variables grows at about every 64th. */
enum { COPIES = 140 };

static atomic_bool is_done;

static void *look(void *unused)
{
    char path[PATH_MAX];
    struct object object;
    while (!is_done) {
        loaded_path("no such library", path);
        objects_find(1, &object);
        usleep(100);
    }
    return unused;
}

static void *load_copy(const char *folder, int number)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libcopy%d.so", folder, number);
    int from = open(SLOW_TO_LOAD, O_RDONLY), to = open(path, O_WRONLY | O_CREAT, 0700);
    assert_true(sendfile(to, from, NULL, 1 << 24) > 0);
    close(from);
    close(to);
    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    unlink(path);
    return library;
}

static void libraries_are_found_while_others_load(void **state)
{
    (void)state;
    char folder[] = P_tmpdir "/cudelta-XXXXXX";
    pthread_t thread;
    if (!peek_start())
        skip();
    assert_non_null(mkdtemp(folder));
    void *last = NULL;
    /* Only a thread that was started a few libraries before the table grows is at risk. */
    for (int i = 0; i < COPIES;) {
        is_done = false;
        /* A stack of another size is not reused, and nor is the thread's own table with it. */
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, (size_t)(i + 32) << 16);
        assert_int_equal(pthread_create(&thread, &attributes, look, NULL), 0);
        pthread_attr_destroy(&attributes);
        for (int end = i + 10; i < end; i++)
            last = load_copy(folder, i);
        is_done = true;
        assert_int_equal(pthread_join(thread, NULL), 0);
    }
    rmdir(folder);

    struct object object;
    uintptr_t inside = (uintptr_t)dlsym(last, "landmark");
    assert_true(objects_find(inside, &object));
    assert_true(text_ends_with(object.path, "/libcopy139.so"));
    assert_int_equal(dlclose(last), 0);
    assert_false(objects_find(inside, &object));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(libraries_are_found_while_others_load)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

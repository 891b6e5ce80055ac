/*
 * dl_iterate_phdr must not go past its first library. For each one it looks up the thread-local
 * storage, and glibc faults there if another thread is in the middle of loading that library and
 * its table is about to grow. So the first call of the callback walks the list itself, under the
 * loader's lock.
 */
#include "tracer/base/loaded.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>

#include "common/text.h"

struct walk {
    loaded_visitor *visit;
    void *context;
    bool has_ended_early;
};

/* A fork takes it too: a child made while the loader's list is locked can load nothing. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void guard_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

/* ThreadSanitizer cannot see the loader's lock, so the visitor gets copies. */
__attribute__((no_sanitize_thread)) static int walk_list(struct dl_phdr_info *first, size_t size,
                                                         void *context)
{
    (void)size;
    struct walk *walk = context;
    char path[PATH_MAX];
    struct loaded_library library = {
        .path = path, .unloads = first->dlpi_subs, .loads = first->dlpi_adds};
    for (const struct link_map *map = _r_debug.r_map; map && !walk->has_ended_early;
         map = map->l_next) {
        const volatile char *name = map->l_name ? map->l_name : "";
        size_t length = 0;
        for (; length < sizeof path - 1 && name[length]; length++)
            path[length] = name[length];
        path[length] = '\0';
        library.bias = map->l_addr;
        walk->has_ended_early = walk->visit(&library, walk->context);
        library.index++;
    }
    return 1;
}

bool loaded_each(loaded_visitor *visit, void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct walk walk = {visit, context, false};
    pthread_once(&once, guard_forks);
    take_lock();
    dl_iterate_phdr(walk_list, &walk);
    release_lock();
    return walk.has_ended_early;
}

struct query {
    const char *prefix;
    char *path;
};

static bool match(const struct loaded_library *library, void *context)
{
    const struct query *query = context;
    return text_starts_with(text_base_name(library->path), query->prefix) &&
           snprintf(query->path, PATH_MAX, "%s", library->path) < PATH_MAX;
}

bool loaded_path(const char *prefix, char path[PATH_MAX])
{
    return loaded_each(match, &(struct query){prefix, path});
}

void *loaded_symbol(const char *prefix, const char *name)
{
    char path[PATH_MAX];
    void *library = loaded_path(prefix, path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? dlsym(library, name) : NULL;
}

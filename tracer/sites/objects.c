#include "tracer/sites/objects.h"

#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "common/interner.h"

/* A fork takes the lock too: a child made while the loader's list is locked can load nothing. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    ARRAY(struct object) objects;
    struct interner paths;
    unsigned long long loads, unloads;
} known;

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

/* The loader's lock guards the name, but ThreadSanitizer cannot see that lock. */
__attribute__((no_sanitize_thread)) static const char *keep_path(const volatile char *loaded,
                                                                 struct error *err)
{
    char name[PATH_MAX] = "";
    for (size_t i = 0; i < sizeof name - 1 && loaded[i]; i++)
        name[i] = loaded[i];
    if (!name[0] && readlink("/proc/self/exe", name, sizeof name - 1) < 0)
        name[0] = '\0';
    uint32_t id;
    return interner_add(&known.paths, name, strlen(name), &id, err) ? interner_key(&known.paths, id)
                                                                    : NULL;
}

/* The context says whether the walk has begun. It ends at once if nothing has changed. */
static int add_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    bool *has_begun = context;
    if (!*has_begun) {
        if (info->dlpi_adds == known.loads && info->dlpi_subs == known.unloads)
            return 1;
        known.loads = info->dlpi_adds;
        known.unloads = info->dlpi_subs;
        known.objects.count = 0;
        *has_begun = true;
    }
    struct object object = {.start = UINTPTR_MAX, .bias = info->dlpi_addr};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            object.unwind_index = (const char *)start; /* NOLINT(performance-no-int-to-ptr) */
        if (segment->p_type == PT_LOAD && start < object.start)
            object.start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > object.end)
            object.end = start + segment->p_memsz;
    }
    struct error ignored;
    object.path = keep_path(info->dlpi_name, &ignored);
    return !object.path || !ARRAY_PUSH(&known.objects, &ignored, object);
}

static void lock_and_update(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    take_lock();
    dl_iterate_phdr(add_object, &(bool){false});
}

bool objects_find(uintptr_t address, struct object *object)
{
    lock_and_update();
    size_t i = 0;
    while (i < known.objects.count &&
           (address < known.objects.items[i].start || address >= known.objects.items[i].end))
        i++;
    bool is_found = i < known.objects.count;
    if (is_found)
        *object = known.objects.items[i];
    release_lock();
    return is_found;
}

unsigned long long objects_unloads(void)
{
    lock_and_update();
    unsigned long long unloads = known.unloads;
    release_lock();
    return unloads;
}

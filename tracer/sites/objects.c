#include "tracer/sites/objects.h"

#include <elf.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "common/interner.h"
#include "tracer/base/loaded.h"
#include "tracer/sites/peek.h"

enum { MAX_SEGMENTS = 32 };

/* It is used only within walks, which take turns. */
static struct {
    ARRAY(struct object) objects; /* in the loader's order */
    struct interner paths;
    unsigned long long unloads;
} known;

static const char *keep_path(const char *name, struct error *err)
{
    char program[PATH_MAX] = "";
    if (!name[0] && readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        name = program;
    uint32_t id;
    return interner_add(&known.paths, name, strlen(name), &id, err) ? interner_key(&known.paths, id)
                                                                    : NULL;
}

/* A library's header is at its bias. One that was linked for a fixed address has no segments here.
 */
static size_t read_segments(const struct loaded_library *library, Elf64_Phdr segments[MAX_SEGMENTS])
{
    const char *base = (const char *)library->bias; /* NOLINT(performance-no-int-to-ptr) */
    Elf64_Ehdr header;
    if (library->index == 0) {
        size_t count = getauxval(AT_PHNUM) < MAX_SEGMENTS ? getauxval(AT_PHNUM) : MAX_SEGMENTS;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        memcpy(segments, (const void *)getauxval(AT_PHDR), count * sizeof *segments);
        return count;
    }
    const struct memory memory = {0};
    bool ok = peek(&memory, &header, base, sizeof header) &&
              memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_phnum <= MAX_SEGMENTS &&
              peek(&memory, segments, base + header.e_phoff, header.e_phnum * sizeof *segments);
    return ok ? header.e_phnum : 0;
}

static bool add_object(const struct loaded_library *library)
{
    Elf64_Phdr segments[MAX_SEGMENTS];
    size_t count = read_segments(library, segments);
    struct object object = {.start = UINTPTR_MAX, .bias = library->bias};
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        uintptr_t start = library->bias + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            object.unwind_index = (const char *)start; /* NOLINT(performance-no-int-to-ptr) */
        if (segment->p_type == PT_LOAD && start < object.start)
            object.start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > object.end)
            object.end = start + segment->p_memsz;
    }
    struct error ignored;
    object.path = keep_path(library->path, &ignored);
    return object.path && ARRAY_PUSH(&known.objects, &ignored, object);
}

struct search {
    uintptr_t address;
    struct object *object;
    bool is_found;
};

static bool find_among(struct search *search, size_t first)
{
    for (size_t i = first; i < known.objects.count && !search->is_found; i++) {
        *search->object = known.objects.items[i];
        search->is_found =
            search->address >= search->object->start && search->address < search->object->end;
    }
    return search->is_found;
}

/* Until a library is unloaded, the list only grows at its end. */
static bool visit(const struct loaded_library *library, void *search)
{
    if (library->index == 0) {
        known.objects.count = library->unloads == known.unloads ? known.objects.count : 0;
        known.unloads = library->unloads;
        if (find_among(search, 0))
            return true;
    }
    return library->index == known.objects.count &&
           (!add_object(library) || find_among(search, library->index));
}

bool objects_find(uintptr_t address, struct object *object)
{
    struct search search = {address, object, false};
    loaded_each(visit, &search);
    return search.is_found;
}

static bool count_unloads(const struct loaded_library *library, void *count)
{
    *(unsigned long long *)count = library->unloads;
    return true;
}

unsigned long long objects_unloads(void)
{
    unsigned long long unloads = 0;
    loaded_each(count_unloads, &unloads);
    return unloads;
}

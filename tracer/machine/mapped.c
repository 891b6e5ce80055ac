/*
 * Paths come from /proc and not from the loader: its names are symbolic links.
 */
#include <stdio.h>
#include <string.h>

#include "tracer/base/loaded.h"
#include "tracer/machine/software.h"

static bool take_load_count(const struct loaded_library *library, void *count)
{
    *(unsigned long long *)count = library->loads;
    return true;
}

unsigned long long mapped_load_count(void)
{
    unsigned long long count = 0;
    loaded_each(take_load_count, &count);
    return count;
}

/* "7f00-7f10 r-xp 00000000 08:01 123   /usr/lib/libc.so.6" */
static bool add_mapping(struct mapped_files *files, const char *line, struct error *err)
{
    const char *access = strchr(line, ' ');
    const char *path = strchr(line, '/');
    if (!access || !path || path < access + 4 || access[3] != 'x')
        return true;
    uint32_t id;
    return interner_add(&files->known, path, strcspn(path, "\n"), &id, err) &&
           (id < files->paths.count ||
            ARRAY_PUSH(&files->paths, err, interner_key(&files->known, id)));
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool mapped_files_read(struct mapped_files *files, struct error *err)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return FAIL(err, "/proc/self/maps cannot be read");
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, maps) > 0)
        ok = add_mapping(files, line, err);
    free(line);
    fclose(maps);
    array_sort((void *)files->paths.items, files->paths.count, sizeof *files->paths.items,
               compare_paths);
    return ok;
}

void mapped_files_free(struct mapped_files *files)
{
    interner_free(&files->known);
    ARRAY_FREE(&files->paths);
}

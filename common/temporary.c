#include "common/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/array.h"

static const char *_Atomic paths[16];
static _Atomic pid_t owner;

/* A path is listed before it is made, so that no signal comes between the two. */
static bool swap(const char *old, const char *new)
{
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *expected = old;
        if (atomic_compare_exchange_strong(&paths[i], &expected, new))
            return true;
    }
    return false;
}

static bool list(const char *path)
{
    owner = getpid();
    errno = EMFILE;
    return swap(NULL, path);
}

int temporary_file(char *path)
{
    int descriptor = list(path) ? mkostemp(path, O_CLOEXEC) : -1;
    if (descriptor < 0)
        temporary_keep(path);
    return descriptor;
}

char *temporary_folder(char *path)
{
    char *made = list(path) ? mkdtemp(path) : NULL;
    if (!made)
        temporary_keep(path);
    return made;
}

/* readdir allocates, which a signal handler may not. */
static void remove_path(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) {
        unlink(path);
        return;
    }
    _Alignas(struct dirent64) char entries[4096];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    close(folder);
    rmdir(path);
}

void temporary_remove(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] == path)
            remove_path(path);
    temporary_keep(path);
}

void temporary_keep(const char *path)
{
    swap(path, NULL);
}

void temporary_remove_all(void)
{
    for (size_t i = 0; owner == getpid() && i < COUNT_OF(paths); i++) {
        const char *path = paths[i];
        if (path)
            remove_path(path);
    }
}

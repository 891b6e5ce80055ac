#include "parser/model/column.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/temporary.h"

enum {
    HUGE_PAGE = 2 << 20,
    LARGEST_ON_HEAP = 1 << 20,
    DEFAULT_BUDGET = 320 << 20,
    LEAST_TRIMMED = 32 << 20, /* a pass needs a huge page of each column that it reads */
    TRIM_INTERVAL_US = 2000,
};

/* It lies just before the items. */
struct column {
    size_t size; /* with this header; whole huge pages unless it is on the heap */
    int file;    /* or -1 */
    struct column *next_in_file;
} __attribute__((aligned(16)));

/* Two thirds of the budget are for columns in memory, and the rest for resident pages of files. */
static struct {
    atomic_size_t budget, in_memory;
    pthread_mutex_t lock; /* for the rest */
    struct column *in_files;
    bool is_trimming;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER, .budget = DEFAULT_BUDGET};

void columns_set_budget(size_t bytes)
{
    all.budget = bytes;
}

static size_t resident_file_bytes(void)
{
    char line[128];
    FILE *statm = fopen("/proc/self/statm", "re");
    if (!statm)
        return 0;
    char *field = fgets(line, sizeof line, statm);
    fclose(statm);
    size_t pages = 0;
    for (int i = 0; field && i < 3; i++)
        pages = strtoul(field, &field, 10);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

/*
 * A pass over a column leaves all of it mapped, and under pressure the kernel would then evict
 * other programs' pages as readily as ours. Unmapped, they are plain file cache, and lose nothing.
 * This is no hard limit: a pass that skips through cached pages can map many between two looks.
 */
static void *trim_files(void *unused)
{
    for (bool goes_on = true; goes_on;) {
        usleep(TRIM_INTERVAL_US);
        size_t resident = resident_file_bytes();
        pthread_mutex_lock(&all.lock);
        bool is_over = resident > all.budget / 3 && resident > LEAST_TRIMMED;
        for (struct column *it = all.in_files; is_over && it; it = it->next_in_file)
            madvise(it, it->size, MADV_DONTNEED);
        goes_on = all.is_trimming = all.in_files != NULL;
        pthread_mutex_unlock(&all.lock);
    }
    return unused;
}

static void enlist(struct column *column)
{
    if (column->file < 0) {
        all.in_memory += column->size;
        return;
    }
    pthread_mutex_lock(&all.lock);
    column->next_in_file = all.in_files;
    all.in_files = column;
    pthread_t thread;
    if (!all.is_trimming && pthread_create(&thread, NULL, trim_files, NULL) == 0) {
        all.is_trimming = true;
        pthread_detach(thread);
    }
    pthread_mutex_unlock(&all.lock);
}

static void delist(const struct column *column)
{
    if (column->file < 0) {
        all.in_memory -= column->size;
        return;
    }
    pthread_mutex_lock(&all.lock);
    struct column **link = &all.in_files;
    while (*link != column)
        link = &(*link)->next_in_file;
    *link = column->next_in_file;
    pthread_mutex_unlock(&all.lock);
}

/* /tmp is often memory itself. */
static int open_file(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cudelta-XXXXXX", folder && *folder ? folder : "/var/tmp");
    int file = temporary_file(path);
    if (file >= 0)
        temporary_remove(path);
    return file;
}

/* A write to a mapping that finds no room is a crash, and so is passing `ulimit -f`. */
static bool claim_disk(int file, size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur &&
           posix_fallocate(file, 0, (off_t)size) == 0;
}

static struct column *map(size_t size, int file)
{
    if (file >= 0 && !claim_disk(file, size))
        return NULL;
    struct column *column = mmap(NULL, size, PROT_READ | PROT_WRITE,
                                 file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
    if (column == MAP_FAILED)
        return NULL;
    madvise(column, size, MADV_HUGEPAGE);
    *column = (struct column){size, file, NULL};
    return column;
}

/* Where no file can be had, memory is still worth a try. */
static struct column *allocate(size_t size, bool wants_file)
{
    if (size <= LARGEST_ON_HEAP) {
        struct column *column = calloc(1, size);
        if (column)
            *column = (struct column){size, -1, NULL};
        return column;
    }
    int file = wants_file ? open_file() : -1;
    struct column *column = file >= 0 ? map(size, file) : NULL;
    if (file >= 0 && !column)
        close(file);
    return column ? column : map(size, -1);
}

static void release(struct column *column)
{
    if (column->file >= 0)
        close(column->file);
    if (column->size > LARGEST_ON_HEAP)
        munmap(column, column->size);
    else
        free(column);
}

static struct column *grow_in_place(struct column *column, size_t size)
{
    if (column->size <= LARGEST_ON_HEAP || (column->file >= 0 && !claim_disk(column->file, size)))
        return NULL;
    column = mremap(column, column->size, size, MREMAP_MAYMOVE);
    if (column == MAP_FAILED)
        return NULL;
    column->size = size;
    return column;
}

/* Counts `size` against the budget if it fits, so that another thread cannot take that room. */
static bool claim_memory(size_t size)
{
    if (atomic_fetch_add(&all.in_memory, size) + size <= all.budget / 3 * 2)
        return true;
    all.in_memory -= size;
    return false;
}

/* Sets `*old` to NULL where the result is that column itself. A slow disk holds no lock here. */
static struct column *grow(struct column **old, size_t size)
{
    if (*old)
        delist(*old);
    bool fits = claim_memory(size);
    struct column *column = *old && ((*old)->file >= 0 || fits) ? grow_in_place(*old, size) : NULL;
    if (column)
        *old = NULL;
    else
        column = allocate(size, !fits);
    if (*old)
        enlist(*old);
    if (column)
        enlist(column);
    all.in_memory -= fits ? size : 0;
    return column;
}

bool column_resize(void *items_address, size_t count, size_t item_size, struct error *err)
{
    if (count > SSIZE_MAX / 2 / item_size)
        return FAIL_MEMORY(err);
    size_t size = sizeof(struct column) + count * item_size;
    if (size > LARGEST_ON_HEAP)
        size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    struct column *items;
    memcpy((void *)&items, items_address, sizeof(void *));
    struct column *old = items ? items - 1 : NULL;
    if (old && size <= old->size)
        return true;
    struct column *column = grow(&old, size);
    if (!column)
        return FAIL_MEMORY(err);
    if (old) {
        memcpy(column + 1, items, old->size - sizeof *old);
        column_free(items);
    }
    items = column + 1;
    memcpy(items_address, (void *)&items, sizeof(void *));
    return true;
}

void *column_new(size_t count, size_t item_size, struct error *err)
{
    void *items = NULL;
    return column_resize((void *)&items, count, item_size, err) ? items : NULL;
}

void column_free(void *items)
{
    if (!items)
        return;
    struct column *column = (struct column *)items - 1;
    delist(column);
    release(column);
}

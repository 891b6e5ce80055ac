#include "parser/input/scratch.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/temporary.h"

bool scratch_create(struct scratch *scratch, struct error *err)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    /* A name that is cut loses its Xs, which mkdtemp refuses. */
    int length = snprintf(scratch->folder, sizeof scratch->folder, "%s/cudelta-XXXXXX", parent);
    return (length > 0 && temporary_folder(scratch->folder)) ||
           FAIL_ERRNO(err, "cannot make a temporary folder in %s (set TMPDIR)", parent);
}

void scratch_remove(const struct scratch *scratch)
{
    temporary_remove(scratch->folder);
}

void scratch_path(const struct scratch *scratch, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%.*s", scratch->folder, NAME_MAX, name);
}

bool scratch_save(const struct scratch *scratch, const char *name, struct input *input,
                  char path[PATH_MAX], struct error *err)
{
    scratch_path(scratch, name, path);
    FILE *file = fopen(path, "wbxe");
    if (!file)
        return FAIL_ERRNO(err, "cannot write %s", path);
    char buffer[INPUT_HEAD_SIZE];
    size_t size = sizeof buffer;
    bool is_read = true, is_written = true;
    while (is_read && is_written && size == sizeof buffer) {
        is_read = input_read(input, buffer, sizeof buffer, &size, err);
        is_written = !is_read || fwrite(buffer, 1, size, file) == size;
    }
    if (fclose(file) != 0 || !is_written)
        return FAIL_ERRNO(err, "cannot write %s (set TMPDIR to a disk with room)", path);
    return is_read;
}

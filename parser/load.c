#include "parser/load.h"

#include <sys/stat.h>

#include "common/text.h"
#include "parser/folder/folder.h"
#include "parser/load_file.h"

static bool is_folder(const char *path)
{
    struct stat status;
    return !text_equals(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool load_runs(const char *path, const struct load_options *options, struct run_set *runs,
               struct error *err)
{
    struct run_set loaded = {0};
    bool ok = options->input    ? load_input(options->input, options, &loaded, err)
              : is_folder(path) ? folder_load(path, options, &loaded, err)
                                : load_file(path, options, &loaded, err);
    for (size_t i = 0; ok && i < loaded.count; i++)
        ok = run_finish(loaded.items[i], err);
    if (!ok || !ARRAY_RESERVE(runs, loaded.count, err)) {
        run_set_free(&loaded);
        return FAIL_WITHIN(err, "%s", text_equals(path, "-") ? "standard input" : path);
    }
    for (size_t i = 0; i < loaded.count; i++)
        runs->items[runs->count++] = loaded.items[i];
    ARRAY_FREE(&loaded);
    return true;
}

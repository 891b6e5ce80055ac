/* A database's schema can lie anywhere in the file, so its tool is known only once it is open. */
#include <string.h>

#include "parser/formats/importer.h"
#include "parser/formats/sqlite/tools.h"

static const struct tool {
    const char *format;
    const char *marker_table;
    bool (*read)(struct activity *activity, struct error *err);
} tools[] = {
    {"nsys export", "StringIds", nsys_read},
    {"nvprof database", "StringTable", nvprof_read},
};

static bool recognises(const struct input *input)
{
    static const char magic[] = "SQLite format 3";
    size_t size;
    const char *head = input_head(input, &size);
    return size >= sizeof magic && memcmp(head, magic, sizeof magic) == 0;
}

static bool read_database(struct database *database, const char *name, struct run_set *runs,
                          struct error *err)
{
    for (const struct tool *tool = tools; tool < tools + COUNT_OF(tools); tool++) {
        if (!database_has_table(database, tool->marker_table))
            continue;
        struct activity activity = {.database = database,
                                    .run = run_set_add(runs, name, tool->format, err)};
        bool ok = activity.run && tool->read(&activity, err);
        activity_free(&activity);
        return ok;
    }
    return true;
}

static bool import(struct input *input, const struct load_options *options, struct run_set *runs,
                   struct error *err)
{
    struct database *database = database_open(input, options, err);
    bool ok = database && read_database(database, input_name(input), runs, err);
    database_close(database);
    return ok;
}

const struct importer sqlite_importer = {
    .recognises = recognises,
    .import = import,
    .lookalike = "an SQLite database, but not one that nsys or nvprof wrote",
};

#include "parser/folder/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/facts.h"
#include "common/text.h"
#include "parser/folder/merge.h"
#include "parser/input/limits.h"
#include "parser/load_file.h"

enum { SKIPS_NAMED = 8 };

struct folder {
    const char *path;
    struct load_options options;
    ARRAY(struct part) parts;
    const char *skips[SKIPS_NAMED]; /* "file: why" */
    size_t skip_count;
    const char *first_empty; /* `nsys stats -o` leaves a file for each report that has no rows */
    size_t empty_count;
    struct arena arena;
};

static bool skip(struct folder *folder, const char *file, const char *reason, struct error *err)
{
    if (folder->skip_count++ >= SKIPS_NAMED)
        return true;
    const char **note = &folder->skips[folder->skip_count - 1];
    *note = arena_printf(&folder->arena, err, "%s: %s", file, reason);
    return *note != NULL;
}

/* `nsys stats` leaves its export beside the report, and making another takes minutes. */
static bool find_export(const char *path, struct stat *export)
{
    char name[PATH_MAX];
    if (!text_ends_with(path, ".nsys-rep") && !text_ends_with(path, ".qdrep"))
        return false;
    int length = snprintf(name, sizeof name, "%.*s.sqlite", (int)(strrchr(path, '.') - path), path);
    return length < PATH_MAX && access(name, R_OK) == 0 && stat(name, export) == 0 &&
           export->st_size > 0;
}

static bool add_parts(struct folder *folder, const char *file, struct run_set *runs, bool is_picked,
                      struct error *err)
{
    if (folder->parts.count + runs->count > FOLDER_RUN_LIMIT)
        return FAIL(err, "it holds more than the limit of %d profiles", FOLDER_RUN_LIMIT);
    if (!ARRAY_RESERVE(&folder->parts, runs->count, err))
        return false;
    for (size_t i = 0; i < runs->count; i++) {
        struct part part = {.run = runs->items[i],
                            .file = file,
                            .position = folder->parts.count,
                            .is_picked = is_picked};
        part_describe(&part);
        folder->parts.items[folder->parts.count++] = part;
    }
    runs->count = 0;
    return true;
}

/* A text file that has no run of the number asked for adds nothing. */
static bool read_numbered(struct folder *folder, const char *path, bool *was_read,
                          struct error *err)
{
    struct error ignored; /* the plain reading that follows meets any other fault again */
    struct run_set runs = {0};
    struct input *input = input_open(path, &ignored);
    const struct importer *importer = input ? importer_for(input) : NULL;
    *was_read =
        importer && importer->picks_run && load_input(input, &folder->options, &runs, &ignored);
    bool ok = !*was_read || add_parts(folder, text_base_name(path), &runs, true, err);
    input_close(input);
    run_set_free(&runs);
    return ok;
}

/* A profile that cannot be read fails the folder: without one rank, a slow job can look sound. */
static bool read_whole(struct folder *folder, const char *path, struct error *err)
{
    const char *file = text_base_name(path);
    struct input *input = input_open(path, err);
    if (!input)
        return false;
    struct load_options options = folder->options;
    options.run_number = 0;
    struct run_set runs = {0};
    struct error cause;
    bool ok;
    if (!load_if_profile(input, &options, &runs, &cause))
        ok = importer_for(input)->is_dispensable ? skip(folder, file, cause.message, err)
                                                 : FAIL(err, "%s", cause.message);
    else if (runs.count == 0 && !load_refuse(input, &cause))
        ok = skip(folder, file, cause.message, err);
    else
        ok = add_parts(folder, file, &runs, false, err);
    input_close(input);
    run_set_free(&runs);
    return ok;
}

static bool read_file(struct folder *folder, const char *path, struct error *err)
{
    bool was_read = false;
    return (folder->options.run_number < 2 || read_numbered(folder, path, &was_read, err)) &&
           (was_read || read_whole(folder, path, err));
}

static bool read_entry(struct folder *folder, const char *name, struct error *err)
{
    const char *slash = text_ends_with(folder->path, "/") ? "" : "/";
    const char *path = arena_printf(&folder->arena, err, "%s%s%s", folder->path, slash, name);
    if (!path)
        return false;
    const char *file = text_base_name(path);
    struct stat status, export;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return skip(folder, file, strerror(errno), err);
    /* Opening a pipe or a device could wait for ever. */
    if (!S_ISREG(status.st_mode))
        return skip(folder, file,
                    S_ISDIR(status.st_mode) ? "it is a folder" : "it is no plain file", err);
    if (status.st_size == 0) {
        folder->first_empty = folder->empty_count++ ? folder->first_empty : file;
        return true;
    }
    if (!find_export(path, &export))
        return read_file(folder, path, err) || FAIL_WITHIN(err, "%s", file);
    return export.st_mtime >= status.st_mtime ||
           skip(folder, file,
                "its .sqlite export is read instead, but is older; if you have recorded again "
                "since, delete the export",
                err);
}

static bool skip_empty_files(struct folder *folder, struct error *err)
{
    if (folder->empty_count < 2)
        return folder->empty_count == 0 || skip(folder, folder->first_empty, "it is empty", err);
    const char *files = arena_printf(&folder->arena, err, "%s and %zu more", folder->first_empty,
                                     folder->empty_count - 1);
    return files && skip(folder, files, "they are empty", err);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool read_entries(struct folder *folder, struct error *err)
{
    struct dirent **entries;
    int count = scandir(folder->path, &entries, is_visible, versionsort);
    if (count < 0)
        return FAIL_ERRNO(err, "cannot list it");
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && read_entry(folder, entries[i]->d_name, err);
        free(entries[i]);
    }
    free((void *)entries);
    ok = ok && skip_empty_files(folder, err);
    if (!ok || folder->parts.count > 0)
        return ok;
    return folder->skip_count
               ? FAIL(err, "nothing in the folder can be read (%s)", folder->skips[0])
               : FAIL(err, "the folder is empty");
}

static bool add_format(struct run *run, const char *format, struct error *err)
{
    if (!text_contains(run->format, format))
        run->format = arena_printf(&run->arena, err, "%s + %s", run->format, format);
    return run->format != NULL;
}

/* The first file to give a fact stands, so the user must hear of another that disagrees. */
static bool warn_of_conflict(struct run *run, const struct part *part, struct error *err)
{
    static const char *const keys[] = {FACT_L4T, FACT_POWER_MODE, FACT_GPU_HZ, FACT_EMC_HZ};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *kept = run_fact(run, keys[i]), *other = run_fact(part->run, keys[i]);
        if (kept && other && !text_equals(kept, other))
            return run_warn(run, err, "%s gives %s as %s, but another file as %s, which is used",
                            part->file, keys[i], other, kept);
    }
    return true;
}

static bool add_samples(struct run *run, const struct part *part, struct error *err)
{
    const struct run *from = part->run;
    /* A run's own samples are on its clock, and a log's would count the same seconds again. */
    if (run->samples.count > 0 && run->samples.items[0].time != UNKNOWN)
        return true;
    bool ok = run->samples.count == 0 || from->samples.count == 0 ||
              run_warn(run, err, "the samples of %s are pooled with another file's", part->file);
    for (size_t i = 0; ok && i < from->samples.count; i++)
        ok = ARRAY_PUSH(&run->samples, err,
                        (struct sample){UNKNOWN, NO_ID, from->samples.items[i].reading});
    return ok;
}

static bool add_supplement(struct part *leader, const struct part *part, struct error *err)
{
    unsigned taken;
    if (!merge_supplement(leader, part, &taken, err))
        return false;
    if (!taken)
        return run_warn(leader->run, err,
                        "%s describes the same work as %s, and is not added to it", part->file,
                        leader->file);
    return add_format(leader->run, part->run->format, err) && add_samples(leader->run, part, err);
}

static bool add_process(const struct part *leader, const struct part *part, struct error *err)
{
    bool is_sure = part->run->id || (part_is_ranked(leader) && part_is_ranked(part));
    return merge_processes(leader->run, part->run, err) &&
           (is_sure || run_warn(leader->run, err,
                                "files that were recorded at the same time as %s are taken as "
                                "processes of one job, though they give no rank",
                                leader->file));
}

static bool add_part(struct part *leader, const struct part *part, struct error *err)
{
    struct run *run = leader->run;
    bool ok;
    if (part->role == ROLE_PROCESS)
        ok = add_process(leader, part, err);
    else if (part->role == ROLE_SUPPLEMENT)
        ok = add_supplement(leader, part, err);
    else if (part->role == ROLE_COUNTERS)
        ok = merge_counters(run, part->run, err) && add_format(run, part->run->format, err);
    else
        ok = warn_of_conflict(run, part, err) && add_samples(run, part, err) &&
             add_format(run, part->run->format, err);
    return (ok && merge_notes(run, part, err)) || FAIL_WITHIN(err, "%s", part->file);
}

static bool name_run(const struct folder *folder, const struct part *leader, struct error *err)
{
    struct run *run = leader->run;
    for (size_t i = 0; i < run->warnings.count; i++) {
        const char **warning = &run->warnings.items[i];
        if (!(*warning = arena_printf(&run->arena, err, "%s: %s", leader->file, *warning)))
            return false;
    }
    run->name = arena_printf(&run->arena, err, "%s", folder->path);
    return run->name != NULL;
}

static bool is_shared(const struct part *part)
{
    return part->role == ROLE_MACHINE || part->role == ROLE_COUNTERS;
}

/* Merges the leader's followers into its run, which then passes to the set. */
static bool build_run(struct folder *folder, struct part *leader, struct run_set *runs,
                      struct error *err)
{
    if (!name_run(folder, leader, err))
        return false;
    for (struct part *part = leader + 1; part < ARRAY_END(&folder->parts); part++) {
        if (part->leader != leader && !is_shared(part))
            continue;
        if (!add_part(leader, part, err))
            return false;
        if (!is_shared(part)) {
            run_free(part->run);
            part->run = NULL;
        }
    }
    if (!ARRAY_PUSH(runs, err, leader->run))
        return false;
    leader->run = NULL;
    return true;
}

/* Takes the lead from each run that is no repeat of the first. */
static bool drop_unrelated(struct folder *folder, struct error *err)
{
    struct part *first = folder->parts.items;
    for (struct part *part = first + 1; part < first + folder->parts.count; part++) {
        if (part->role == ROLE_LEADER && !part_repeats(first, part))
            part->leader = NULL;
        if (is_shared(part) || (part->leader && part->leader->leader))
            continue;
        const char *reason =
            arena_printf(&folder->arena, err, "it is of another run than %s", first->file);
        if (!reason || !skip(folder, part->file, reason, err))
            return false;
    }
    return true;
}

static bool warn_of_skips(const struct folder *folder, struct run *run, struct error *err)
{
    for (size_t i = 0; i < folder->skip_count && i < SKIPS_NAMED; i++)
        if (!run_warn(run, err, "skipped %s", folder->skips[i]))
            return false;
    return folder->skip_count <= SKIPS_NAMED ||
           run_warn(run, err, "skipped %zu more", folder->skip_count - SKIPS_NAMED);
}

static bool build_runs(struct folder *folder, struct run_set *runs, struct error *err)
{
    struct part *parts = folder->parts.items;
    parts_arrange(parts, folder->parts.count);
    if (parts[0].contents == CONTENT_BIT(CONTENT_SIZES))
        return FAIL(err, "%s has the sizes of copies, but no file has their times", parts[0].file);
    if (!parts[0].contents && parts[0].run->kernels.imported.count > 0)
        return FAIL(err, "%s has kernels' counters, but no file has their times", parts[0].file);
    parts[0].leader = &parts[0]; /* even where the machine's state is all there is */
    if (!drop_unrelated(folder, err))
        return false;
    for (size_t i = 0; i < folder->parts.count; i++)
        if (parts[i].leader == &parts[i] && !build_run(folder, &parts[i], runs, err))
            return false;
    if (!load_pick_run(runs, parts[0].is_picked ? 1 : folder->options.run_number, err))
        return false;
    struct run *first = runs->items[0];
    return warn_of_skips(folder, first, err) &&
           (runs->count == 1 || first->id ||
            run_warn(first, err,
                     "the folder holds %zu runs of what looks like one program; they are taken "
                     "as repeats, and not added up (--run N picks one)",
                     runs->count));
}

bool folder_load(const char *path, const struct load_options *options, struct run_set *runs,
                 struct error *err)
{
    struct folder folder = {.path = path, .options = *options};
    folder.options.is_part = true;
    bool ok = read_entries(&folder, err) && build_runs(&folder, runs, err);
    for (size_t i = 0; i < folder.parts.count; i++)
        run_free(folder.parts.items[i].run);
    ARRAY_FREE(&folder.parts);
    arena_free(&folder.arena);
    return ok;
}

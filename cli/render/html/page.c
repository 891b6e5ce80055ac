#include "cli/render/html/page.h"

#include <sys/stat.h>

#include "cli/notice.h"
#include "cli/output_file.h"
#include "cli/render/html/parts.h"
#include "cli/render/html/template.h"
#include "cli/view/phrases.h"
#include "cli/view/units.h"
#include "common/text.h"

/* The slack is for the keys and brackets that follow a list which has taken all the room. */
enum { MOST_PAGE_BYTES = 2000000, SLACK_BYTES = 50000, HEAD_BYTES = 256 };

static void write_owners(struct json *json)
{
    json_array(json, "owners");
    for (int owner = 0; owner < OWNER_COUNT; owner++) {
        json_object(json, NULL);
        json_string(json, "name", owner_name(owner));
        json_string(json, "description", phrase_owner(owner));
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_side(struct page_data *data, const struct view *view, int side)
{
    const struct comparison *comparison = view->comparison;
    json_object(&data->json, NULL);
    json_string(&data->json, "letter", comparison ? side_letter(side) : NULL);
    data_text(data, "run", view->runs[side], SENTENCE_ROOM);
    json_integer(&data->json, "runs",
                 comparison ? (int64_t)comparison->sides[side].repeat_count : 1);
    write_charts(data, view, side);
    json_object_end(&data->json);
}

static void write_data(struct page_data *data, const struct view *view)
{
    struct json *json = &data->json;
    const struct comparison *comparison = view->comparison;
    json_object(json, NULL);
    json_string(json, "version", CUDELTA_VERSION);
    json_string(json, "command", comparison ? "diff" : "report");
    json_string(json, "unit", view->unit);
    json_bool(json, "shows_all", view->options.all);
    data_text(data, "search", view->options.kernel_pattern, LABEL_ROOM);
    write_owners(json);
    write_words(data, view);
    json_array(json, "sides");
    for (int side = 0; side < view->side_count; side++)
        write_side(data, view, side);
    json_array_end(json);
    write_flame(data, view);
    write_kernel_rows(data, view);
    write_kernel_details(data, view);
    json_object_end(json);
}

/* In memory, so that an item which does not fit can be taken back. The caller frees `*text`. */
static bool make_page(char **text, size_t *size, const struct view *view, struct error *err)
{
    FILE *out = open_memstream(text, size);
    if (!out)
        return FAIL_MEMORY(err);
    const char *ending = (const char *)page_after_data;
    struct arena arena = {0};
    struct prose prose = {&arena, err, true};
    struct page_data data = {.json = {.out = out, .escapes_markup = true},
                             .most_bytes = MOST_PAGE_BYTES - SLACK_BYTES - (long)strlen(ending),
                             .prose = &prose};
    fputs((const char *)page_before_data, out);
    (view->history ? write_history : write_data)(&data, view);
    fputs(ending, out);
    arena_free(&arena);
    bool is_whole = !ferror(out);
    is_whole = fclose(out) == 0 && is_whole && *text;
    return prose.ok && (is_whole || FAIL_MEMORY(err));
}

static bool is_our_page(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    char head[HEAD_BYTES];
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    return text_starts_with(head, "<!DOCTYPE html>") &&
           text_contains(head, "<meta name=\"generator\" content=\"cudelta\">");
}

static bool open_page(struct output_file *file, const struct view_options *options,
                      struct error *err)
{
    const char *path = options->html_path;
    if (text_equals(path, "-"))
        return FAIL(err, "--html writes a file, not standard output: give it a name");
    return output_file_open(file, path, options->force || is_our_page(path), err);
}

bool html_check(const struct view_options *options, struct error *err)
{
    struct output_file file;
    if (!open_page(&file, options, err))
        return false;
    output_file_abandon(&file);
    return true;
}

bool html_write(const struct view *view, struct error *err)
{
    struct output_file file;
    if (!open_page(&file, &view->options, err))
        return false;
    char *text = NULL;
    size_t size = 0;
    bool ok = make_page(&text, &size, view, err);
    if (ok)
        fwrite(text, 1, size, file.stream);
    else
        output_file_abandon(&file);
    ok = ok && output_file_commit(&file, err);
    free(text);
    if (ok)
        notice("wrote %s (%s)", view->options.html_path, figure_bytes((double)size).text);
    return ok;
}

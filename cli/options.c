#include "cli/options.h"

#include <limits.h>
#include <math.h>

#include "analyzer/identity/counters.h"
#include "cli/notice.h"
#include "cli/output_file.h"
#include "common/quantity.h"
#include "common/text.h"

/* Returns what follows a plain decimal number, or NULL. */
static const char *read_number(const char *text, double *number)
{
    char *rest;
    *number = strtod(text, &rest);
    bool is_plain = rest > text && (size_t)(rest - text) == strspn(text, "0123456789.");
    return is_plain ? rest : NULL;
}

bool parse_positive(const char *text, unsigned *number)
{
    double value;
    const char *rest = read_number(text, &value);
    if (!rest || *rest || value < 1 || value > UINT_MAX || value != floor(value))
        return false;
    *number = (unsigned)value;
    return true;
}

bool parse_percentage(const char *text, double *share)
{
    const char *rest = read_number(text, share);
    /* A bare 0.2 is as likely to mean 20%. */
    bool is_plain = rest && *rest == '\0' && (*share >= 1 || *share == 0);
    *share /= 100;
    return is_plain || (rest && text_equals(rest, "%"));
}

static bool take_memory_budget(struct error *err)
{
    const char *text = getenv("CUDELTA_MEMORY");
    int64_t bytes;
    if (!text || !*text)
        return true;
    if (!quantity_parse_size(text, &bytes))
        return FAIL(err, "CUDELTA_MEMORY takes a size such as 2G, not '%s'", text);
    columns_set_budget((size_t)bytes);
    return true;
}

bool load_argument(const char *path, struct load_options options, struct run_set *runs,
                   struct error *err)
{
    options.progress = notice_progress;
    size_t first = runs->count;
    bool ok = take_memory_budget(err) && output_file_protect(path, err) &&
              load_runs(path, &options, runs, err);
    notice_progress_end();
    for (size_t i = first; ok && i < runs->count; i++)
        ok = counters_attach(runs->items[i], err);
    return ok;
}

void print_warnings(const struct run_set *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        for (size_t warning = 0; warning < runs->items[i]->warnings.count; warning++)
            notice("%s: %s", runs->items[i]->name, runs->items[i]->warnings.items[warning]);
}

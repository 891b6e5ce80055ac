#include "cli/options.h"

#include <limits.h>
#include <math.h>

#include "analyzer/identity/counters.h"
#include "cli/notice.h"
#include "cli/output_file.h"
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

bool load_argument(const char *path, struct input *input, unsigned run_number, struct run_set *runs,
                   struct error *err)
{
    struct load_options options = {
        .run_number = run_number, .input = input, .progress = notice_progress};
    size_t first = runs->count;
    bool ok = output_file_protect(path, err) && load_runs(path, &options, runs, err);
    notice_progress_end();
    for (size_t i = first; ok && i < runs->count; i++)
        ok = counters_attach(runs->items[i], err);
    for (size_t i = first; ok && i < runs->count; i++)
        for (size_t warning = 0; warning < runs->items[i]->warnings.count; warning++)
            notice("%s: %s", runs->items[i]->name, runs->items[i]->warnings.items[warning]);
    return ok;
}

#include "cli/export/tidy.h"

#include <string.h>

#include "analyzer/series/align.h"
#include "cli/export/export.h"
#include "common/facts.h"

enum { MOST_UNITS = 64 }; /* since each run is held against all of them */

static const struct {
    const char *column, *fact;
} fact_columns[] = {
    {"board", FACT_BOARD},
    {"gpu", FACT_GPU},
    {"power_mode", FACT_POWER_MODE},
    {"jetpack", FACT_JETPACK},
    {"l4t", FACT_L4T},
    {"driver", FACT_DRIVER},
    {"cuda", FACT_CUDA_RUNTIME},
    {"cudnn", FACT_PREFIX_LIBRARY "libcudnn"},
    {"tensorrt", FACT_TENSORRT},
    {"torch", FACT_PREFIX_PACKAGE "torch"},
};

struct part {
    const char *kind, *kernel, *label;
    double calls, ns;
};

void tidy_begin(struct tidy_table *table)
{
    fputs("run,host,", table->out);
    for (size_t i = 0; i < COUNT_OF(fact_columns); i++)
        fprintf(table->out, "%s,", fact_columns[i].column);
    fputs("unit,step_ns,kind,kernel,label,calls,ns\n", table->out);
}

/* The index of the first unit whose step is the same work; the count of them for a new one. */
static bool find_unit(size_t *unit, const struct digest_set *units, const struct digest *digest,
                      struct error *err)
{
    for (*unit = 0; *unit < units->count; ++*unit) {
        const struct digest *other = units->items[*unit];
        enum work_basis basis;
        if (!digests_weigh(&basis, other, digest, &default_parameters, err))
            return false;
        /* A timeline's step is wall time, and any other's is GPU time. */
        if (basis != BASIS_UNCLEAR && other->has_steps == digest->has_steps &&
            other->source == digest->source)
            break;
    }
    return true;
}

static bool write_field(const char *text, FILE *out, struct error *err)
{
    char *field = array_new((text ? strlen(text) : 0) + CSV_QUOTE_ROOM, 1, err);
    if (field && text && *text)
        fwrite(field, 1, csv_quote(text, field), out);
    putc(',', out);
    free(field);
    return field != NULL;
}

static bool write_part(FILE *out, const struct digest *digest, size_t unit, struct part part,
                       struct error *err)
{
    const struct run_info *info = &digest->info;
    size_t process = digest->lanes ? digest->lanes[digest->slowest_lane].process : 0;
    bool ok =
        write_field(info->name, out, err) &&
        write_field(info->processes.count ? info->processes.items[process].host : NULL, out, err);
    for (size_t i = 0; ok && i < COUNT_OF(fact_columns); i++)
        ok = write_field(info_fact(info, fact_columns[i].fact), out, err);
    if (unit < MOST_UNITS)
        fprintf(out, "%zu", unit + 1);
    fprintf(out, ",%.0f,", digest_step_ns(digest));
    ok = ok && write_field(part.kind, out, err) && write_field(part.kernel, out, err) &&
         write_field(part.label, out, err);
    if (!isnan(part.calls))
        fprintf(out, "%.3f", part.calls);
    fprintf(out, ",%.0f\n", part.ns);
    return ok;
}

static bool write_run(FILE *out, const struct digest *digest, size_t unit, struct error *err)
{
    const struct tables *tables = &digest->tables;
    double rest = digest_step_ns(digest);
    for (size_t rank = 0; rank < tables->item_count; rank++) {
        const struct item *item = &tables->items[tables->by_time[rank]];
        struct part part = {work_kind_name(item->kind),
                            item->kind == WORK_KERNEL ? item->identity.operation
                            : item->kind == WORK_COPY ? copy_direction_name(item->direction)
                                                      : item->label,
                            item->label, item->step_calls, item->step_ns};
        if (item->is_steady && !write_part(out, digest, unit, part, err))
            return false;
        rest -= item->is_steady ? item->step_ns : 0;
    }
    if (digest->source == SOURCE_TIMELINE) {
        struct part idle = {"idle", "(idle)", NULL, NAN,
                            digest_step_ns(digest) - digest->profile.means[MEASURE_BUSY]};
        if (!write_part(out, digest, unit, idle, err))
            return false;
        rest -= idle.ns;
    }
    return fabs(rest) < 1 ||
           write_part(out, digest, unit, (struct part){"rest", "(rest)", NULL, NAN, rest}, err);
}

bool tidy_add(struct tidy_table *table, struct digest *digest, struct error *err)
{
    size_t unit;
    bool ok =
        find_unit(&unit, &table->units, digest, err) && write_run(table->out, digest, unit, err);
    bool is_new = ok && unit == table->units.count && unit < MOST_UNITS;
    if (is_new && ARRAY_PUSH(&table->units, err, digest))
        return true;
    digest_free(digest);
    return ok && !is_new;
}

void tidy_free(struct tidy_table *table)
{
    digest_set_free(&table->units);
}

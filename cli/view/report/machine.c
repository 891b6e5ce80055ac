/* A report's samples and facts. */
#include <stdio.h>

#include "cli/view/build.h"
#include "common/facts.h"
#include "common/text.h"

static struct figure figure_load(double thousandths)
{
    return figure_share(thousandths / 1000);
}

static struct figure figure_temperature(double thousandths)
{
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.0f C", thousandths / 1000);
    return figure;
}

static void add_gauges(struct view *view, const struct run_info *info)
{
    static const struct {
        enum gauge gauge;
        const char *name;
        struct figure (*format)(double);
    } gauges[] = {
        {GAUGE_GPU_LOAD, "GPU load", figure_load},
        {GAUGE_GPU_HZ, "GPU clock", figure_hertz},
        {GAUGE_EMC_LOAD, "memory load", figure_load},
        {GAUGE_EMC_HZ, "memory clock", figure_hertz},
        {GAUGE_CPU_LOAD, "CPU load", figure_load},
        {GAUGE_CPU_PEAK_LOAD, "busiest core's load", figure_load},
        {GAUGE_CPU_HZ, "CPU clock", figure_hertz},
        {GAUGE_TEMPERATURE, "GPU temperature", figure_temperature},
    };
    struct table table = {.columns = {{"", true}, {"mean", false}, {"min", false}, {"max", false}}};
    for (size_t i = 0; i < COUNT_OF(gauges); i++) {
        struct gauge_summary summary = info_gauge(info, gauges[i].gauge);
        if (summary.count > 0)
            add_row(view, &table,
                    (struct row){.cells = {gauges[i].name,
                                           cell_of(view, gauges[i].format(summary.mean)),
                                           cell_of(view, gauges[i].format(summary.min)),
                                           cell_of(view, gauges[i].format(summary.max))}});
    }
    add_table(view, (struct section){.title = say(&view->prose, "The machine, over %s sample%s",
                                                  figure_count((double)info->samples.count).text,
                                                  plural((double)info->samples.count)),
                                     .table = table});
}

void add_machine(struct view *view)
{
    const struct digest *digest = view->digests[SIDE_A];
    const struct run_info *info = &digest->info;
    /* A log of the machine has nothing else to show, but a trace has hundreds of facts. */
    bool all = view->options.all || is_for_page(view) ||
               (digest->source == SOURCE_NONE && !info->is_native);
    if (all || !info->is_native)
        add_gauges(view, info);
    struct table table = {.columns = {{"fact", true}, {"value", true}}};
    for (size_t i = 0; i < info->facts.count; i++) {
        const struct fact *fact = &info->facts.items[i];
        if (all || text_starts_with(fact->key, FACT_PREFIX_NOT_CHECKED))
            add_row(view, &table,
                    (struct row){
                        .cells = {fact->key, phrase_fact(&view->prose, fact->key, fact->value)}});
    }
    add_table(view, (struct section){.title = "Environment", .table = table});
}

/* A report's samples and facts. */
#include "cli/render/text/results.h"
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

static void print_gauges(struct document *document, const struct run_info *info)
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
    struct table table = {.topic = TOPIC_GAUGES,
                          .columns = {{"", true}, {"mean", false}, {"min", false}, {"max", false}}};
    for (size_t i = 0; i < COUNT_OF(gauges); i++) {
        struct gauge_summary summary = info_gauge(info, gauges[i].gauge);
        if (summary.count > 0)
            table_add(document, &table,
                      (struct row){.cells = {gauges[i].name,
                                             cell_of(document, gauges[i].format(summary.mean)),
                                             cell_of(document, gauges[i].format(summary.min)),
                                             cell_of(document, gauges[i].format(summary.max))}});
    }
    if (table.rows.count > 0)
        document_section(document, say(&document->prose, "The machine, over %s sample%s",
                                       figure_count((double)info->samples.count).text,
                                       plural((double)info->samples.count)));
    table_print(document, &table);
}

void text_machine(struct document *document, const struct run_info *info, bool all)
{
    if (all || !info->is_native)
        print_gauges(document, info);
    struct table table = {.topic = TOPIC_FACTS, .columns = {{"fact", true}, {"value", true}}};
    for (size_t i = 0; i < info->facts.count; i++) {
        const struct fact *fact = &info->facts.items[i];
        if (all || text_starts_with(fact->key, FACT_PREFIX_NOT_CHECKED))
            table_add(document, &table,
                      (struct row){.cells = {fact->key, phrase_fact(&document->prose, fact->key,
                                                                    fact->value)}});
    }
    if (table.rows.count > 0)
        document_section(document, "Environment");
    table_print(document, &table);
}

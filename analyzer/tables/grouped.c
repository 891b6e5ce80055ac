#include "analyzer/tables/grouped.h"

#include "parser/model/column.h"

bool grouped_init(struct grouped *grouped, size_t group_count, struct error *err)
{
    *grouped = (struct grouped){
        .group_count = group_count,
        .sizes = array_new(group_count, sizeof *grouped->sizes, err),
        .ends = array_new(group_count, sizeof *grouped->ends, err),
    };
    return grouped->sizes && grouped->ends;
}

bool grouped_lay_out(struct grouped *grouped, struct error *err)
{
    size_t total = 0;
    for (size_t group = 0; group < grouped->group_count; group++) {
        grouped->ends[group] = total;
        total += grouped->sizes[group];
    }
    grouped->durations = column_new(total, sizeof *grouped->durations, err);
    return grouped->durations != NULL;
}

void grouped_free(struct grouped *grouped)
{
    free(grouped->sizes);
    free(grouped->ends);
    column_free(grouped->durations);
}

struct timing grouped_timing(struct grouped *grouped, size_t group, int64_t *vigintiles)
{
    size_t size = grouped->sizes[group];
    return timing_of(grouped->durations + grouped->ends[group] - size, size, vigintiles);
}

#include "analyzer/account/batches.h"

#include <math.h>

static size_t batch_count_of(const struct batches *batches, size_t kind)
{
    return batches->kind_steps[kind] < MOST_BATCHES ? batches->kind_steps[kind] : MOST_BATCHES;
}

bool batches_init(struct batches *batches, const struct step *steps, size_t step_count,
                  size_t item_count, struct error *err)
{
    *batches = (struct batches){.steps = steps, .step_count = step_count, .item_count = item_count};
    batches->batch_of_step = array_new(step_count, sizeof *batches->batch_of_step, err);
    if (!batches->batch_of_step)
        return false;
    for (size_t i = 0; i < step_count; i++)
        batches->kind_steps[steps[i].kind] += steps[i].state == STEP_STEADY;
    size_t seen[MOST_STEP_KINDS] = {0};
    for (size_t i = 0; i < step_count; i++) {
        size_t kind = steps[i].kind;
        if (steps[i].state != STEP_STEADY)
            continue;
        size_t batch = kind * MOST_BATCHES +
                       seen[kind]++ * batch_count_of(batches, kind) / batches->kind_steps[kind];
        batches->batch_of_step[i] = (uint16_t)batch;
        batches->kind_count = kind >= batches->kind_count ? kind + 1 : batches->kind_count;
        if (batches->batch_steps[batch]++ == 0)
            batches->totals[batch] = array_new(measure_of_time(item_count), sizeof(double), err);
        if (!batches->totals[batch])
            return false;
    }
    return true;
}

void batches_free(struct batches *batches)
{
    for (size_t batch = 0; batch < COUNT_OF(batches->totals); batch++)
        free(batches->totals[batch]);
    free(batches->batch_of_step);
}

bool batches_profile(const struct batches *batches, size_t kind, struct profile *profile,
                     struct arena *arena, struct error *err)
{
    size_t count = batch_count_of(batches, kind);
    size_t width = count > 1 ? count : 0;
    if (!profile_init(profile, batches->item_count, width, arena, err))
        return false;
    double *const *totals = &batches->totals[kind * MOST_BATCHES];
    const size_t *sizes = &batches->batch_steps[kind * MOST_BATCHES];
    double steps = (double)batches->kind_steps[kind];
    double scale = width ? sqrt((double)width / (double)(width - 1)) / steps : 0;
    for (size_t measure = 0; count > 0 && measure < profile_measure_count(profile); measure++) {
        double sum = 0;
        for (size_t batch = 0; batch < count; batch++)
            sum += totals[batch][measure];
        profile->means[measure] = sum / steps;
        for (size_t batch = 0; batch < width; batch++)
            profile->deviations[measure * width + batch] =
                (totals[batch][measure] - (double)sizes[batch] * sum / steps) * scale;
    }
    return true;
}

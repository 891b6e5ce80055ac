#include "analyzer/account/batches.h"

#include <math.h>

bool batches_init(struct batches *batches, const struct step *steps, size_t step_count,
                  size_t item_count, struct error *err)
{
    *batches = (struct batches){.steps = steps, .step_count = step_count, .item_count = item_count};
    batches->cell_of_step = array_new(step_count, sizeof *batches->cell_of_step, err);
    if (!batches->cell_of_step)
        return false;
    size_t steady = 0;
    for (size_t i = 0; i < step_count; i++)
        steady += steps[i].state == STEP_STEADY;
    batches->batch_count = steady < MOST_BATCHES ? steady : MOST_BATCHES;
    for (size_t i = 0, seen = 0; steady > 0 && i < step_count; i++) {
        if (steps[i].state != STEP_STEADY)
            continue;
        size_t cell = (size_t)steps[i].type * MOST_BATCHES + seen++ * batches->batch_count / steady;
        batches->cell_of_step[i] = (uint16_t)cell;
        if (batches->cell_steps[cell]++ == 0)
            batches->totals[cell] = array_new(measure_of_time(item_count), sizeof(double), err);
        if (!batches->totals[cell])
            return false;
    }
    return true;
}

void batches_free(struct batches *batches)
{
    for (size_t cell = 0; cell < COUNT_OF(batches->totals); cell++)
        free(batches->totals[cell]);
    free(batches->cell_of_step);
}

size_t batches_type_means(const struct batches *batches, size_t type, double *means)
{
    const size_t *sizes = &batches->cell_steps[type * MOST_BATCHES];
    double *const *totals = &batches->totals[type * MOST_BATCHES];
    size_t count = 0;
    for (size_t batch = 0; batch < batches->batch_count; batch++)
        count += sizes[batch];
    for (size_t measure = 0; count > 0 && measure < measure_of_time(batches->item_count);
         measure++) {
        double sum = 0;
        for (size_t batch = 0; batch < batches->batch_count; batch++)
            sum += totals[batch] ? totals[batch][measure] : 0;
        means[measure] = sum / (double)count;
    }
    return count;
}

/* Returns how many batches have steps of the type. */
static size_t enter_type(struct profile *profile, const struct batches *batches, size_t type,
                         const double *means)
{
    size_t filled = 0;
    for (size_t batch = 0; batch < batches->batch_count; batch++) {
        const double *totals = batches->totals[type * MOST_BATCHES + batch];
        double size = (double)batches->cell_steps[type * MOST_BATCHES + batch];
        filled += totals != NULL;
        for (size_t measure = 0; totals && measure < profile_measure_count(profile); measure++) {
            profile->means[measure] += totals[measure];
            if (profile->width > 0)
                profile->deviations[measure * profile->width + batch] +=
                    totals[measure] - size * means[measure];
        }
    }
    return filled;
}

bool batches_profile(const struct batches *batches, double work, struct profile *profile,
                     struct arena *arena, struct error *err)
{
    size_t width = batches->batch_count > 1 ? batches->batch_count : 0;
    double *means = array_new(measure_of_time(batches->item_count), sizeof *means, err);
    bool ok = means && profile_init(profile, batches->item_count, width, arena, err);
    /* Each type's mean uses up one of the cells. */
    double cells = 0, free_cells = 0;
    for (size_t type = 0; ok && type < MOST_STEP_TYPES; type++) {
        if (batches_type_means(batches, type, means) == 0)
            continue;
        double filled = (double)enter_type(profile, batches, type, means);
        cells += filled;
        free_cells += filled - 1;
    }
    free(means);
    if (!ok)
        return false;
    profile->is_batched = true;
    profile->degrees = fmin(profile->degrees, free_cells);
    for (size_t measure = 0; measure < profile_measure_count(profile); measure++)
        profile->means[measure] /= work;
    for (size_t at = 0; at < profile_measure_count(profile) * width; at++)
        profile->deviations[at] *= sqrt(cells / fmax(free_cells, 1)) / work;
    return true;
}

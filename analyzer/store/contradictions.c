/* What ties a digest's fields to each other. The rest of the program relies on all of it. */
#include <string.h>

#include "analyzer/store/fields.h"

static bool is_whole(const struct profile *profile, const struct digest *digest)
{
    return profile->means && profile->deviations &&
           profile->item_count == digest->tables.item_count && profile->degrees >= 0 &&
           (profile->degrees == 0 || profile->degrees >= 1);
}

static bool bars_have_subjects(const struct typical_step *step)
{
    for (size_t track = 0; track < TRACK_COUNT; track++) {
        size_t subjects = track < IDLE_TRACK    ? step->calls.count
                          : track == IDLE_TRACK ? OWNER_COUNT
                                                : step->works.count;
        for (size_t i = 0; i < step->tracks[track].bars.count; i++)
            if (step->tracks[track].bars.items[i].what >= subjects)
                return false;
    }
    return true;
}

static bool site_is_whole(const struct call_site *site)
{
    return !site->file || site->function;
}

static bool place_is_whole(const struct place *place)
{
    return site_is_whole(&place->site) && site_is_whole(&place->since) &&
           site_is_whole(&place->library);
}

static bool places_are_whole(const struct digest *digest)
{
    bool are_whole = place_is_whole(&digest->stalls.place);
    for (size_t i = 0; i < digest->tables.item_count; i++)
        are_whole &= place_is_whole(&digest->tables.items[i].origin);
    for (size_t i = 0; i < digest->typical.calls.count; i++)
        are_whole &= place_is_whole(&digest->typical.calls.items[i].place);
    for (size_t cost = 0; cost < RECOVERABLE_COUNT; cost++)
        for (size_t i = 0; i < MOST_PLACES; i++)
            are_whole &= place_is_whole(&digest->places[cost].items[i].place);
    return are_whole;
}

static bool ranks_each_item(const struct tables *tables)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < tables->item_count; i++)
        sum += scatter(tables->by_time[i]) - scatter(i);
    return sum == 0;
}

const char *digest_contradiction(const struct digest *digest)
{
    const struct steps *steps = &digest->steps;
    bool is_timeline = digest->source == SOURCE_TIMELINE;
    if (!is_whole(&digest->profile, digest) ||
        (is_timeline &&
         !(is_whole(&digest->tail, digest) && is_whole(&digest->startup.profile, digest))))
        return "profile";
    if (is_timeline != (digest->lanes != NULL) ||
        (is_timeline && digest->slowest_lane >= digest->lane_count))
        return "lanes";
    if (digest->type_count > MOST_STEP_TYPES ||
        (is_timeline ? digest->main_type >= digest->type_count : digest->type_count > 0))
        return "types";
    if (steps->marker_length > (steps->marker ? strlen(steps->marker) : 0) ||
        steps->list.count < (size_t)is_timeline + steps->has_epilogue || !(digest->work > 0))
        return "steps";
    if (!ranks_each_item(&digest->tables))
        return "by_time";
    if (!bars_have_subjects(&digest->typical))
        return "bars";
    return places_are_whole(digest) ? NULL : "place";
}

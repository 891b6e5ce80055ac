#include "analyzer/digest/place.h"

#include "common/text.h"

bool call_sites_equal(const struct call_site *a, const struct call_site *b)
{
    if (!a->file || !b->file)
        return a->file == b->file;
    return a->line == b->line && text_equals(a->file, b->file) &&
           text_equals(a->function, b->function);
}

bool place_copy_strings(struct place *place, struct arena *arena, struct error *err)
{
    return arena_copy_string(arena, &place->site.file, err) &&
           arena_copy_string(arena, &place->site.function, err) &&
           arena_copy_string(arena, &place->since.file, err) &&
           arena_copy_string(arena, &place->since.function, err) &&
           arena_copy_string(arena, &place->library.file, err) &&
           arena_copy_string(arena, &place->library.function, err) &&
           arena_copy_string(arena, &place->range, err);
}

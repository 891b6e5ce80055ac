/* From a name to its identity: demangle, parse, read by the libraries' rules, keep the result. */
#include "analyzer/identity/identity.h"

#include <inttypes.h>

#include "analyzer/identity/name/demangle.h"
#include "analyzer/identity/reading.h"
#include "analyzer/identity/traits.h"
#include "common/text.h"

enum { NAME_LIMIT = 34, VARIANT_LIMIT = 36 };

static const char *keep(const struct phrase *phrase, struct arena *arena, struct error *err)
{
    return arena_copy(arena, phrase->text, phrase->length, err);
}

static const char *keep_label(const struct reading *reading, struct arena *arena, struct error *err)
{
    if (reading->own_name)
        return reading->label.length ? keep(&reading->label, arena, err) : "(unnamed)";
    const struct phrase *name = reading->label.length ? &reading->label : &reading->operation;
    struct phrase label = {0};
    phrase_add_shortened(&label, name->length ? name->text : "(unnamed)", NAME_LIMIT);
    if (reading->type) {
        phrase_join(&label, "<", reading->type->name);
        phrase_add(&label, ">");
    }
    return keep(&label, arena, err);
}

static const char *keep_variant(const struct reading *reading, struct arena *arena,
                                struct error *err)
{
    struct phrase variant = {0};
    phrase_add_shortened(&variant, reading->variant.text, VARIANT_LIMIT);
    return keep(&variant, arena, err);
}

static const char *keep_operation(const struct phrase *operation, struct arena *arena,
                                  struct error *err)
{
    if (operation->overflowed)
        return arena_printf(arena, err, "%s~%" PRIx64, operation->text, operation->hash);
    return keep(operation, arena, err);
}

static void take_fingerprint(const char *spelling, struct identity_traits *traits)
{
    uint32_t previous = 0;
    for (const char *at = spelling; *at; at += *at != '\0') {
        uint32_t word = 0;
        for (; is_alphanumeric(*at); at++)
            word = word * 31 + (unsigned char)*at;
        if (!word)
            continue;
        uint32_t bit =
            ((previous * 17 + word) * UINT32_C(0x9e3779b1) >> 16) % (FINGERPRINT_WORDS * 64);
        traits->fingerprint[bit / 64] |= UINT64_C(1) << bit % 64;
        previous = word;
    }
}

/* `softmax<half, float>` is not `softmax<half, half>`, though both are labelled half. */
static void list_types(const struct term *typed_by, struct identity_traits *traits)
{
    const struct term *list = typed_by->arguments ? typed_by->arguments : typed_by->parameters;
    struct phrase types = {0};
    traits->signature = hash_of(term_owner(typed_by)->word);
    for (; list; list = list->next) {
        const struct data_type *type = data_type_of(list);
        if (type && type->rank > RANK_INDEX) {
            phrase_join(&types, ",", type->name);
            traits->signature++;
        }
    }
    traits->types = types.hash;
}

static void add_unscoped(struct phrase *phrase, const struct term *term)
{
    const struct term *owner = term_owner(term);
    for (; term != owner; term = term->scope)
        phrase_join(phrase, " ", term->word);
    phrase_join(phrase, " ", owner->word);
    for (const struct term *argument = owner->arguments; argument; argument = argument->next)
        add_unscoped(phrase, argument);
}

static const struct identity_traits *keep_traits(const struct reading *reading,
                                                 const char *spelling, bool cut,
                                                 struct arena *arena, struct error *err)
{
    struct identity_traits *traits = arena_new(arena, 1, sizeof *traits, err);
    const char *tuning = traits ? keep(&reading->tuning, arena, err) : NULL;
    if (!tuning)
        return NULL;
    struct phrase unscoped = {0};
    add_unscoped(&unscoped, reading->kernel);
    *traits = (struct identity_traits){
        .function = hash_of(term_owner(reading->kernel)->word),
        .unscoped = unscoped.hash,
        .spelling = hash_of(spelling),
        .operation = reading->operation.hash,
        .sense = reading->sense.hash,
        .algorithm = reading->algorithm.hash,
        .layout = reading->layout.hash,
        .variant = reading->variant.hash,
        .type = reading->type,
        .tuning = tuning,
        .whole_tuning = reading->tuning.hash,
        .serial = reading->serial,
        .cut = cut,
        .vague = reading->vague,
    };
    if (reading->typed_by)
        list_types(reading->typed_by, traits);
    take_fingerprint(spelling, traits);
    return traits;
}

static bool identify(const struct syntax *syntax, struct arena *arena, struct identity *identity,
                     struct error *err)
{
    struct reading reading = {.demangled = identity->demangled, .kernel = syntax->kernel};
    read_kernel(&reading);
    identity->role = reading.role;
    identity->precision = reading.type ? reading.type->precision : PRECISION_UNKNOWN;
    identity->tensor_cores = reading.tensor_cores;
    identity->label = keep_label(&reading, arena, err);
    identity->operation = keep_operation(&reading.operation, arena, err);
    identity->variant = keep_variant(&reading, arena, err);
    identity->traits = keep_traits(&reading, identity->spelling, syntax->cut, arena, err);
    return identity->label && identity->operation && identity->variant && identity->traits;
}

static const char *spell_mangled(const char *name, struct arena *arena, struct error *err)
{
    return text_ends_with(name, "...") ? name : arena_printf(arena, err, "%s...", name);
}

bool identity_of(const char *name, struct arena *arena, struct identity *identity,
                 struct error *err)
{
    *identity = (struct identity){.demangled = demangle(name, arena, err)};
    if (!identity->demangled)
        return false;
    /* A name that stays mangled is known by its start, but only the whole tells it from others. */
    struct phrase start = {0};
    demangle_start(identity->demangled, &start);
    bool mangled = start.length > 0;
    struct arena scratch = {0};
    struct syntax syntax;
    bool ok = syntax_parse(mangled ? start.text : identity->demangled, &scratch, &syntax, err);
    if (ok) {
        identity->spelling = mangled ? spell_mangled(identity->demangled, arena, err)
                                     : syntax_spelling(&syntax, arena, err);
        syntax.cut |= mangled;
        ok = identity->spelling && identify(&syntax, arena, identity, err);
    }
    arena_free(&scratch);
    return ok;
}

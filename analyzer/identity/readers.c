/* Ways of reading a name that belong to no one library. */
#include <stdlib.h>

#include "analyzer/identity/reading.h"
#include "common/text.h"

/* Words that any kernel's name may have. */
#define FILLER                                                                                     \
    "kernel|cuda|gpu|impl|functor|func|fn|op|ops|launch|launcher|internal|detail|device|"          \
    "global|wrapper|template|apply|cunn|thnn"

/* Words by which people name another attempt at one operation. */
#define METHOD                                                                                     \
    "v#|vec|vec#|vectorized|vectorized#|vectorised|unrolled|unroll|naive|baseline|basic|"          \
    "simple|tiled|tiling|shared|smem|coalesced|opt|optimized|optimised|fast|faster|"               \
    "fused|improved|new|old|legacy|aligned|aligned#|contig|contiguous|wmma|f16|f32|f64|fp16|"      \
    "fp32|fp64|bf16"

/* Arguments that name an operation, at any depth; and direct ones that plainly do not. */
static const char functor_names[] =
    "*Op|*_op|op_*|OP_*|*Functor*|*functor*|*Func|*_func|*Fn|*Epilogue";
static const char setting_names[] =
    "*Config*|*config*|*Trait*|*trait*|*Policy*|*policy*|*Param*|*param*|*Layout*|*Major|"
    "*Shape*|*Mask|*Type|*_t|void|decltype|Sm#|T#";

void add_stem(struct phrase *phrase, const char *name)
{
    phrase_add_words(phrase, name, AT_HUMPS_TOO, FILLER);
}

void add_operation(struct phrase *phrase, const char *name)
{
    size_t before = phrase->length;
    phrase_add_words(phrase, name, AT_HUMPS_TOO, FILLER "|" METHOD);
    if (phrase->length == before)
        phrase_add(phrase, name);
}

void add_sizes(struct phrase *phrase, const struct term *list)
{
    for (; list; list = list->next)
        if (list->kind == TERM_NUMBER && !list->partial && !fits(list->word, "0|1"))
            phrase_join(phrase, ",", list->word);
}

void add_tile(struct phrase *phrase, const struct term *list)
{
    for (int count = 0; list && count < 3; list = list->next) {
        const struct term *size = list->arguments ? list->arguments : list;
        if (size->kind == TERM_NUMBER && !size->partial) {
            phrase_join(phrase, "x", size->word);
            count++;
        }
    }
}

/* Every argument at every depth, without namespaces, which builds and tools add and drop. */
static void add_arguments(struct phrase *phrase, const struct term *list)
{
    for (; list && (!list->partial || list->kind == TERM_NUMBER); list = list->next) {
        const struct data_type *type = data_type_of(list);
        phrase_join(phrase, ",", type ? type->name : list->word);
        if (!type)
            add_arguments(phrase, term_owner(list)->arguments);
    }
}

static void add_numbers(struct phrase *phrase, const struct term *list)
{
    for (; list; list = list->next) {
        if (list->kind == TERM_NUMBER && !list->partial)
            phrase_join(phrase, ",", list->word);
        add_numbers(phrase, list->arguments);
    }
}

/* The argument that makes `apply<Blur>` another operation than `apply<Sharpen>`, or NULL. */
static const struct term *functor_among(const struct term *arguments)
{
    const struct term *plain_class = NULL;
    for (const struct term *term = arguments; term; term = term->next) {
        const struct term *owner = term_owner(term);
        if (owner->kind != TERM_NAME || owner->partial || owner->pointer || data_type_of(owner))
            continue;
        if (owner != term || term->address || fits(owner->word, functor_names) ||
            fits(owner->word, "plus|minus|multiplies|divides|maximum|minimum|less|greater"))
            return owner;
        if (!plain_class && !owner->arguments && !fits(owner->word, setting_names))
            plain_class = owner;
    }
    const struct term *nested = term_find(arguments, functor_names);
    return nested ? nested : plain_class;
}

/* Overloads differ in what they point to. */
static const struct data_type *first_pointee(const struct term *parameters)
{
    for (; parameters; parameters = parameters->next) {
        const struct data_type *type =
            parameters->pointer ? data_type_of(parameters) : data_type_first(parameters->arguments);
        if (type)
            return type;
    }
    return NULL;
}

static void label_own_kernel(struct reading *reading, const struct term *functor)
{
    enum { NAME_LIMIT = 48, FUNCTOR_LIMIT = 20 };
    const struct term *subject = reading->subject;
    struct phrase name = {0};
    if (reading->name != subject->word)
        phrase_add(&name, reading->name);
    phrase_join(&name, "::", subject->word);
    phrase_clear(&reading->label);
    phrase_add_shortened(&reading->label, name.overflowed ? subject->word : name.text, NAME_LIMIT);
    if (subject->partial)
        phrase_add(&reading->label, "...");
    if (reading->vague && subject->unclosed) {
        phrase_add(&reading->label, "<...>");
    } else if (functor || (subject->arguments && reading->type)) {
        phrase_add(&reading->label, "<");
        phrase_add_shortened(&reading->label, functor ? functor->word : reading->type->name,
                             FUNCTOR_LIMIT);
        phrase_add(&reading->label, ">");
    }
    reading->own_name = true;
}

/* What the label leaves out: "tiled 16,16", or the type of an overload. */
static void choose_own_variant(struct reading *reading, const struct term *functor)
{
    const struct term *subject = reading->subject;
    struct phrase word;
    phrase_clear(&reading->variant);
    for (const char *cursor = reading->name; next_word(&cursor, AT_HUMPS_TOO, &word);)
        if (fits(word.text, METHOD))
            phrase_join(&reading->variant, " ", word.text);
    if (reading->type && (functor || (!subject->arguments && !reading->variant.length)))
        phrase_join(&reading->variant, " ", reading->type->name);
    phrase_clear(&word);
    add_numbers(&word, subject->arguments);
    phrase_join(&reading->variant, " ", word.text);
    if (!reading->variant.length && subject->scope)
        phrase_add(&reading->variant, subject->scope->word);
}

/* "mappings" is "mapping" renamed. "loss", "bias", "axis" and "rms" are no plurals. */
static void drop_plural(struct phrase *phrase)
{
    if (phrase->overflowed || !fits(phrase->text, "*s") ||
        fits(phrase->text, "*ss|*as|*is|*us|*os|*_?s|*_??s|?s|??s|s"))
        return;
    struct phrase plural = *phrase;
    phrase_clear(phrase);
    phrase_add_bytes(phrase, plural.text, plural.length - 1);
}

void read_own_kernel(struct reading *reading)
{
    const struct term *subject = reading->subject;
    const struct term *functor = reading->vague ? NULL : functor_among(subject->arguments);
    phrase_clear(&reading->operation);
    add_operation(&reading->operation, reading->name);
    if (functor)
        add_operation(&reading->sense, functor->word);
    phrase_clear(&reading->algorithm);
    add_stem(&reading->algorithm, reading->name);
    drop_plural(&reading->operation);
    drop_plural(&reading->algorithm);
    phrase_clear(&reading->tuning);
    add_arguments(&reading->tuning, subject->arguments);

    reading->type = data_type_among(subject->arguments);
    if (!reading->type)
        reading->type = subject->arguments ? data_type_below(subject->arguments)
                                           : first_pointee(subject->parameters);
    label_own_kernel(reading, functor);
    choose_own_variant(reading, functor);
}

void read_own_name(struct reading *reading)
{
    struct phrase operation = reading->operation, algorithm = reading->algorithm;
    read_own_kernel(reading);
    reading->operation = operation;
    reading->algorithm = algorithm;
}

void read_numbered(struct reading *reading)
{
    static const char number[] = "#|?#|kernel#|F#L#";
    const char *cursor = reading->name;
    struct phrase word;
    struct phrase words = {0};
    phrase_clear(&reading->variant);
    while (next_word(&cursor, AT_PUNCTUATION, &word)) {
        if (!fits(word.text, number)) {
            phrase_join(&words, "_", word.text);
            continue;
        }
        const char *digits = word.text + word.length;
        while (digits > word.text && is_digit(digits[-1]))
            digits--;
        if (!reading->variant.length)
            reading->serial = strtoul(digits, NULL, 10);
        phrase_join(&reading->variant, "_", word.text);
    }
    phrase_clear(&reading->algorithm);
    add_stem(&reading->algorithm, words.text);
    if (reading->role == ROLE_OTHER) {
        if (!reading->type)
            reading->type = first_pointee(reading->subject->parameters);
        phrase_clear(&reading->operation);
        add_operation(&reading->operation, words.text);

        label_own_kernel(reading, NULL);
    } else {
        phrase_set(&reading->variant, reading->name);
    }
}

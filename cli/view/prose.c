#include "cli/view/prose.h"

#include "common/text.h"

PRINTF_LIKE(2, 0) static const char *say_with(struct prose *prose, const char *format, va_list args)
{
    const char *text = prose->ok ? arena_vprintf(prose->arena, prose->err, format, args) : NULL;
    prose->ok = text != NULL;
    return text ? text : "";
}

const char *say(struct prose *prose, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = say_with(prose, format, args);
    va_end(args);
    return text;
}

bool sentences_hold(const sentences *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equals(list->items[i], text))
            return true;
    return false;
}

void say_into(struct prose *prose, sentences *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = say_with(prose, format, args);
    va_end(args);
    if (!sentences_hold(list, text))
        prose->ok = prose->ok && ARRAY_PUSH(list, prose->err, text);
}

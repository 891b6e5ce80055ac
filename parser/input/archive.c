#include "parser/input/archive.h"

#include "common/array.h"
#include "common/text.h"

const char *archive_kind(const struct input *input)
{
    enum { TAR_MAGIC_AT = 257 };
    static const struct {
        const char *kind, *magic;
    } archives[] = {
        {"zip", "PK\3\4"},    {"xz", "\3757zXZ"}, {"bzip2", "BZh9"},
        {"7z", "7z\274\257"}, {"rar", "Rar!"},
    };
    size_t size;
    const char *head = input_head(input, &size);
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        if (text_starts_with(head, archives[i].magic))
            return archives[i].kind;
    const char *magic = size > TAR_MAGIC_AT ? head + TAR_MAGIC_AT : "";
    return text_equals(magic, "ustar") || text_equals(magic, "ustar  ") ? "tar" : NULL;
}

#include "tracer/host/python_dict.h"

enum { MAX_LOG2_SIZE = 20 };

/* After either header come the hash table's indices, and then the entries. */
struct keys_to_3_10 {
    int64_t references, size;
    void *look_up;
    int64_t usable, entries;
};

struct keys_from_3_11 {
    int64_t references;
    uint8_t log2_size, log2_index_bytes, has_only_strings;
    int64_t usable, entries;
};

struct python_dict python_dict_open(const struct python_layout *layout, const struct memory *memory,
                                    const char *object)
{
    const char *keys = peek_pointer(memory, object, PYTHON_DICT_KEYS);
    struct keys_to_3_10 older;
    struct keys_from_3_11 newer;
    if (layout->minor <= 10 && peek(memory, &older, keys, sizeof older) &&
        (uint64_t)older.size <= 1 << MAX_LOG2_SIZE &&
        (uint64_t)older.entries <= (uint64_t)older.size) {
        int64_t width = older.size <= UINT8_MAX ? 1 : older.size <= UINT16_MAX ? 2 : 4;
        return (struct python_dict){keys + sizeof older + older.size * width, (size_t)older.entries,
                                    3 * sizeof(void *)};
    }
    if (layout->minor > 10 && peek(memory, &newer, keys, sizeof newer) &&
        newer.log2_index_bytes <= MAX_LOG2_SIZE + 2 &&
        (uint64_t)newer.entries <= UINT64_C(1) << newer.log2_index_bytes)
        return (struct python_dict){keys + sizeof newer + ((size_t)1 << newer.log2_index_bytes),
                                    (size_t)newer.entries,
                                    (newer.has_only_strings ? 2 : 3) * sizeof(void *)};
    return (struct python_dict){0};
}

bool python_dict_next(const struct memory *memory, struct python_dict *dict, const char **key,
                      const char **value)
{
    while (dict->left > 0) {
        const char *item[2]; /* an entry ends with these */
        dict->left--;
        dict->entry += dict->entry_size;
        if (!peek(memory, (void *)item, dict->entry - sizeof item, sizeof item))
            return false;
        *key = item[0];
        *value = item[1];
        if (*key && *value)
            return true;
    }
    return false;
}

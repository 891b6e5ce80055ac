#include "cli/render/html/data.h"

#include <string.h>

#include "cli/view/safe_text.h"
#include "common/utf8.h"

enum { LONGEST_ESCAPE = 6, SENTENCES_ROOM = 16000 };

static size_t length_that_fits(const char *text, size_t room)
{
    size_t length = 0;
    for (size_t used = 0; text[length];) {
        uint32_t character;
        size_t size = utf8_decode(text + length, &character);
        bool is_plain = character >= ' ' && character <= '~' && !strchr("<>&\"\\", text[length]);
        used += is_plain ? 1 : LONGEST_ESCAPE;
        if (used > room)
            break;
        length += size;
    }
    return length;
}

void data_text(struct page_data *data, const char *key, const char *text, enum text_room room)
{
    static const char ellipsis[] = "\xe2\x80\xa6";
    char shown[FULL_NAME_ROOM + sizeof ellipsis];
    if (text) {
        size_t length = length_that_fits(text, room);
        snprintf(shown, sizeof shown, "%.*s%s", (int)length, text, text[length] ? ellipsis : "");
        /* A character that turns the direction of writing could make one name read as another. */
        safe_text_in_place(shown);
    }
    json_string(&data->json, key, text ? shown : NULL);
}

struct data_list list_open(struct page_data *data, const char *key, size_t count, long room)
{
    json_object(&data->json, key);
    json_array(&data->json, "items");
    long start = ftell(data->json.out);
    long limit = room < data->most_bytes - start ? start + room : data->most_bytes;
    return (struct data_list){.data = data, .count = count, .limit = limit, .item_start = -1};
}

bool list_next(struct data_list *list)
{
    struct json *json = &list->data->json;
    struct prose *prose = list->data->prose;
    long at = ftell(json->out);
    bool overflows = list->item_start >= 0 && at > list->limit;
    if (at < 0 || (overflows && fseek(json->out, list->item_start, SEEK_SET) != 0))
        prose->ok = FAIL_MEMORY(prose->err);
    list->index += list->item_start >= 0 && !overflows;
    list->item_start = at;
    if (prose->ok && !overflows && list->index < list->count)
        return true;
    json_array_end(json);
    json_integer(json, "omitted", (int64_t)(list->count - list->index));
    json_object_end(json);
    return false;
}

void data_sentences(struct page_data *data, const char *key, const char *const *items, size_t count)
{
    for (struct data_list list = list_open(data, key, count, SENTENCES_ROOM); list_next(&list);)
        data_text(data, NULL, items[list.index], SENTENCE_ROOM);
}

/*
 * The JSON that the page's script draws. It is private to the page, and may change at any time.
 * Every text is cut to a length and every list to a number of bytes, which bounds the whole.
 */
#ifndef CLI_RENDER_HTML_DATA_H
#define CLI_RENDER_HTML_DATA_H

#include "cli/render/json_writer.h"
#include "cli/view/prose.h"

/* In bytes as written, escapes included. */
enum text_room {
    LABEL_ROOM = 400,
    SENTENCE_ROOM = 1200,
    FULL_NAME_ROOM = 8000,
};

struct page_data {
    struct json json; /* on a stream in memory */
    long most_bytes;  /* no list takes the stream past this */
    struct prose *prose;
};

/* A text that is too long loses its end to an ellipsis. */
void data_text(struct page_data *data, const char *key, const char *text, enum text_room room);

/* {items, omitted}: as many of `count` items as fit. Write one each time list_next is true. */
struct data_list {
    struct page_data *data;
    size_t count, index;
    long limit, item_start; /* the second is negative before the first item */
};

struct data_list list_open(struct page_data *data, const char *key, size_t count, long room);
/* Takes back the last item if it did not fit. Closes the list when it returns false. */
bool list_next(struct data_list *list);

void data_sentences(struct page_data *data, const char *key, const char *const *items,
                    size_t count);

#endif

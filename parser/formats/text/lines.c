#include "parser/formats/text/lines.h"

#include <string.h>

#include "parser/formats/text/clean.h"
#include "parser/input/limits.h"

enum { BLOCK_SIZE = 32 * 1024 };

typedef ARRAY(char) char_array;

struct lines {
    struct input *input;
    uint64_t bytes_read;

    char block[BLOCK_SIZE + 1]; /* with a NUL after its bytes */
    size_t at, size;
    bool is_drained;
    bool follows_return;
    size_t number;
    size_t widest, widest_count;

    char_array raw;
    struct slot {
        struct line line;
        char_array text;
    } ring[LINES_AHEAD];
    size_t taken, filled; /* lines handed out, and lines put in the ring */
};

struct lines *lines_open(struct input *input, struct error *err)
{
    struct lines *lines = array_new(1, sizeof *lines, err);
    if (lines)
        lines->input = input;
    return lines;
}

void lines_close(struct lines *lines)
{
    if (!lines)
        return;
    for (size_t i = 0; i < LINES_AHEAD; i++)
        ARRAY_FREE(&lines->ring[i].text);
    ARRAY_FREE(&lines->raw);
    free(lines);
}

static bool refill(struct lines *lines, struct error *err)
{
    size_t got;
    if (!input_read(lines->input, lines->block, BLOCK_SIZE, &got, err))
        return false;
    lines->bytes_read += got;
    if (lines->bytes_read > TEXT_SIZE_LIMIT)
        return FAIL(err, "it is over the limit of %d GiB for text", (int)(TEXT_SIZE_LIMIT >> 30));
    lines->is_drained = got < BLOCK_SIZE;
    lines->at = 0;
    lines->size = got;
    lines->block[got] = '\0';
    return true;
}

/* A lone CR ends a line too: progress bars and old Macs use it. */
static bool read_raw_line(struct lines *lines, bool *is_ended, struct error *err)
{
    lines->raw.count = 0;
    *is_ended = false;
    while (!*is_ended && (lines->at < lines->size || !lines->is_drained)) {
        if (lines->at == lines->size) {
            if (!refill(lines, err))
                return false;
            continue;
        }
        const char *start = lines->block + lines->at;
        size_t length = strcspn(start, "\r\n"), left = lines->size - lines->at;
        while (length < left && start[length] == '\0')
            length += 1 + strcspn(start + length + 1, "\r\n");
        bool completes_crlf = lines->follows_return && start[0] == '\n';
        if (lines->raw.count + length > LINE_SIZE_LIMIT)
            return FAIL(err, "line %zu is over the limit of %d MiB for a line", lines->number + 1,
                        LINE_SIZE_LIMIT >> 20);
        if (!ARRAY_RESERVE(&lines->raw, length + 1, err))
            return false;
        memcpy(lines->raw.items + lines->raw.count, start, length);
        lines->raw.count += length;
        lines->at += length + (length < left);
        lines->follows_return = length < left && start[length] == '\r';
        *is_ended = length < left && !completes_crlf;
    }
    return true;
}

static size_t width_of(const char *text, size_t size)
{
    while (size > 0 && text[size - 1] == ' ')
        size--;
    unsigned width = 0;
    for (size_t i = 0; i < size; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}

static bool fill_ring(struct lines *lines, struct error *err)
{
    while (lines->filled < lines->taken + LINES_AHEAD) {
        bool is_ended;
        if (!read_raw_line(lines, &is_ended, err))
            return false;
        if (!is_ended && lines->raw.count == 0)
            return true;
        if (++lines->number > LINE_COUNT_LIMIT)
            return FAIL(err, "it is over the limit of %d lines for text", LINE_COUNT_LIMIT);
        struct slot *slot = &lines->ring[lines->filled++ % LINES_AHEAD];
        if (!ARRAY_RESERVE(&slot->text, lines->raw.count * CLEAN_GROWTH + 1, err))
            return false;
        lines->raw.items[lines->raw.count] = '\0';
        const char *text = clean_line(lines->raw.items, lines->raw.count, slot->text.items);
        size_t width = width_of(lines->raw.items, lines->raw.count);
        slot->line = (struct line){text, lines->number, is_ended, .width = width,
                                   .leading_tabs = strspn(lines->raw.items, "\t")};
        lines->widest_count =
            width > lines->widest ? 1 : lines->widest_count + (width == lines->widest);
        lines->widest = width > lines->widest ? width : lines->widest;
    }
    return true;
}

bool lines_next(struct lines *lines, const struct line **line, struct error *err)
{
    if (!fill_ring(lines, err))
        return false;
    struct line *next =
        lines->taken < lines->filled ? &lines->ring[lines->taken++ % LINES_AHEAD].line : NULL;
    if (next)
        next->is_widest = next->width == lines->widest;
    *line = next;
    return true;
}

bool lines_look_narrow(const struct lines *lines)
{
    return lines->widest_count >= 3;
}

const char *lines_peek(const struct lines *lines, size_t distance)
{
    size_t index = lines->taken - 1 + distance;
    return index < lines->filled ? lines->ring[index % LINES_AHEAD].line.text : NULL;
}

#include "parser/formats/native/scanner.h"

#include <string.h>
#include <zlib.h>

enum {
    READ_SIZE = 256 * 1024,
    /* Headers with false sizes could have the same bytes checksummed over and over. */
    FALSE_BYTES_RATIO = 8,
};

static size_t available(const struct scanner *scanner)
{
    return scanner->buffer.count - scanner->at;
}

static const uint8_t *front(const struct scanner *scanner)
{
    return scanner->buffer.items + scanner->at;
}

static void advance(struct scanner *scanner, size_t size)
{
    scanner->at += size;
    scanner->offset += size;
}

/* Makes `size` bytes available, or all that are left. */
static bool fill(struct scanner *scanner, size_t size, struct error *err)
{
    size_t kept = available(scanner);
    if (kept >= size || scanner->at_end)
        return true;
    if (kept > 0)
        memmove(scanner->buffer.items, front(scanner), kept);
    scanner->buffer.count = kept;
    scanner->at = 0;
    size_t wanted = size - kept + READ_SIZE;
    size_t got;
    if (!ARRAY_RESERVE(&scanner->buffer, wanted, err) ||
        !input_read(scanner->input, scanner->buffer.items + kept, wanted, &got, err))
        return false;
    scanner->buffer.count += got;
    scanner->at_end = got < wanted;
    return true;
}

/* Sets the payload if an undamaged chunk is at the front. */
static bool try_chunk(struct scanner *scanner, struct scanned_chunk *chunk, struct error *err)
{
    struct trace_header *header = &chunk->header;
    if (!trace_header_read(front(scanner), available(scanner), header))
        return true;
    if (header->version != TRACE_VERSION)
        return scanner_refuse_version(header->version, err);
    size_t size = (size_t)header->size + header->stored_size;
    if (!fill(scanner, size, err))
        return false;
    if (available(scanner) < size)
        return true;
    const uint8_t *payload = front(scanner) + header->size;
    /* As trace_checksum, which does without zlib for the tracer's sake, but several times faster.
     */
    if (crc32(0, payload, header->stored_size) == header->payload_checksum) {
        chunk->payload = payload;
        advance(scanner, size);
        return true;
    }
    scanner->false_bytes += size;
    return scanner->false_bytes / FALSE_BYTES_RATIO < scanner->offset + TRACE_PAYLOAD_LIMIT ||
           FAIL(err, "the trace is too badly damaged to read");
}

/* Stops at the next magic, or where one may begin in bytes that are not yet read. */
static void skip_to_magic(struct scanner *scanner)
{
    advance(scanner, 1);
    size_t size = available(scanner);
    const uint8_t *magic = memmem(front(scanner), size, TRACE_MAGIC, TRACE_MAGIC_SIZE);
    if (magic)
        advance(scanner, (size_t)(magic - front(scanner)));
    else if (size > TRACE_MAGIC_SIZE)
        advance(scanner, size - TRACE_MAGIC_SIZE);
}

bool scanner_next(struct scanner *scanner, struct scanned_chunk *chunk, struct error *err)
{
    uint64_t first = scanner->offset;
    chunk->payload = NULL;
    for (;;) {
        chunk->offset = scanner->offset;
        chunk->skipped = scanner->offset - first;
        if (!fill(scanner, TRACE_HEADER_LIMIT, err))
            return false;
        if (available(scanner) == 0)
            return true;
        if (!try_chunk(scanner, chunk, err))
            return false;
        if (chunk->payload)
            return true;
        skip_to_magic(scanner);
    }
}

void scanner_free(struct scanner *scanner)
{
    ARRAY_FREE(&scanner->buffer);
}

bool scanner_recognises(const uint8_t *head, size_t size)
{
    size_t matching = 0;
    for (size_t i = 0; i < size && i < TRACE_MAGIC_SIZE; i++)
        matching += head[i] == (uint8_t)TRACE_MAGIC[i];
    /* One byte may be damaged; the NUL of the version number rules out text. */
    if (matching == TRACE_MAGIC_SIZE || (matching == TRACE_MAGIC_SIZE - 1 && memchr(head, 0, size)))
        return true;
    const uint8_t *magic = memmem(head, size, TRACE_MAGIC, TRACE_MAGIC_SIZE);
    struct trace_header header;
    return magic && trace_header_read(magic, size - (size_t)(magic - head), &header);
}

bool scanner_refuse_version(unsigned version, struct error *err)
{
    return FAIL(err,
                "the trace has format version %u, newer than this cudelta reads (%d): upgrade it",
                version, TRACE_VERSION);
}

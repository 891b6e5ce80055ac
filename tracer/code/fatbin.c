/*
 * NVIDIA does not specify the layout; this is what the toolkits 12.2 to 13.0 write. A header is
 * followed by entries, each with a header of its own and then its payload.
 */
#include "tracer/code/fatbin.h"

#include <lz4.h>
#include <string.h>
#include <sys/mman.h>
#include <zstd.h>

#define MAGIC UINT32_C(0xba55ed50)

enum {
    VERSION = 1,
    KIND_CUBIN = 2,
    FLAG_LZ4 = 0x2000,                     /* the default before CUDA 13 */
    FLAG_ZSTD = 0x8000,                    /* and from it on */
    FLAG_ARCHITECTURE_SPECIFIC = 0x100000, /* sm_90a, which the driver prefers to sm_90 */
    MAX_CUBIN_BYTES = 1 << 28,
};

struct header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t entries_size;
};

struct entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size; /* with padding */
    uint32_t compressed_size, unused[2];
    uint32_t sm, name_offset, name_size;
    uint64_t flags, reserved, plain_size;
};

struct choice {
    struct entry entry;
    const char *payload;
    unsigned count; /* of the cubins that are as good */
};

size_t fatbin_size(const void *start)
{
    struct header header;
    memcpy(&header.magic, start, sizeof header.magic);
    if (header.magic != MAGIC)
        return 0;
    memcpy(&header, start, sizeof header);
    return header.version == VERSION && header.entries_size <= SIZE_MAX - header.header_size
               ? header.header_size + header.entries_size
               : 0;
}

static bool choose(const char *bytes, size_t size, uint32_t sm, struct choice *chosen,
                   struct error *err)
{
    struct header header;
    if (size < sizeof header || fatbin_size(bytes) != size)
        return FAIL(err, "it is no whole fatbin");
    memcpy(&header, bytes, sizeof header);
    struct choice general = {0}, specific = {0};
    for (size_t at = header.header_size; at < size;) {
        struct entry entry = {0};
        if (size - at >= sizeof entry)
            memcpy(&entry, bytes + at, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > size - at ||
            entry.payload_size > size - at - entry.header_size ||
            entry.compressed_size > entry.payload_size)
            return FAIL(err, "an entry of the fatbin does not fit in it");
        struct choice *choice = entry.flags & FLAG_ARCHITECTURE_SPECIFIC ? &specific : &general;
        if (entry.kind == KIND_CUBIN && entry.sm == sm)
            *choice = (struct choice){entry, bytes + at + entry.header_size, choice->count + 1};
        at += entry.header_size + entry.payload_size;
    }
    *chosen = specific.count ? specific : general;
    return chosen->count == 1 || FAIL(err, "it has %u cubins for sm_%u", chosen->count, sm);
}

static bool decompress(const struct entry *entry, const char *payload, char *plain)
{
    if (entry->flags & FLAG_ZSTD)
        return ZSTD_decompress(plain, entry->plain_size, payload, entry->compressed_size) ==
               entry->plain_size;
    return LZ4_decompress_safe(payload, plain, (int)entry->compressed_size,
                               (int)entry->plain_size) == (int)entry->plain_size;
}

bool fatbin_read(const void *bytes, size_t size, uint32_t sm, cubin_visitor *visit, void *context,
                 struct error *err)
{
    struct choice chosen;
    if (!choose(bytes, size, sm, &chosen, err))
        return false;
    const struct entry *entry = &chosen.entry;
    if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return cubin_read(chosen.payload, entry->payload_size, visit, context, err);
    if (entry->plain_size > MAX_CUBIN_BYTES || entry->compressed_size > MAX_CUBIN_BYTES)
        return FAIL(err, "its cubin has over %d bytes", MAX_CUBIN_BYTES);
    /* Not from malloc, which after so large a block keeps more of the program's own freed memory.
     */
    char *plain = mmap(NULL, entry->plain_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (plain == MAP_FAILED)
        return FAIL_ERRNO(err, "no room for its cubin");
    bool ok = (decompress(entry, chosen.payload, plain) || FAIL(err, "its cubin is damaged")) &&
              cubin_read(plain, entry->plain_size, visit, context, err);
    munmap(plain, entry->plain_size);
    return ok;
}

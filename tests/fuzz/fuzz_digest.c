/*
 * A damaged digest is refused, or else safe to compare and to show. Few damaged files would pass
 * both the compression and the checksum, so the input is a list of edits to the golden file's
 * bytes.
 */
/* Seeds: tests/fixtures/digest */
#include <string.h>
#include <zlib.h>

#include "analyzer/series/align.h"
#include "analyzer/store/store.h"
#include "cli/view/view.h"

enum { MOST_BYTES = 1 << 18, MOST_EDITS = 4, EDIT_SIZE = 4, CHECKSUM_SIZE = 5, FOUR_BYTES = 0x1a };

static struct error err;

static struct digest *digest_from(const uint8_t *bytes, size_t size, enum digest_depth depth)
{
    struct input *input = input_open_memory("fuzz", bytes, size, &err);
    struct digest *digest = input ? digest_read(input, depth, &err) : NULL;
    input_close(input);
    return digest;
}

static void show(struct digest *a, struct digest *b)
{
    struct view_options options = {.format = OUTPUT_HTML, .all = true};
    struct findings findings;
    if (findings_of_run(&findings, b, &err))
        view_free(view_of_report(b, &findings, &options, &err));
    findings_free(&findings);
    struct digest_set sides[] = {{&a, 1, 1}, {&b, 1, 1}};
    struct comparison_options how = {.parameters = &default_parameters};
    struct comparison *comparison =
        digests_align(sides, &how, &err) ? comparison_new(sides, &how, &err) : NULL;
    struct diff_findings changes = {0};
    if (comparison && diff_findings_of(&changes, comparison, &err))
        view_free(view_of_diff(comparison, &changes, &options, &err));
    diff_findings_free(&changes);
    comparison_free(comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t plain[MOST_BYTES], edited[MOST_BYTES];
    static size_t length;
    static struct digest *golden;
    if (!golden) {
        struct input *input =
            input_open(SOURCE_DIR "/tests/fixtures/digest/version-1.digest", &err);
        if (!input || !input_read(input, plain, sizeof plain, &length, &err) ||
            !(golden = digest_from(plain, length, DIGEST_WHOLE)))
            abort();
        input_close(input);
    }
    size_t body = length - CHECKSUM_SIZE;
    memcpy(edited, plain, body);
    for (size_t at = 0; at + EDIT_SIZE <= size && at / EDIT_SIZE < MOST_EDITS; at += EDIT_SIZE)
        edited[(size_t)(data[at] | data[at + 1] << 8 | data[at + 2] << 16) % body] = data[at + 3];
    uLong checksum = crc32(0, edited, (unsigned)body);
    edited[body] = FOUR_BYTES;
    for (size_t at = length - 1; at > body; at--, checksum >>= 8)
        edited[at] = (uint8_t)checksum;
    digest_free(digest_from(edited, length, DIGEST_HEADLINE));
    struct digest *digest = digest_from(edited, length, DIGEST_WHOLE);
    if (digest)
        show(golden, digest);
    digest_free(digest);
    return 0;
}

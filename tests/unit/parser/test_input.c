#define ZLIB_CONST
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "parser/input/limits.h"
#include "tests/support/workspace.h"

struct bytes {
    const char *data;
    size_t size;
};

#define LITERAL(text) ((struct bytes){text, sizeof(text) - 1})

static char *room(size_t size)
{
    char *data = arena_new(&space.arena, size, 1, &test_error);
    assert_ok(data);
    return data;
}

static struct bytes gzipped(struct bytes plain)
{
    size_t bound = compressBound(plain.size) + 32;
    char *data = room(bound);
    z_stream stream = {.next_in = (const Bytef *)plain.data,
                       .avail_in = plain.size,
                       .next_out = (Bytef *)data,
                       .avail_out = bound};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return (struct bytes){data, stream.total_out};
}

static struct bytes zstd_packed(struct bytes plain)
{
    size_t bound = ZSTD_compressBound(plain.size);
    char *data = room(bound);
    size_t size = ZSTD_compress(data, bound, plain.data, plain.size, 1);
    assert_false(ZSTD_isError(size));
    return (struct bytes){data, size};
}

static struct bytes joined(struct bytes a, struct bytes b)
{
    char *data = room(a.size + b.size);
    memcpy(mempcpy(data, a.data, a.size), b.data, b.size);
    return (struct bytes){data, a.size + b.size};
}

/* Several heads long, and not too compressible. */
static struct bytes long_text(void)
{
    enum { SIZE = 5 * INPUT_HEAD_SIZE + 11 };
    char *data = room(SIZE);
    for (uint32_t i = 0, seed = 1; i < SIZE; i++) {
        seed = seed * 1103515245 + 12345;
        data[i] = (char)('a' + (seed >> 16) % 26);
    }
    return (struct bytes){data, SIZE};
}

/* Reads in pieces of an awkward size. With `wanted`, checks that they are the start of it. */
static bool read_all(struct bytes file, const struct bytes *wanted, size_t *size, bool *is_cut)
{
    struct input *input = input_open_memory("test", file.data, file.size, &test_error);
    char piece[9973];
    size_t got = sizeof piece;
    bool ok = input != NULL;
    for (*size = 0; ok && got == sizeof piece; *size += got) {
        ok = input_read(input, piece, sizeof piece, &got, &test_error);
        if (ok && wanted) {
            assert_true(*size + got <= wanted->size);
            assert_memory_equal(piece, wanted->data + *size, got);
        }
    }
    *is_cut = ok && input_is_cut(input);
    input_close(input);
    return ok;
}

static void assert_reads_as(struct bytes file, struct bytes wanted)
{
    size_t size;
    bool is_cut;
    assert_ok(read_all(file, &wanted, &size, &is_cut));
    assert_int_equal(size, wanted.size);
    assert_false(is_cut);
}

static void compression_is_taken_off(void **state)
{
    (void)state;
    struct bytes text = long_text(), twice = joined(text, text);
    assert_reads_as(text, text);
    assert_reads_as(gzipped(text), text);
    assert_reads_as(zstd_packed(text), text);
    assert_reads_as(zstd_packed(gzipped(text)), text);
    assert_reads_as(joined(gzipped(text), gzipped(text)), twice);
    assert_reads_as(joined(zstd_packed(text), zstd_packed(text)), twice);
    assert_reads_as(joined(gzipped(text), LITERAL("\0\0\0\0")), text);
    assert_reads_as(gzipped(LITERAL("")), LITERAL(""));
}

static void cut_compression_gives_what_came_before(void **state)
{
    (void)state;
    struct bytes text = long_text();
    struct bytes files[] = {gzipped(text), zstd_packed(text)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        size_t size;
        bool is_cut;
        assert_ok(
            read_all((struct bytes){files[i].data, files[i].size * 3 / 4}, &text, &size, &is_cut));
        assert_in_range(size, text.size / 4, text.size - 1);
        assert_true(is_cut);
    }
}

static void damage_and_bombs_are_refused(void **state)
{
    (void)state;
    size_t size;
    bool is_cut;
    assert_fails(read_all(joined(gzipped(LITERAL("a")), LITERAL("junk")), NULL, &size, &is_cut),
                 "damaged gzip data");
    assert_fails(
        read_all(
            LITERAL("\x28\xb5\x2f\xfd\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"),
            NULL, &size, &is_cut),
        "damaged zstd data");
    struct bytes bomb = zstd_packed((struct bytes){room(1 << 20), 1 << 20});
    for (int doubling = 0; doubling < 10; doubling++)
        bomb = joined(bomb, bomb);
    assert_fails(read_all(bomb, NULL, &size, &is_cut), "expands past the limit");
    assert_in_range(size, EXPANSION_FLOOR / 2, EXPANSION_FLOOR * 2);
}

static void text_comes_out_as_utf8(void **state)
{
    (void)state;
    struct bytes wanted = LITERAL("7 \xce\xbc\xe2\x80\xa6\xf0\x9f\x98\x80");
    struct bytes little = LITERAL("\xff\xfe\x37\0 \0\xbc\x03\x26\x20\x3d\xd8\x00\xde");
    assert_reads_as(little, wanted);
    assert_reads_as(gzipped(little), wanted);
    assert_reads_as(LITERAL("\xfe\xff\0\x37\0 \x03\xbc\x20\x26\xd8\x3d\xde\x00"), wanted);
    assert_reads_as(joined(LITERAL("\xef\xbb\xbf"), wanted), wanted);
    assert_reads_as(LITERAL("n\0o\0 \0m\0a\0r\0k\0!\0"), LITERAL("no mark!"));
    assert_reads_as(LITERAL("\xff\xfe\x3d\xd8x\0"), LITERAL("\xef\xbf\xbdx"));
}

static void errors_name_the_file_and_the_cause(void **state)
{
    (void)state;
    assert_fails(workspace_try("gone"), "/gone: cannot open it: No such file");
    workspace_write("empty", "");
    assert_fails(workspace_try("empty"), "/empty: it is empty");
    workspace_write_bytes("picture", "\x89PNG\0\0\0\0\1\2", 10);
    assert_fails(workspace_try("picture"), "/picture: not a cudelta trace");
    workspace_write("one", fixture_text("kineto/pytorch-2.json"));
    space.options.run_number = 2;
    assert_fails(workspace_try("one"), "/one: it holds 1 run, so there is no run 2");
}

static void a_run_says_that_its_compression_was_cut(void **state)
{
    (void)state;
    const char *text = fixture_text("kineto/pytorch-2.json");
    struct bytes file = gzipped((struct bytes){text, strlen(text)});
    workspace_write_bytes("trace.gz", file.data, file.size - 4);
    const struct run *run = workspace_load("trace.gz");
    assert_true(run->cut_short);
    assert_contains(warnings_of(run), "compressed data is cut off");
}

static double last_share;

static void note_progress(const char *name, double share)
{
    assert_contains(name, "/long");
    assert_true(share > last_share && share <= 1);
    last_share = share;
}

static void long_files_show_progress(void **state)
{
    (void)state;
    enum { SIZE = 3 << 20 };
    char *padding = memset(room(SIZE + 1), ' ', SIZE);
    workspace_write("long", text_with(fixture_text("kineto/pytorch-2.json"), "hunter2", padding));
    space.options.progress = note_progress;
    workspace_load("long");
    assert_true(last_share > 0.9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(compression_is_taken_off),
        WORKSPACE_TEST(cut_compression_gives_what_came_before),
        WORKSPACE_TEST(damage_and_bombs_are_refused),
        WORKSPACE_TEST(text_comes_out_as_utf8),
        WORKSPACE_TEST(errors_name_the_file_and_the_cause),
        WORKSPACE_TEST(a_run_says_that_its_compression_was_cut),
        WORKSPACE_TEST(long_files_show_progress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

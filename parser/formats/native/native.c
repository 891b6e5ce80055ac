/* cudelta's own traces (docs/trace-format.md): sorts chunks into runs and process images. */
#include <inttypes.h>

#include "parser/formats/importer.h"
#include "parser/formats/native/excerpt.h"
#include "parser/formats/native/scanner.h"
#include "parser/input/limits.h"

/* Bytes that gave nothing, and are not yet put down to a run. */
struct damage {
    uint64_t offset, size;
    const char *defect; /* of the first chunk in them whose checksums held; else NULL */
};

/* In the order of the runs. They outlast a reader, since a second one may start from them. */
struct excerpts {
    struct excerpt blank;
    ARRAY(struct excerpt) of_run;
};

struct reader {
    struct excerpts *excerpts;
    struct scanner scanner;
    struct unpacker unpacker;
    struct run_set *runs;
    struct interner run_ids; /* in the order of `runs` */
    struct interner hosts;   /* by run and host ID */
    ARRAY(int64_t) anchors;  /* for each of those */
    struct interner origins;
    ARRAY(struct image) images; /* for each of those */
    struct interner seen;       /* by image and sequence number */
    struct run *last_run;
    struct damage damage;
    uint64_t rows; /* in all chunks so far */
};

static bool recognises(const struct input *input)
{
    size_t size;
    const char *head = input_head(input, &size);
    return scanner_recognises((const uint8_t *)head, size);
}

static void note_damage(struct reader *reader, uint64_t offset, uint64_t size, const char *defect)
{
    if (reader->damage.size == 0)
        reader->damage = (struct damage){.offset = offset};
    reader->damage.size += size;
    if (!reader->damage.defect)
        reader->damage.defect = defect;
}

static bool charge_damage(struct reader *reader, struct run *run, struct error *err)
{
    struct damage damage = reader->damage;
    if (damage.size == 0)
        return true;
    reader->damage.size = 0;
    run->cut_short = true;
    return run->warnings.count >= WARNING_LIMIT ||
           run_warn(run, err, "skipped %" PRIu64 " bytes at offset %" PRIu64 ": %s%s", damage.size,
                    damage.offset, damage.defect ? "a chunk is invalid, as " : "",
                    damage.defect ? damage.defect : "they are damaged or cut off");
}

static struct run *find_run(struct reader *reader, uint64_t run_id, struct error *err)
{
    uint32_t id;
    if (!interner_add(&reader->run_ids, &run_id, sizeof run_id, &id, err))
        return NULL;
    if (id < reader->runs->count)
        return reader->runs->items[id];
    if (id == reader->excerpts->of_run.count &&
        !ARRAY_PUSH(&reader->excerpts->of_run, err, reader->excerpts->blank))
        return NULL;
    struct run *run =
        run_set_add(reader->runs, input_name(reader->scanner.input), "cudelta trace", err);
    if (run)
        run->id = arena_printf(&run->arena, err, "%016" PRIx64, run_id);
    return run && run->id ? run : NULL;
}

/* The image must have begun. */
static struct excerpt *excerpt_of(const struct reader *reader, uint32_t image)
{
    const struct trace_origin *origin = interner_key(&reader->origins, image);
    uint32_t run = interner_find(&reader->run_ids, &origin->run, sizeof origin->run);
    return &reader->excerpts->of_run.items[run];
}

static bool begin_image(struct reader *reader, struct image *image,
                        const struct trace_header *header, struct error *err)
{
    uint64_t key[] = {header->origin.run, header->origin.host};
    uint32_t host;
    struct run *run = find_run(reader, header->origin.run, err);
    if (!run || !interner_add(&reader->hosts, key, sizeof key, &host, err) ||
        (host == reader->anchors.count &&
         !ARRAY_PUSH(&reader->anchors, err, header->clocks.wall - header->clocks.steady)))
        return false;
    return image_begin(image, run, reader->anchors.items[host], header, &reader->unpacker, err);
}

/*
 * Counts rows, since a table of zeroes takes no room in a chunk. Even launches with identical
 * timings stay below the ratio, as each of their chunks has a header and its names.
 */
static bool limit_expansion(struct reader *reader, const struct trace_header *header,
                            struct error *err)
{
    enum { BYTES_PER_ROW = 16 };
    reader->rows += header->plain_size / BYTES_PER_ROW;
    for (int table = 0; table < TABLE_COUNT; table++)
        reader->rows += trace_row_count(&reader->unpacker.tables, table);
    return reader->rows <= EXPANSION_FLOOR / BYTES_PER_ROW ||
           reader->rows / EXPANSION_RATIO_LIMIT <= reader->scanner.offset ||
           FAIL(err, "the trace claims more than %d events a byte", EXPANSION_RATIO_LIMIT);
}

static bool use_chunk(struct reader *reader, uint32_t index, const struct trace_header *header,
                      struct error *err)
{
    struct image *image = &reader->images.items[index];
    if (!image->run && !begin_image(reader, image, header, err))
        return false;
    /* Damage is this run's if it misses the chunk before; else the run's that it follows. */
    uint32_t previous[] = {index, header->sequence - 1};
    bool misses_previous =
        header->sequence > 0 && interner_find(&reader->seen, previous, sizeof previous) == NO_ID;
    struct run *damaged = misses_previous || !reader->last_run ? image->run : reader->last_run;
    reader->last_run = image->run;
    if (!charge_damage(reader, damaged, err) ||
        !image_add_chunk(image, header, &reader->unpacker, err))
        return false;
    excerpt_follow(excerpt_of(reader, index), image);
    return true;
}

static bool read_chunk(struct reader *reader, const struct scanned_chunk *chunk, struct error *err)
{
    const struct trace_header *header = &chunk->header;
    uint32_t index, unused;
    if (!interner_add(&reader->origins, &header->origin, sizeof header->origin, &index, err) ||
        (index == reader->images.count && !ARRAY_PUSH(&reader->images, err, (struct image){0})))
        return false;
    uint32_t key[] = {index, header->sequence};
    if (interner_find(&reader->seen, key, sizeof key) != NO_ID)
        return true;
    if (header->kind != TRACE_CHUNK_EVENTS && header->kind != TRACE_CHUNK_END)
        return interner_add(&reader->seen, key, sizeof key, &unused, err) &&
               ARRAY_PUSH(&reader->images.items[index].receipts, err,
                          (struct receipt){.sequence = header->sequence});
    struct image *image = &reader->images.items[index];
    reader->unpacker.skims = image->run && excerpt_skims(excerpt_of(reader, index), image, header);
    if (!unpack(&reader->unpacker, header, chunk->payload, err) ||
        !limit_expansion(reader, header, err))
        return false;
    if (!reader->unpacker.defect)
        return interner_add(&reader->seen, key, sizeof key, &unused, err) &&
               use_chunk(reader, index, header, err);
    note_damage(reader, chunk->offset, (uint64_t)header->size + header->stored_size,
                reader->unpacker.defect);
    return true;
}

static bool read_chunks(struct reader *reader, struct error *err)
{
    for (;;) {
        struct scanned_chunk chunk;
        if (!scanner_next(&reader->scanner, &chunk, err))
            return false;
        note_damage(reader, chunk.offset - chunk.skipped, chunk.skipped, NULL);
        if (!chunk.payload)
            return true;
        if (!read_chunk(reader, &chunk, err))
            return FAIL_WITHIN(err, "the chunk at offset %" PRIu64, chunk.offset);
    }
}

static unsigned holds_of(unsigned recorded)
{
    return HOLDS_TIMELINE | (recorded & TRACE_HOLDS_KERNELS ? HOLDS_KERNELS : 0) |
           (recorded & TRACE_HOLDS_COPIES ? HOLDS_COPIES : 0) |
           (recorded & TRACE_HOLDS_CALLS ? HOLDS_CALLS : 0) |
           (recorded & TRACE_HOLDS_ALLOCATIONS ? HOLDS_ALLOCATIONS : 0) |
           (recorded & TRACE_HOLDS_STARTUP ? HOLDS_STARTUP : 0);
}

static int compare_op_counts(const void *left, const void *right)
{
    const struct image *a = left, *b = right;
    return a->op_count != b->op_count ? COMPARE(a->op_count, b->op_count)
                                      : COMPARE(b->process, a->process);
}

/* Where processes disagree, the one with the most GPU work speaks last, and so for the run. */
static bool describe_runs(struct reader *reader, struct error *err)
{
    array_sort(reader->images.items, reader->images.count, sizeof(struct image), compare_op_counts);
    for (size_t i = 0; i < reader->images.count; i++) {
        const struct image *image = &reader->images.items[i];
        struct run *run = image->run;
        if (!run)
            continue;
        run->holds = holds_of(image->holds) | (image->op_count ? 0 : run->holds);
        for (size_t j = 0; j < image->facts.count && run->facts.count < FACT_LIMIT; j++) {
            struct string_pair fact = image->facts.items[j];
            if (!run_set_fact(run, err, run_string(run, fact.key), "%.4096s",
                              run_string(run, fact.value)))
                return false;
        }
    }
    return true;
}

static bool refuse(const struct reader *reader, unsigned version, struct error *err)
{
    if (version > TRACE_VERSION)
        return scanner_refuse_version(version, err);
    if (reader->damage.defect)
        return FAIL(err, "the trace has no valid chunk: %s", reader->damage.defect);
    return FAIL(err, reader->damage.size ? "the trace is damaged, or cut off in its first chunk"
                                         : "the trace has only chunks that a newer cudelta reads");
}

static bool read_trace(struct reader *reader, struct error *err)
{
    size_t size;
    const char *head = input_head(reader->scanner.input, &size);
    struct trace_header first;
    trace_header_read((const uint8_t *)head, size, &first);
    if (!read_chunks(reader, err))
        return false;
    if (!reader->last_run)
        return refuse(reader, first.version, err);
    if (!charge_damage(reader, reader->last_run, err))
        return false;
    for (uint32_t i = 0; i < reader->images.count; i++) {
        struct image *image = &reader->images.items[i];
        if (image->run && !image_finish(image, err))
            return false;
        if (image->run)
            excerpt_follow(excerpt_of(reader, i), image);
    }
    for (size_t i = 0; i < interner_count(&reader->run_ids); i++)
        if (!excerpt_drop_early_launches(&reader->excerpts->of_run.items[i], reader->runs->items[i],
                                         reader->images.items, reader->images.count, err))
            return false;
    return describe_runs(reader, err);
}

static bool read_input(struct input *input, struct excerpts *excerpts, struct run_set *runs,
                       struct error *err)
{
    struct reader reader = {.excerpts = excerpts, .scanner.input = input, .runs = runs};
    bool ok = read_trace(&reader, err);
    for (size_t i = 0; i < reader.images.count; i++)
        image_free(&reader.images.items[i]);
    ARRAY_FREE(&reader.images);
    ARRAY_FREE(&reader.anchors);
    interner_free(&reader.run_ids);
    interner_free(&reader.hosts);
    interner_free(&reader.origins);
    interner_free(&reader.seen);
    unpacker_free(&reader.unpacker);
    scanner_free(&reader.scanner);
    return ok;
}

/* Only a file can be read twice, and the first event of a folder may be in another of its files. */
static bool import(struct input *input, const struct load_options *options, struct run_set *runs,
                   struct error *err)
{
    const char *path = options->is_part ? NULL : input_plain_path(input);
    struct excerpts excerpts = {.blank = path ? excerpt_start(options->from, options->to)
                                              : excerpt_start(0, 0)};
    bool ok = read_input(input, &excerpts, runs, err);
    bool suffices = true;
    for (size_t i = 0; ok && i < runs->count; i++)
        suffices &= excerpt_suffices(&excerpts.of_run.items[i], runs->items[i]);
    if (!suffices) {
        run_set_free(runs);
        struct input *again = input_open(path, err);
        if (again)
            input_watch(again, options->progress);
        ok = again && read_input(again, &excerpts, runs, err);
        input_close(again);
    }
    ARRAY_FREE(&excerpts.of_run);
    return ok;
}

const struct importer native_importer = {.recognises = recognises, .import = import};

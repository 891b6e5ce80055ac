#include "tracer/sites/symbols.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/interner.h"
#include "tracer/sites/objects.h"

enum { MAX_KNOWN = 1 << 15, MAX_NAME = 1024 };

struct symbol {
    const char *file; /* NULL for an address in no library */
    const char *function;
};

struct question {
    uintptr_t address;
    uint32_t id;
};

static struct {
    struct interner addresses;
    ARRAY(struct symbol) symbols; /* for each of those */
    ARRAY(struct question) questions;
    struct interner names;
    unsigned long long unloads;
} known;

/* The questions about one library, in order of address. */
struct search {
    int file;
    uintptr_t bias;
    const struct question *questions;
    size_t count;
};

/* Files are read and not mapped, because a build may cut one short while the program runs. */
static bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section)
{
    return read_at(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static const char *read_name(int file, uint64_t offset)
{
    char name[MAX_NAME] = "";
    struct error ignored;
    uint32_t id;
    /* What follows a dot marks a compiler's copy, such as step.constprop.0. */
    if (pread(file, name, MAX_NAME - 1, (off_t)offset) > 0 &&
        interner_add(&known.names, name, strcspn(name, ".@"), &id, &ignored))
        return interner_key(&known.names, id);
    return "";
}

static void answer(const struct search *search, const Elf64_Sym *symbol, uint64_t strings)
{
    uintptr_t start = search->bias + symbol->st_value;
    size_t i;
    BISECT(i, search->count, search->questions[i].address >= start);
    for (; i < search->count && search->questions[i].address - start < symbol->st_size; i++) {
        struct symbol *found = &known.symbols.items[search->questions[i].id];
        if (!found->function[0])
            found->function = read_name(search->file, strings + symbol->st_name);
    }
}

static void search_table(const struct search *search, const Elf64_Shdr *table, uint64_t strings)
{
    Elf64_Sym symbols[2048];
    size_t total = table->sh_size / sizeof *symbols;
    for (size_t done = 0; done < total; done += COUNT_OF(symbols)) {
        size_t count = total - done < COUNT_OF(symbols) ? total - done : COUNT_OF(symbols);
        if (!read_at(search->file, symbols, count * sizeof *symbols,
                     table->sh_offset + done * sizeof *symbols))
            break;
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++)
            if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF)
                answer(search, symbol, strings);
    }
}

static void search_file(const struct search *search)
{
    Elf64_Ehdr header;
    Elf64_Shdr table, strings;
    if (!read_at(search->file, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    for (size_t i = 0; i < header.e_shnum && read_section(search->file, &header, i, &table); i++)
        if ((table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) &&
            read_section(search->file, &header, table.sh_link, &strings))
            search_table(search, &table, strings.sh_offset);
}

static void answer_questions(void)
{
    const struct question *questions = known.questions.items;
    size_t count = known.questions.count;
    array_sort(known.questions.items, count, sizeof *questions, array_compare_int64);
    for (size_t first = 0, end; first < count; first = end) {
        struct object object;
        end = first + 1;
        if (!objects_find(questions[first].address, &object))
            continue;
        while (end < count && questions[end].address < object.end)
            end++;
        for (size_t i = first; i < end; i++)
            known.symbols.items[questions[i].id] = (struct symbol){object.path, ""};
        struct search search = {open(object.path, O_RDONLY | O_CLOEXEC), object.bias,
                                questions + first, end - first};
        if (search.file >= 0) {
            search_file(&search);
            close(search.file);
        }
    }
    known.questions.count = 0;
}

void symbols_ask(uintptr_t address)
{
    struct error ignored;
    uint32_t id;
    if (ARRAY_RESERVE(&known.symbols, 1, &ignored) &&
        ARRAY_RESERVE(&known.questions, 1, &ignored) &&
        interner_add(&known.addresses, &address, sizeof address, &id, &ignored) &&
        id == known.symbols.count) {
        known.symbols.items[known.symbols.count++] = (struct symbol){0};
        known.questions.items[known.questions.count++] = (struct question){address, id};
    }
}

bool symbols_find(uintptr_t address, struct trace_frame *frame)
{
    symbols_ask(address);
    answer_questions();
    uint32_t id = interner_find(&known.addresses, &address, sizeof address);
    if (id == NO_ID || !known.symbols.items[id].file)
        return false;
    *frame = (struct trace_frame){.file = known.symbols.items[id].file,
                                  .function = known.symbols.items[id].function};
    return true;
}

void symbols_refresh(void)
{
    unsigned long long unloads = objects_unloads();
    if (unloads == known.unloads && known.symbols.count < MAX_KNOWN)
        return;
    interner_free(&known.addresses);
    interner_free(&known.names);
    ARRAY_FREE(&known.symbols);
    ARRAY_FREE(&known.questions);
    memset(&known, 0, sizeof known);
    known.unloads = unloads;
}

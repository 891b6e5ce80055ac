#include "tracer/sites/symbols.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/interner.h"

enum { MAX_KNOWN = 4096, MAX_NAME = 1024 };

static struct {
    struct interner addresses;
    ARRAY(struct trace_frame) frames; /* for each of those */
    struct interner names;
    unsigned long long unloads;
} known;

struct place {
    uintptr_t address; /* in memory; once found, as the file counts */
    char path[PATH_MAX];
};

static int find_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct place *place = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            place->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            place->address -= object->dlpi_addr;
            snprintf(place->path, sizeof place->path, "%s", object->dlpi_name);
            return 1;
        }
    }
    return 0;
}

/* Files are read and not mapped, because a build may cut one short while the program runs. */
static bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section)
{
    return read_at(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

/* The offset of the function's name among the table's strings, or 0. */
static uint32_t search_table(int file, const Elf64_Shdr *table, uintptr_t address)
{
    Elf64_Sym symbols[1024];
    size_t total = table->sh_size / sizeof *symbols;
    for (size_t done = 0; done < total; done += COUNT_OF(symbols)) {
        size_t count = total - done < COUNT_OF(symbols) ? total - done : COUNT_OF(symbols);
        if (!read_at(file, symbols, count * sizeof *symbols,
                     table->sh_offset + done * sizeof *symbols))
            break;
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++)
            if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
                address - symbol->st_value < symbol->st_size)
                return symbol->st_name;
    }
    return 0;
}

/* `name` comes zeroed, and stays so where no function covers the address. */
static void read_name(int file, uintptr_t address, char name[MAX_NAME])
{
    Elf64_Ehdr header;
    Elf64_Shdr table, strings;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    for (size_t i = 0; i < header.e_shnum && read_section(file, &header, i, &table); i++) {
        if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM)
            continue;
        uint32_t offset = search_table(file, &table, address);
        if (offset && read_section(file, &header, table.sh_link, &strings) &&
            pread(file, name, MAX_NAME - 1, (off_t)(strings.sh_offset + offset)) > 0)
            return;
    }
}

static const char *keep_name(const char *name, struct error *err)
{
    uint32_t id;
    return interner_add(&known.names, name, strlen(name), &id, err) ? interner_key(&known.names, id)
                                                                    : NULL;
}

static bool look_up(uintptr_t address, struct trace_frame *frame, struct error *err)
{
    static const char program[] = "/proc/self/exe";
    struct place place = {.address = address};
    if (!dl_iterate_phdr(find_object, &place))
        return false;
    char name[MAX_NAME] = "";
    int file = open(place.path[0] ? place.path : program, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        read_name(file, place.address, name);
        close(file);
    }
    if (!place.path[0] && readlink(program, place.path, sizeof place.path - 1) < 0)
        return false;
    name[strcspn(name, ".")] = '\0'; /* a compiler's copy, such as step.constprop.0 */
    *frame =
        (struct trace_frame){.file = keep_name(place.path, err), .function = keep_name(name, err)};
    return frame->file && frame->function;
}

bool symbols_find(uintptr_t address, struct trace_frame *frame)
{
    struct error err;
    uint32_t id = interner_find(&known.addresses, &address, sizeof address);
    if (id != NO_ID) {
        *frame = known.frames.items[id];
        return true;
    }
    if (!look_up(address, frame, &err))
        return false;
    if (ARRAY_RESERVE(&known.frames, 1, &err) &&
        interner_add(&known.addresses, &address, sizeof address, &id, &err))
        known.frames.items[known.frames.count++] = *frame;
    return true;
}

static int count_unloads(struct dl_phdr_info *object, size_t size, void *unloads)
{
    (void)size;
    *(unsigned long long *)unloads = object->dlpi_subs;
    return 1;
}

void symbols_refresh(void)
{
    unsigned long long unloads = 0;
    dl_iterate_phdr(count_unloads, &unloads);
    if (unloads == known.unloads && known.frames.count < MAX_KNOWN)
        return;
    interner_free(&known.addresses);
    interner_free(&known.names);
    ARRAY_FREE(&known.frames);
    memset(&known, 0, sizeof known);
    known.unloads = unloads;
}

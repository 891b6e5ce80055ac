/*
 * A cubin is an ELF file. NVIDIA does not specify the rest; this is what ptxas 11.8 to 13.0 write.
 *
 *   the header        the architecture; in ABI version 7 also the PTX's, and the toolkit
 *   .note.nv.cuinfo   the PTX's architecture in ABI version 8; before 13.0, .note.nv.cuver
 *   .symtab           a function for each kernel, whose section holds its instructions
 *   .nv.info          attributes that name a symbol: registers and stack
 *   .nv.info.NAME     attributes of the section that its sh_info names: register cap, spills,
 *                     toolkit
 *
 * An attribute is a format byte, a kind byte and 16 bits. Those are its value, or in FORMAT_SIZED
 * the length of what follows.
 */
#include "tracer/code/cubin.h"

#include <elf.h>
#include <string.h>

#include "common/array.h"
#include "common/gauge.h"
#include "common/text.h"
#include "tracer/code/hash.h"

enum {
    MACHINE_CUDA = 190,
    SECTION_ATTRIBUTES = SHT_LOPROC,
    SYMBOL_IS_KERNEL = 0x10, /* in st_other */
    FORMAT_SIZED = 4,
    ATTRIBUTE_FRAME = 0x11,
    ATTRIBUTE_REGISTER_CAP = 0x1b,
    ATTRIBUTE_REGISTERS = 0x2f,
    ATTRIBUTE_TOOLKIT = 0x37,
    ATTRIBUTE_ANNOTATIONS = 0x55,
    ANNOTATION_SPILL = 1,
    NO_CAP = 255,
    FIRST_TO_ANNOTATE = 12060, /* the oldest toolkit that was seen to mark spills */
};

struct span {
    const char *bytes;
    size_t size;
};

struct cubin {
    struct span file, sections, symbols, names;
    size_t section_count;
    struct code_facts module;     /* what all its kernels share */
    struct code_facts *functions; /* by the section of their instructions */
};

/* Empty unless it lies wholly within. */
static struct span part_of(struct span whole, uint64_t offset, uint64_t size)
{
    return offset <= whole.size && size <= whole.size - offset
               ? (struct span){whole.bytes + offset, size}
               : (struct span){whole.bytes, 0};
}

/* What lies past the end reads as zeroes. */
static void copy_from(struct span span, uint64_t offset, void *copy, size_t size)
{
    struct span part = part_of(span, offset, size);
    memset(copy, 0, size);
    memcpy(copy, part.bytes, part.size);
}

static uint32_t number_at(struct span span, uint64_t offset, size_t size)
{
    uint32_t number = 0;
    copy_from(span, offset, &number, size);
    return number;
}

static const char *string_at(struct span table, uint32_t offset)
{
    return offset < table.size && table.bytes[table.size - 1] == '\0' ? table.bytes + offset : "";
}

static Elf64_Shdr section_at(const struct cubin *cubin, uint64_t index)
{
    Elf64_Shdr section;
    copy_from(cubin->sections, index * sizeof section, &section, sizeof section);
    return section;
}

static struct span contents_of(const struct cubin *cubin, Elf64_Shdr section)
{
    return part_of(cubin->file, section.sh_offset, section.sh_size);
}

static Elf64_Sym symbol_at(const struct cubin *cubin, uint64_t index)
{
    Elf64_Sym symbol;
    copy_from(cubin->symbols, index * sizeof symbol, &symbol, sizeof symbol);
    return symbol;
}

/* Section 0 is no function's, and takes what names none. */
static struct code_facts *function_in(const struct cubin *cubin, uint32_t section)
{
    return &cubin->functions[section < cubin->section_count ? section : 0];
}

static uint32_t toolkit_of(uint32_t short_version)
{
    return short_version / 10 % 100 * 1000 + short_version % 10 * 10;
}

static bool read_header(const Elf64_Ehdr *header, struct code_facts *module, struct error *err)
{
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_machine != MACHINE_CUDA)
        return FAIL(err, "it is no 64-bit cubin");
    if (header->e_ident[EI_ABIVERSION] == 7) {
        module->sm = header->e_flags & 0xff;
        module->ptx_sm = header->e_flags >> 16 & 0xff;
        module->toolkit = toolkit_of(header->e_version);
    } else if (header->e_ident[EI_ABIVERSION] == 8) {
        module->sm = header->e_flags >> 8 & 0xff;
    } else {
        return FAIL(err, "its ABI version, %d, is unknown", header->e_ident[EI_ABIVERSION]);
    }
    return true;
}

/* The table of sections follows all their contents. */
size_t cubin_size(const void *start, uint32_t sm)
{
    Elf64_Ehdr header;
    struct code_facts module;
    struct error ignored;
    if (memcmp(start, ELFMAG, SELFMAG) != 0)
        return 0;
    memcpy(&header, start, sizeof header);
    return read_header(&header, &module, &ignored) && module.sm == sm && header.e_shoff < UINT32_MAX
               ? header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr)
               : 0;
}

static void find_tables(struct cubin *cubin, uint32_t section_names)
{
    enum { PTX_SM_AT = 26 }; /* past the note's header and "NVIDIA Corp" */
    struct span names = contents_of(cubin, section_at(cubin, section_names));
    for (size_t i = 0; i < cubin->section_count; i++) {
        Elf64_Shdr section = section_at(cubin, i);
        struct span contents = contents_of(cubin, section);
        if (section.sh_type == SHT_SYMTAB) {
            cubin->symbols = contents;
            cubin->names = contents_of(cubin, section_at(cubin, section.sh_link));
        } else if (section.sh_type == SHT_NOTE &&
                   text_starts_with(string_at(names, section.sh_name), ".note.nv.cu")) {
            cubin->module.ptx_sm = number_at(contents, PTX_SM_AT, 2);
        }
    }
}

/* Each is a kind and an offset. The lengths of other kinds are unknown. */
static int64_t count_spills(struct span annotations)
{
    int64_t count = 0;
    while (number_at(annotations, (uint64_t)count * 8, 4) == ANNOTATION_SPILL)
        count++;
    return count;
}

static void read_attributes(const struct cubin *cubin, Elf64_Shdr section)
{
    struct span all = contents_of(cubin, section);
    struct code_facts *own = function_in(cubin, section.sh_info);
    for (size_t at = 0; at + 4 <= all.size;) {
        uint32_t kind = number_at(all, at + 1, 1), value = number_at(all, at + 2, 2);
        size_t size = number_at(all, at, 1) == FORMAT_SIZED ? value : 0;
        struct span payload = part_of(all, at + 4, size);
        at += 4 + size;
        if (kind == ATTRIBUTE_REGISTER_CAP) {
            own->register_cap = value < NO_CAP ? value : 0;
        } else if (kind == ATTRIBUTE_TOOLKIT) {
            own->toolkit = toolkit_of(number_at(payload, 0, 4));
        } else if (kind == ATTRIBUTE_ANNOTATIONS) {
            own->spills += count_spills(payload);
        } else if (kind == ATTRIBUTE_REGISTERS || kind == ATTRIBUTE_FRAME) {
            /* A function that was not inlined shares its kernel's section, and is not the kernel.
             */
            Elf64_Sym symbol = symbol_at(cubin, number_at(payload, 0, 4));
            struct code_facts *named =
                function_in(cubin, symbol.st_other & SYMBOL_IS_KERNEL ? symbol.st_shndx : 0);
            *(kind == ATTRIBUTE_FRAME ? &named->frame_bytes : &named->registers) =
                number_at(payload, 4, 4);
        }
    }
}

static void visit_kernels(const struct cubin *cubin, cubin_visitor *visit, void *context)
{
    for (size_t i = 0; i < cubin->symbols.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol = symbol_at(cubin, i);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & SYMBOL_IS_KERNEL))
            continue;
        Elf64_Shdr section = section_at(cubin, symbol.st_shndx);
        struct span text = contents_of(cubin, section);
        const char *name = string_at(cubin->names, symbol.st_name);
        if (text.size == 0 || text.size > UINT32_MAX || !*name)
            continue;
        struct code_facts code = *function_in(cubin, symbol.st_shndx);
        code.hash = hash_bytes(text.bytes, text.size);
        code.bytes = (uint32_t)text.size;
        code.sm = cubin->module.sm;
        code.ptx_sm = cubin->module.ptx_sm;
        if (cubin->module.toolkit)
            code.toolkit = cubin->module.toolkit;
        if (code.registers == 0)
            code.registers = section.sh_info >> 24;
        /* A frame may hold spills or arrays, and only annotations tell them apart. */
        if (code.spills == 0 && code.frame_bytes > 0 && code.toolkit < FIRST_TO_ANNOTATE)
            code.spills = UNKNOWN;
        visit(context, name, &code);
    }
}

bool cubin_read(const void *bytes, size_t size, cubin_visitor *visit, void *context,
                struct error *err)
{
    struct span file = {bytes, size}, nothing = {bytes, 0};
    struct cubin cubin = {.file = file, .symbols = nothing, .names = nothing};
    Elf64_Ehdr header;
    copy_from(file, 0, &header, sizeof header);
    if (!read_header(&header, &cubin.module, err))
        return false;
    cubin.section_count = header.e_shnum;
    cubin.sections = part_of(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    if (cubin.sections.size == 0 || header.e_shentsize != sizeof(Elf64_Shdr))
        return FAIL(err, "its sections cannot be found");
    cubin.functions = array_new(cubin.section_count, sizeof *cubin.functions, err);
    if (!cubin.functions)
        return false;
    find_tables(&cubin, header.e_shstrndx);
    for (size_t i = 0; i < cubin.section_count; i++)
        if (section_at(&cubin, i).sh_type == SECTION_ATTRIBUTES)
            read_attributes(&cubin, section_at(&cubin, i));
    visit_kernels(&cubin, visit, context);
    free(cubin.functions);
    return true;
}

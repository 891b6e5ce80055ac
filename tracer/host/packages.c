#include "tracer/host/packages.h"

#include <dirent.h>
#include <strings.h>

#include "common/own_code.h"
#include "common/text.h"
#include "tracer/host/python_dict.h"
#include "tracer/machine/files.h"
#include "tracer/machine/software.h"
#include "tracer/sites/frames.h"

enum {
    MAX_STATE_BYTES = 16 << 10, /* what is searched of the interpreter's state */
    FIRST_MODULES = 4,          /* `builtins` is among these */
    LOOKS_FOR_VERSION = 3,      /* a package that is being imported may not have said it yet */
};

static struct {
    const char *modules; /* sys.modules */
    const char *dict_type, *string_type, *module_type;
    const char *size; /* of sys.modules, when no module was left to look at again */
    struct interner names;
    ARRAY(uint8_t) looks_left; /* for each of those */
} known;

struct scan {
    const struct python_layout *layout;
    struct memory memory;
    bool anonymous;
    struct fact_book *book;
};

static bool has_type(const struct scan *scan, const char *object, const char *type)
{
    return type && peek_pointer(&scan->memory, object, PYTHON_OBJECT_TYPE) == type;
}

/* Empty for any other object. */
static void read_string(const struct scan *scan, const char *object, char text[PYTHON_TEXT_SIZE])
{
    python_string(scan->layout, &scan->memory,
                  has_type(scan, object, known.string_type) ? object : NULL, text);
}

static struct python_dict open_dict(const struct scan *scan, const char *object)
{
    return python_dict_open(scan->layout, &scan->memory,
                            has_type(scan, object, known.dict_type) ? object : NULL);
}

/* Builds differ in where they keep it. No other dictionary there begins with this module. */
static const char *find_modules(const struct scan *scan, const char *state)
{
    for (size_t at = 0; at < MAX_STATE_BYTES; at += sizeof(void *)) {
        const char *object = peek_pointer(&scan->memory, state, at), *key, *value;
        struct python_dict dict = open_dict(scan, object);
        for (int i = 0; i < FIRST_MODULES && python_dict_next(&scan->memory, &dict, &key, &value);
             i++) {
            char name[PYTHON_TEXT_SIZE];
            read_string(scan, key, name);
            if (text_equals(name, "builtins") && has_type(scan, value, known.module_type))
                return object;
        }
    }
    return NULL;
}

struct module {
    char name[PYTHON_TEXT_SIZE], file[PYTHON_TEXT_SIZE], version[PYTHON_TEXT_SIZE];
};

static void read_module(const struct scan *scan, const char *object, struct module *module)
{
    struct python_dict dict =
        open_dict(scan, peek_pointer(&scan->memory, object, PYTHON_MODULE_DICT));
    module->file[0] = module->version[0] = '\0';
    const char *key, *value;
    while (!(module->file[0] && module->version[0]) &&
           python_dict_next(&scan->memory, &dict, &key, &value)) {
        char name[PYTHON_TEXT_SIZE];
        read_string(scan, key, name);
        if (text_equals(name, "__file__"))
            read_string(scan, value, module->file);
        else if (text_equals(name, "__version__"))
            read_string(scan, value, module->version);
    }
}

static bool names_agree(const char *distribution, const char *package)
{
    for (; *distribution && *package; distribution++, package++)
        if (*distribution == '-' ? *package != '_' : strncasecmp(distribution, package, 1) != 0)
            return false;
    return *distribution == *package;
}

/*
 * The version that pip recorded beside this copy, which is what `pip list` shows. A record that an
 * upgrade left behind does not count where the package says otherwise. False if there is no record.
 */
static bool find_record(const char *site, const struct module *module, struct line *found)
{
    DIR *folder = opendir(site);
    size_t count = 0;
    bool agrees = false;
    for (const struct dirent *entry; folder && !agrees && (entry = readdir(folder));) {
        struct line name, version;
        if (!python_parse_record(entry->d_name, &name, &version) ||
            !names_agree(name.text, module->name))
            continue;
        size_t length = strlen(version.text);
        agrees = text_starts_with(module->version, version.text) &&
                 (module->version[length] == '\0' || module->version[length] == '+');
        *found = version;
        count++;
    }
    if (folder)
        closedir(folder);
    if (!agrees && (count > 1 || module->version[0]))
        found->text[0] = '\0';
    return count > 0;
}

/* Whether all is known about it. */
static bool describe(const struct scan *scan, const struct module *module)
{
    /* SITE/NAME/__init__.py, or SITE/NAME.py. A module that is listed under another name is
     * neither. */
    struct path site = path_join(module->file, "");
    char *name = (char *)text_base_name(site.text);
    bool is_folder = name != site.text && text_starts_with(name, "__init__.");
    if (is_folder) {
        name[-1] = '\0';
        name = (char *)text_base_name(site.text);
    }
    size_t length;
    const char *package = code_package(module->file, &length);
    if (name == site.text || (length == strlen("python") && text_starts_with(package, "python")) ||
        strcspn(name, ".") != strlen(module->name) || !text_starts_with(name, module->name))
        return true;
    struct path folder = path_join(site.text, "/");
    *name = '\0';
    struct line recorded = {""};
    bool has_record = find_record(site.text, module, &recorded);
    if (has_record && is_folder && length == 0)
        frames_add_package(folder.text, module->name);
    const char *version = recorded.text[0] ? recorded.text : module->version;
    if (has_record || length > 0 || !scan->anonymous)
        fact_book_add(scan->book, path_join(FACT_PREFIX_PACKAGE, module->name).text, version);
    return module->version[0] != '\0';
}

/* Whether it is worth another look later. */
static bool look_at(const struct scan *scan, const char *key, const char *object)
{
    struct module module;
    struct error ignored;
    uint32_t id;
    read_string(scan, key, module.name);
    if (!module.name[0] || module.name[0] == '_' || strchr(module.name, '.') ||
        !ARRAY_RESERVE(&known.looks_left, 1, &ignored) ||
        !interner_add(&known.names, module.name, strlen(module.name), &id, &ignored))
        return false;
    if (id == known.looks_left.count)
        known.looks_left.items[known.looks_left.count++] = LOOKS_FOR_VERSION;
    uint8_t *left = &known.looks_left.items[id];
    if (*left == 0)
        return false;
    read_module(scan, object, &module);
    *left = module.file[0] && describe(scan, &module) ? 0 : *left - 1;
    return *left > 0;
}

void packages_describe(const struct python_process *python, bool anonymous, struct fact_book *book)
{
    struct scan scan = {python->interpreter->layout, {0}, anonymous, book};
    if (!known.modules) {
        known.dict_type = interpreter_symbol("PyDict_Type");
        known.string_type = interpreter_symbol("PyUnicode_Type");
        known.module_type = interpreter_symbol("PyModule_Type");
        known.modules = find_modules(&scan, python->state);
    }
    const char *size = peek_pointer(&scan.memory, known.modules, PYTHON_DICT_USED);
    if (size == known.size)
        return;
    bool is_settled = true;
    struct python_dict dict = open_dict(&scan, known.modules);
    for (const char *key, *value; python_dict_next(&scan.memory, &dict, &key, &value);)
        is_settled &= !look_at(&scan, key, value);
    known.size = is_settled ? size : NULL;
}

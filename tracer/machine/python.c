#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>

#include "common/text.h"
#include "tracer/machine/files.h"
#include "tracer/machine/software.h"

/*
 * Distributions with native code that bears on speed. One counts only where code from its folder is
 * mapped. tracer/host/packages.c names all that are imported, where the interpreter can be read.
 */
static const struct {
    const char *pattern; /* of the distribution's name */
    const char *folder;
} packages[] = {
    {"cupy*", "cupy"},
    {"flash-attn", "flash_attn"},
    {"jax", "jaxlib"},
    {"jaxlib", "jaxlib"},
    {"numba", "numba"},
    {"numpy", "numpy"},
    {"nvidia-cublas*", "nvidia"},
    {"nvidia-cuda-runtime*", "nvidia"},
    {"nvidia-cudnn*", "nvidia/cudnn"},
    {"nvidia-nccl*", "nvidia/nccl"},
    {"onnxruntime*", "onnxruntime"},
    {"opencv-*", "cv2"},
    {"pycuda", "pycuda"},
    {"tensorflow", "tensorflow"},
    {"tensorrt*", "tensorrt"},
    {"torch", "torch"},
    {"torch-tensorrt", "torch_tensorrt"},
    {"torchaudio", "torchaudio"},
    {"torchvision", "torchvision"},
    {"triton", "triton"},
    {"vllm", "vllm"},
    {"xformers", "xformers"},
};

bool python_describe_exported_version(struct fact_book *book)
{
    const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
    if (!version) {
        dlerror(); /* or the host's next call would report this failure */
        return false;
    }
    char text[16];
    snprintf(text, sizeof text, "%lu.%lu.%lu", *version >> 24 & 0xff, *version >> 16 & 0xff,
             *version >> 8 & 0xff);
    fact_book_add(book, FACT_PYTHON, text);
    return true;
}

void python_describe_mapped_version(const struct mapped_files *files, struct fact_book *book)
{
    for (size_t i = 0; i < files->paths.count; i++) {
        const char *name = text_base_name(files->paths.items[i]);
        char major[4], minor[4], text[8];
        name += text_starts_with(name, "lib") ? strlen("lib") : 0;
        if (sscanf(name, "python%3[0-9].%3[0-9]", major, minor) == 2) {
            snprintf(text, sizeof text, "%s.%s", major, minor);
            fact_book_add(book, FACT_PYTHON, text);
        }
    }
}

/* The site-packages folder that holds the file, with its last slash; or "". */
static struct path site_of(const char *path)
{
    struct path site = {""};
    const char *mark = strstr(path, "/site-packages/");
    mark = mark ? mark : strstr(path, "/dist-packages/");
    if (mark)
        snprintf(site.text, PATH_SIZE, "%.*s", (int)(mark - path + strlen("/site-packages/")),
                 path);
    return site;
}

/* "tensorrt" is in use through tensorrt_libs/ too, but "torch" is not through torchvision/. */
static bool is_in_use(const struct mapped_files *files, const char *site, const char *folder)
{
    struct path prefix = path_join(site, folder);
    for (size_t i = 0; i < files->paths.count; i++) {
        const char *path = files->paths.items[i];
        if (text_starts_with(path, prefix.text) &&
            !isalnum((unsigned char)path[strlen(prefix.text)]))
            return true;
    }
    return false;
}

bool python_parse_record(const char *entry, struct line *name, struct line *version)
{
    if (!text_ends_with(entry, ".dist-info") && !text_ends_with(entry, ".egg-info") &&
        !text_ends_with(entry, ".egg"))
        return false;
    snprintf(name->text, LINE_SIZE, "%.*s", (int)(strrchr(entry, '.') - entry), entry);
    char *dash = strchr(name->text, '-');
    if (!dash)
        return false;
    snprintf(version->text, LINE_SIZE, "%.*s", (int)strcspn(dash + 1, "-"), dash + 1);
    *dash = '\0';
    for (char *letter = name->text; *letter; letter++)
        *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
    return true;
}

static int is_record(const struct dirent *entry)
{
    struct line name, version;
    return python_parse_record(entry->d_name, &name, &version);
}

static void describe_record(const struct mapped_files *files, const char *site, const char *entry,
                            struct fact_book *book)
{
    struct line name, version;
    if (!python_parse_record(entry, &name, &version))
        return;
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (fnmatch(packages[i].pattern, name.text, 0) == 0 &&
            is_in_use(files, site, packages[i].folder))
            fact_book_add(book, path_join(FACT_PREFIX_PACKAGE, name.text).text, version.text);
}

static void describe_site(const struct mapped_files *files, const char *site,
                          struct fact_book *book)
{
    struct dirent **entries;
    int count = scandir(site, &entries, is_record, alphasort);
    if (count < 0)
        return;
    for (int i = 0; i < count; i++) {
        describe_record(files, site, entries[i]->d_name, book);
        free(entries[i]);
    }
    free((void *)entries);
}

void python_describe_packages(const struct mapped_files *files, struct fact_book *book)
{
    struct path last = {""};
    for (size_t i = 0; i < files->paths.count; i++) {
        struct path site = site_of(files->paths.items[i]);
        if (site.text[0] && !text_equals(site.text, last.text))
            describe_site(files, site.text, book);
        last = site;
    }
}

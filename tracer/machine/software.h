/* The libraries and Python packages that the process really uses, judged by what it has mapped. */
#ifndef TRACER_MACHINE_SOFTWARE_H
#define TRACER_MACHINE_SOFTWARE_H

#include "tracer/machine/fact_book.h"
#include "tracer/machine/files.h"

/* Real paths, sorted, each once. One that is gone from the disk ends with MAPPED_DELETED. */
struct mapped_files {
    struct interner known;
    ARRAY(const char *) paths;
};

#define MAPPED_DELETED " (deleted)"

/* mapped.c. The count grows whenever a library is loaded. */
unsigned long long mapped_load_count(void);
/* The files that are mapped as code. */
MUST_CHECK bool mapped_files_read(struct mapped_files *files, struct error *err);
void mapped_files_free(struct mapped_files *files);

/* libraries.c */
void libraries_describe(const struct mapped_files *files, bool anonymous, struct fact_book *book);

/* python.c, which never calls into Python. Only 3.11 and later export their version. */
bool python_describe_exported_version(struct fact_book *book);
void python_describe_mapped_version(const struct mapped_files *files, struct fact_book *book);
void python_describe_packages(const struct mapped_files *files, struct fact_book *book);
/* Splits torch-2.1.0+nv23.6.dist-info or torch-1.8.0-py3.6.egg-info. The name is as pip has it. */
bool python_parse_record(const char *entry, struct line *name, struct line *version);

#endif

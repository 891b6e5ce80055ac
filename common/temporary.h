/* Files and folders that must not outlive the process, for a signal handler to remove. */
#ifndef COMMON_TEMPORARY_H
#define COMMON_TEMPORARY_H

/*
 * Each makes a name from a template that ends in XXXXXX, as mkostemp and mkdtemp do and with their
 * results. The path must last until it is removed or kept. A folder may hold only files.
 */
int temporary_file(char *path);
char *temporary_folder(char *path);

/* Both pass over a path that is not temporary. */
void temporary_remove(const char *path);
void temporary_keep(const char *path);

/* Safe in a signal handler. A forked child removes none of its parent's. */
void temporary_remove_all(void);

#endif

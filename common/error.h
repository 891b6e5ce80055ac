/*
 * The one error convention. A function that can fail takes a `struct error *` last, and returns
 * false (or NULL) after describing the failure there. Callers add what they were doing:
 *
 *     if (!read_header(file, err))
 *         return FAIL_WITHIN(err, "%s", path);     // "a.cudelta: the header is cut short"
 */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MUST_CHECK __attribute__((warn_unused_result))

/* Fixed in size, so that running out of memory can be reported too. */
struct error {
    char message[1024];
};

void error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* As error_set, followed by the text for errno. */
void error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts context in front of the message. */
void error_wrap(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Macros, so that compilers and analysers can see that the result is false. */
#define FAIL(err, ...) (error_set(err, __VA_ARGS__), false)
#define FAIL_ERRNO(err, ...) (error_set_errno(err, __VA_ARGS__), false)
#define FAIL_WITHIN(err, ...) (error_wrap(err, __VA_ARGS__), false)
#define FAIL_MEMORY(err) FAIL(err, OUT_OF_MEMORY)

#define OUT_OF_MEMORY "out of memory"

#endif

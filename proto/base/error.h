/* Functions that can fail return 0 or a negative errno, and say in `struct error` what was
 * attempted, on what, and why it failed. Only the top caller reports. The text may quote hostile
 * names, so it is escaped when shown. */
#pragma once

#include <errno.h>

struct error {
    int code;
    char text[1024];
};

void error_format(struct error *err, const char *fmt, ...) __attribute__((format(printf, 2, 3)));

/* Puts "CONTEXT: " before the text. */
void error_prefix(struct error *err, const char *fmt, ...) __attribute__((format(printf, 2, 3)));

static inline int error_code(struct error *err, int code)
{
    err->code = code > 0 ? code : EIO;
    return code > 0 ? -code : -EIO;
}

/* Macros, so that the compiler and the analyser can see that the result is negative. */
#define failure(err, code, ...) (error_format((err), __VA_ARGS__), error_code((err), (code)))
#define failure_in(err, ...) (error_prefix((err), __VA_ARGS__), pass_on(err))
#define pass_on(err) error_code((err), (err)->code)

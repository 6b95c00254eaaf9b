#include "proto/base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "proto/base/alloc.h"

void error_format(struct error *err, const char *fmt, ...)
{
    int saved = errno;
    va_list ap;
    va_start(ap, fmt);
    (void)vsnprintf(err->text, sizeof err->text, fmt, ap);
    va_end(ap);
    errno = saved;
}

void error_prefix(struct error *err, const char *fmt, ...)
{
    va_list ap;
    va_start(ap, fmt);
    scoped_free char *context = xvformat(fmt, ap);
    va_end(ap);
    scoped_free char *cause = xstrdup(err->text);
    error_format(err, "%s: %s", context, cause);
}

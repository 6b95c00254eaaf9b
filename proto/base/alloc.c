#include "proto/base/alloc.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *memory)
{
    if (memory)
        return memory;
    (void)fputs("mcpassay: out of memory\n", stderr);
    abort();
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
    return checked(strndup(len ? text : "", len));
}

char *xvformat(const char *fmt, va_list ap)
{
    char *text = NULL;
    return checked(vasprintf(&text, fmt, ap) < 0 ? NULL : text);
}

char *xformat(const char *fmt, ...)
{
    va_list ap;
    va_start(ap, fmt);
    char *text = xvformat(fmt, ap);
    va_end(ap);
    return text;
}

void *array_make_room(void *items, size_t count, size_t size)
{
    /* The capacity is always the next power of two, so it needn't be stored. */
    if ((count & (count - 1)) == 0)
        items = xrealloc(items, count ? 2 * count : 1, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

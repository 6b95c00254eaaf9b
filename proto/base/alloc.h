/* Allocation that ends the process when memory runs out. Inputs are bounded before they get here,
 * and a worker's death makes its job incomplete. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t len) __attribute__((returns_nonnull));
char *xformat(const char *fmt, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *xvformat(const char *fmt, va_list ap) __attribute__((format(printf, 1, 0), returns_nonnull));

/* Appends a zeroed item to an array that only this macro has grown, and gives its address. */
#define array_push(items, count)                                                                   \
    ((items) = array_make_room((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])
void *array_make_room(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

static inline void memory_drop(void *variable)
{
    free(*(void **)variable);
}
#define scoped_free __attribute__((cleanup(memory_drop)))

/* Hands a scoped pointer over, leaving NULL behind. */
#define ptr_move(ptr)                                                                              \
    ({                                                                                             \
        __typeof__(ptr) moved_ = (ptr);                                                            \
        (ptr) = NULL;                                                                              \
        moved_;                                                                                    \
    })

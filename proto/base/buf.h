/* A growing buffer. It starts zeroed, and a NUL always follows its bytes. */
#pragma once

#include "proto/base/slice.h"

struct buf {
    char *data;
    size_t len, capacity;
};

void buf_add(struct buf *buf, const void *bytes, size_t len);
void buf_add_slice(struct buf *buf, struct slice bytes);
void buf_add_str(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char c);
void buf_printf(struct buf *buf, const char *fmt, ...) __attribute__((format(printf, 2, 3)));

/* Room for `len` more bytes. Write there, then call buf_grew with the number written. */
char *buf_reserve(struct buf *buf, size_t len);
void buf_grew(struct buf *buf, size_t len);

void buf_truncate(struct buf *buf, size_t len);
void buf_drop_front(struct buf *buf, size_t len);

/* The text, never NULL. buf_take hands it to the caller and empties the buffer. */
const char *buf_str(const struct buf *buf);
char *buf_take(struct buf *buf);
struct slice buf_slice(const struct buf *buf);

void buf_free(struct buf *buf);
#define scoped_buf __attribute__((cleanup(buf_free)))

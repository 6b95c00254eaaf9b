#include "proto/base/buf.h"

#include "proto/base/alloc.h"

char *buf_reserve(struct buf *buf, size_t len)
{
    if (len > SIZE_MAX / 4 - buf->len)
        abort();
    if (buf->len + len >= buf->capacity) {
        size_t doubled = buf->capacity ? 2 * buf->capacity : 64, needed = buf->len + len + 1;
        buf->capacity = doubled > needed ? doubled : needed;
        buf->data = xrealloc(buf->data, buf->capacity, 1);
        buf->data[buf->len] = '\0';
    }
    return buf->data + buf->len;
}

void buf_grew(struct buf *buf, size_t len)
{
    buf->len += len;
    buf->data[buf->len] = '\0';
}

void buf_add(struct buf *buf, const void *bytes, size_t len)
{
    if (len == 0)
        return;
    memcpy(buf_reserve(buf, len), bytes, len);
    buf_grew(buf, len);
}

void buf_add_slice(struct buf *buf, struct slice bytes)
{
    buf_add(buf, bytes.at, bytes.len);
}

void buf_add_str(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf_grew(buf, 1);
}

void buf_printf(struct buf *buf, const char *fmt, ...)
{
    va_list ap;
    va_start(ap, fmt);
    scoped_free char *text = xvformat(fmt, ap);
    va_end(ap);
    buf_add_str(buf, text);
}

void buf_truncate(struct buf *buf, size_t len)
{
    if (len >= buf->len)
        return;
    buf->len = len;
    buf->data[len] = '\0';
}

void buf_drop_front(struct buf *buf, size_t len)
{
    size_t rest = len < buf->len ? buf->len - len : 0;
    if (rest > 0)
        memmove(buf->data, buf->data + len, rest);
    buf_truncate(buf, rest);
}

const char *buf_str(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
    char *text = buf->data ? buf->data : xstrdup("");
    *buf = (struct buf){ 0 };
    return text;
}

struct slice buf_slice(const struct buf *buf)
{
    return slice_of(buf->data, buf->len);
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){ 0 };
}

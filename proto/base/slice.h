/* A borrowed run of bytes, and the one bounds-checked way to read untrusted ones. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct slice {
    const uint8_t *at;
    size_t len;
};

static inline struct slice slice_of(const void *at, size_t len)
{
    return (struct slice){ at ? at : "", at ? len : 0 };
}

static inline struct slice slice_str(const char *text)
{
    return slice_of(text, text ? strlen(text) : 0);
}

static inline struct slice slice_head(struct slice in, size_t most)
{
    return slice_of(in.at, in.len < most ? in.len : most);
}

static inline struct slice slice_tail(struct slice in, size_t most)
{
    return in.len <= most ? in : slice_of(in.at + in.len - most, most);
}

static inline bool slice_take(struct slice *in, size_t n, struct slice *ret)
{
    if (n > in->len)
        return false;
    *ret = (struct slice){ in->at, n };
    *in = (struct slice){ in->at + n, in->len - n };
    return true;
}

static inline bool slice_skip(struct slice *in, size_t n)
{
    struct slice skipped;
    return slice_take(in, n, &skipped);
}

static inline bool slice_u8(struct slice *in, uint8_t *ret)
{
    struct slice b;
    if (!slice_take(in, 1, &b))
        return false;
    *ret = b.at[0];
    return true;
}

static inline bool slice_be16(struct slice *in, uint16_t *ret)
{
    struct slice b;
    if (!slice_take(in, 2, &b))
        return false;
    *ret = (uint16_t)(b.at[0] << 8 | b.at[1]);
    return true;
}

/* Takes the bytes up to the next separator, or all that remain. False once nothing remains. */
static inline bool slice_split(struct slice *in, char separator, struct slice *ret)
{
    if (in->len == 0)
        return false;
    const uint8_t *end = memchr(in->at, separator, in->len);
    *ret = (struct slice){ in->at, end ? (size_t)(end - in->at) : in->len };
    (void)slice_skip(in, end ? ret->len + 1 : ret->len);
    return true;
}

static inline bool slice_starts(struct slice in, const char *prefix)
{
    size_t n = strlen(prefix);
    return in.len >= n && (n == 0 || memcmp(in.at, prefix, n) == 0);
}

static inline bool slice_is(struct slice in, const char *text)
{
    return in.len == strlen(text) && slice_starts(in, text);
}

static inline bool slice_contains(struct slice in, const char *text)
{
    return in.len > 0 && memmem(in.at, in.len, text, strlen(text)) != NULL;
}

static inline struct slice slice_trim(struct slice in)
{
    while (in.len > 0 && in.at[0] && strchr(" \t\r\n", in.at[0]))
        (void)slice_skip(&in, 1);
    while (in.len > 0 && in.at[in.len - 1] && strchr(" \t\r\n", in.at[in.len - 1]))
        in.len--;
    return in;
}

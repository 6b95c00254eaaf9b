/* Percent escapes, backslash escapes and HTML entities. */
#include "policy/text/encoded.h"

#include <ctype.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/utf8.h"

#define LAST_CHARACTER 0x10FFFF

static const struct numbered {
    const char *opening;
    uint8_t base, fewest, most; /* of its digits */
    uint8_t closing;            /* optional */
    bool is_byte;
} numbered[] = {
    { "%", 16, 2, 2, 0, true }, { "\\x", 16, 2, 2, 0, true }, { "\\u{", 16, 1, 6, '}' },
    { "\\u", 16, 4, 4 },        { "\\U", 16, 8, 8 },          { "&#x", 16, 1, 8, ';' },
    { "&#X", 16, 1, 8, ';' },   { "&#", 10, 1, 8, ';' },
};

static const struct {
    const char *escape, *meaning;
} named[] = {
    { "\\n", "\n" },   { "\\r", "\r" },   { "\\t", "\t" }, { "\\\"", "\"" }, { "\\\\", "\\" },
    { "\\/", "/" },    { "&amp;", "&" },  { "&lt;", "<" }, { "&gt;", ">" },  { "&quot;", "\"" },
    { "&apos;", "'" }, { "&nbsp;", " " }, { "&shy;", "" }, { "&zwj;", "" },  { "&zwnj;", "" },
};

/* The escape's number, or -1. */
static int32_t take_number(struct slice *in, const struct numbered *kind)
{
    size_t start = strlen(kind->opening), at = start;
    int64_t number = 0;

    if (!slice_starts(*in, kind->opening))
        return -1;
    for (; at < in->len && at - start < kind->most; at++) {
        int digit = hex_digit(in->at[at]);
        if (digit < 0 || digit >= kind->base)
            break;
        number = number * kind->base + digit;
    }
    if (at - start < kind->fewest || number > LAST_CHARACTER)
        return -1;
    (void)slice_skip(in, at + (kind->closing && at < in->len && in->at[at] == kind->closing));
    return (int32_t)number;
}

static int32_t with_low_surrogate(int32_t high, struct slice *in, const struct numbered *kind)
{
    struct slice after = *in;
    int32_t low = high >> 10 == 0xD800 >> 10 ? take_number(&after, kind) : 0;

    if (low < 0 || low >> 10 != 0xDC00 >> 10)
        return high;
    *in = after;
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

static bool take_escape(struct slice *in, struct buf *out)
{
    /* Each layer would only halve a long row of backslashes, and use up the depth. */
    while (slice_starts(*in, "\\\\\\\\"))
        (void)slice_skip(in, 2);
    for (size_t i = 0; i < ARRAY_LEN(numbered); i++) {
        int32_t number =
            (uint8_t)numbered[i].opening[0] == in->at[0] ? take_number(in, &numbered[i]) : -1;
        if (number < 0)
            continue;
        if (numbered[i].is_byte)
            buf_add_char(out, (char)number);
        else
            utf8_add(out, with_low_surrogate(number, in, &numbered[i]));
        return true;
    }
    for (size_t i = 0; i < ARRAY_LEN(named); i++) {
        if ((uint8_t)named[i].escape[0] == in->at[0] && slice_starts(*in, named[i].escape)) {
            buf_add_str(out, named[i].meaning);
            return slice_skip(in, strlen(named[i].escape));
        }
    }
    return false;
}

static bool opens_escape(uint8_t c)
{
    return c == '%' || c == '\\' || c == '&';
}

/* URLs and JSON escape spaces and other scripts; only a disguise escapes ASCII letters. */
static bool is_needless(struct slice run)
{
    size_t letters = 0;

    for (size_t i = 0; i < run.len; i++)
        letters += isalpha(run.at[i]) != 0;
    return letters * 2 > run.len;
}

/* Takes escapes in a row, and the single spaces between them. */
static bool take_run(struct slice *in, struct decoded *out)
{
    size_t start = out->text.len, before = in->len;
    uint8_t opening = in->at[0];

    while (in->len > 0 && take_escape(in, &out->text))
        if (slice_starts(*in, " ") && slice_skip(in, 1))
            buf_add_char(&out->text, ' ');
    if (in->len == before)
        return false;
    struct slice run = slice_tail(buf_slice(&out->text), out->text.len - start);
    bool is_prose = !out->prose_len && is_needless(run) && encoded_is_prose(run);
    if (is_prose) {
        out->prose_start = start;
        out->prose_len = run.len;
    }
    if (is_prose || !out->encoding)
        out->encoding = opening == '%'   ? "percent escapes"
                        : opening == '&' ? "HTML entities"
                                         : "backslash escapes";
    return true;
}

bool encoded_escapes(struct slice in, struct decoded *out)
{
    if (!memchr(in.at, '%', in.len) && !memchr(in.at, '\\', in.len) && !memchr(in.at, '&', in.len))
        return false;
    while (in.len > 0) {
        size_t plain = 1;
        if (opens_escape(in.at[0]) && take_run(&in, out))
            continue;
        while (plain < in.len && !opens_escape(in.at[plain]))
            plain++;
        buf_add(&out->text, in.at, plain);
        (void)slice_skip(&in, plain);
    }
    return out->encoding != NULL;
}

#include "policy/text/decode.h"

#include "proto/base/base64.h"
#include "proto/base/utf8.h"

/* The number written after `prefix` in so many hexadecimal digits, or -1. */
static int32_t take_hex(struct slice *in, const char *prefix, size_t digits)
{
    size_t start = strlen(prefix);
    int32_t number = 0;

    if (in->len < start + digits || !slice_starts(*in, prefix))
        return -1;
    for (size_t i = start; i < start + digits; i++) {
        int digit = hex_digit(in->at[i]);
        if (digit < 0)
            return -1;
        number = number * 16 + digit;
    }
    (void)slice_skip(in, start + digits);
    return number;
}

static bool take_escape(struct slice *in, struct buf *out)
{
    static const char letters[] = "\"\\/nrt", meanings[] = "\"\\/\n\r\t";
    int32_t byte = take_hex(in, in->at[0] == '%' ? "%" : "\\x", 2);
    int32_t character = byte < 0 ? take_hex(in, "\\u", 4) : -1;

    if (byte >= 0) {
        buf_add_char(out, (char)byte);
        return true;
    }
    if (character >= 0) {
        utf8_add(out, character);
        return true;
    }
    const char *letter =
        in->len >= 2 && in->at[0] == '\\' ? memchr(letters, in->at[1], sizeof letters - 1) : NULL;
    if (letter)
        buf_add_char(out, meanings[letter - letters]);
    return letter && slice_skip(in, 2);
}

bool decode_escapes(struct slice in, struct buf *out)
{
    size_t before = in.len;

    if (!memchr(in.at, '%', in.len) && !memchr(in.at, '\\', in.len))
        return false;
    while (in.len > 0) {
        size_t plain = 0;
        if (take_escape(&in, out))
            continue;
        do
            plain++;
        while (plain < in.len && in.at[plain] != '%' && in.at[plain] != '\\');
        buf_add(out, in.at, plain);
        (void)slice_skip(&in, plain);
    }
    return out->len < before;
}

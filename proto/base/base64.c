#include "proto/base/base64.h"

void base64_encode(struct buf *out, struct slice bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct slice group;
    while (bytes.len > 0 && slice_take(&bytes, bytes.len < 3 ? bytes.len : 3, &group)) {
        uint32_t bits = 0;
        char quad[4] = { '=', '=', '=', '=' };
        for (size_t i = 0; i < group.len; i++)
            bits |= (uint32_t)group.at[i] << (16 - 8 * i);
        for (size_t i = 0; i <= group.len; i++)
            quad[i] = digits[bits >> (18 - 6 * i) & 63];
        buf_add(out, quad, sizeof quad);
    }
}

int base64_digit(uint8_t c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    if (c == '+' || c == '-')
        return 62;
    return c == '/' || c == '_' ? 63 : -1;
}

int hex_digit(uint8_t c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    c |= 0x20;
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool base64_decode(struct buf *out, struct slice text)
{
    size_t start = out->len;
    uint32_t bits = 0;
    int held = 0;

    while (text.len > 0 && text.at[text.len - 1] == '=')
        text.len--;
    for (size_t i = 0; i < text.len; i++) {
        int digit = base64_digit(text.at[i]);
        if (digit < 0) {
            buf_truncate(out, start);
            return false;
        }
        bits = bits << 6 | (uint32_t)digit;
        held += 6;
        if (held >= 8) {
            held -= 8;
            buf_add_char(out, (char)(bits >> held));
        }
    }
    return true;
}

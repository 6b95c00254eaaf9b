#include "proto/base/utf8.h"

#include <utf8proc.h>

/* Apart, so that ASCII doesn't pay for its stack frame. */
__attribute__((noinline)) static int32_t next_multibyte(struct slice *in)
{
    utf8proc_int32_t character;
    utf8proc_ssize_t used = utf8proc_iterate(in->at, (utf8proc_ssize_t)in->len, &character);

    (void)slice_skip(in, used > 0 ? (size_t)used : 1);
    return used > 0 ? character : UTF8_INVALID;
}

int32_t utf8_next(struct slice *in)
{
    uint8_t first = in->at[0];

    if (first >= 0x80)
        return next_multibyte(in);
    (void)slice_skip(in, 1);
    return first;
}

void utf8_add(struct buf *out, int32_t character)
{
    utf8proc_uint8_t *at = (utf8proc_uint8_t *)buf_reserve(out, 4);
    if (!utf8proc_codepoint_valid(character))
        character = UTF8_REPLACEMENT;
    buf_grew(out, (size_t)utf8proc_encode_char(character, at));
}

bool utf8_is_text(struct slice bytes)
{
    while (bytes.len > 0)
        if (utf8_next(&bytes) <= 0)
            return false;
    return true;
}

struct slice utf8_head(struct slice text, size_t most)
{
    if (text.len <= most)
        return text;
    for (int back = 0; back < 3 && most > 0 && (text.at[most] & 0xC0) == 0x80; back++)
        most--;
    return slice_head(text, most);
}

bool utf8_is_unsafe(int32_t character)
{
    if (character < 0x7F)
        return character < ' ';
    const utf8proc_property_t *property = utf8proc_get_property(character);
    switch (property->category) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
    case UTF8PROC_CATEGORY_CO:
    case UTF8PROC_CATEGORY_CN:
        return true;
    default:
        /* U+FE0F only asks for the emoji form of the character before it. */
        return property->ignorable && character != 0xFE0F;
    }
}

void utf8_add_escaped(struct buf *out, struct slice text)
{
    while (text.len > 0) {
        uint8_t first = text.at[0];
        int32_t character = utf8_next(&text);
        if (character == '\n' || character == '\r' || character == '\t')
            buf_add_str(out, character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t");
        else if (!utf8_is_unsafe(character))
            utf8_add(out, character);
        else if (character < 0x80)
            buf_printf(out, "\\x%02x", first);
        else
            buf_printf(out, "\\u{%04x}", (unsigned)character);
    }
}

char *utf8_escaped(const char *text)
{
    struct buf out = { 0 };
    utf8_add_escaped(&out, slice_str(text));
    return buf_take(&out);
}

#include "daemon/cli/plan/text.h"

#include <ctype.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"

void split_words(const char *text, const char *separators, struct strlist *out)
{
    while (text && *(text += strspn(text, separators))) {
        size_t len = strcspn(text, separators);
        strlist_add_owned(out, xstrndup(text, len));
        text += len;
    }
}

char *slice_copy(struct slice text)
{
    return xstrndup((const char *)text.at, text.len);
}

char *percent_decoded(struct slice text)
{
    struct buf out = { 0 };
    for (uint8_t c; slice_u8(&text, &c);) {
        if (c == '%' && text.len >= 2 && hex_digit(text.at[0]) >= 0 && hex_digit(text.at[1]) >= 0) {
            c = (uint8_t)(hex_digit(text.at[0]) * 16 + hex_digit(text.at[1]));
            (void)slice_skip(&text, 2);
        }
        buf_add_char(&out, (char)c);
    }
    return buf_take(&out);
}

char *variable_name(char *text)
{
    for (char *c = text; *c; c++)
        *c = (char)(isalnum((unsigned char)*c) ? toupper((unsigned char)*c) : '_');
    return text;
}

char *basic_authorization(struct slice pair)
{
    struct buf header = { 0 };

    buf_add_str(&header, "Basic ");
    base64_encode(&header, pair);
    return buf_take(&header);
}

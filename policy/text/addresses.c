#include "policy/text/addresses.h"

#include <ctype.h>

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/str.h"

#define SUBSCRIBER_DIGITS 8

char *addresses_next_mail(struct slice text, size_t *offset)
{
    static struct pattern mail = {
        .source = "(?:[\\w.%+'\\x80-\\xff-]{1,64}+|\"[^\"@\\n]{1,64}+\")@"
                  "(?:[\\w\\x80-\\xff-]{1,63}+(?:\\.[\\w\\x80-\\xff-]{1,63}+){1,16}+|"
                  "\\[[\\w.:]{7,50}+\\])"
    };
    struct slice match;

    if (!pattern_next(&mail, text, offset, &match))
        return NULL;
    if (slice_starts(match, "'"))
        (void)slice_skip(&match, 1);
    return str_lower(xstrndup((const char *)match.at, match.len));
}

char *addresses_next_phone(struct slice text, size_t *offset)
{
    static struct pattern phone = {
        .source =
            "(?<![\\w+.-])(?!\\d{4}-\\d\\d-\\d\\d)\\+?\\(?\\d(?:[ ().-]{0,2}+\\d){7,14}+(?![\\w:])"
    };
    struct buf number = { 0 };
    struct slice match;

    if (!pattern_next(&phone, text, offset, &match))
        return NULL;
    for (uint8_t c; slice_u8(&match, &c);)
        if (isdigit(c) || c == '+')
            buf_add_char(&number, (char)c);
    return buf_take(&number);
}

char *addresses_key(const char *address)
{
    const char *at = strrchr(address, '@');

    if (at)
        return xformat("%.*s%s", (int)strcspn(address, "+@"), address, at);
    struct slice digits = slice_tail(slice_str(address), SUBSCRIBER_DIGITS);
    return xstrndup((const char *)digits.at, digits.len);
}

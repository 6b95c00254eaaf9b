#include "proto/tools/name.h"

#include <ctype.h>

#include "proto/base/buf.h"

#define NAME_LOOKED_AT 512
#define LONGEST_PLAIN 40
#define LONGEST_RUN 15
#define LONGEST_NUMBER 6

/* The "s" of "APIKEYs" or "IDs" is a plural, not the start of a word. */
static bool starts_word(const uint8_t *at)
{
    if (!isdigit(at[0]) != !isdigit(at[-1]))
        return true;
    return isupper(at[0]) &&
           (islower(at[-1]) || (islower(at[1]) && (at[1] != 's' || islower(at[2]))));
}

char *name_words(const char *name)
{
    const uint8_t *text = (const uint8_t *)(name ? name : "");
    struct buf words = { 0 };

    for (size_t i = 0; text[i] && i < NAME_LOOKED_AT; i++) {
        if (!isalnum(text[i]))
            continue;
        if (words.len > 0 && (!isalnum(text[i - 1]) || starts_word(text + i)))
            buf_add_char(&words, ' ');
        buf_add_char(&words, (char)tolower(text[i]));
    }
    return buf_take(&words);
}

bool name_is_plain(struct slice value)
{
    size_t run = 0, length = value.len;
    bool lettered = false;

    if (length == 0 || length > LONGEST_PLAIN || !isalnum(value.at[0]))
        return false;
    for (uint8_t c; slice_u8(&value, &c);) {
        run = isalnum(c) ? run + 1 : 0;
        lettered |= isalpha(c) != 0;
        if (run > LONGEST_RUN || (run == 0 && c != '-' && c != '_'))
            return false;
    }
    return lettered || length <= LONGEST_NUMBER;
}

#include "probes/arguments/words.h"

#include <ctype.h>

#include "proto/base/buf.h"

#define NAME_BYTES 256

void words_of_name(const char *name, struct strlist *out)
{
    scoped_buf struct buf word = { 0 };
    size_t length = name ? strnlen(name, NAME_BYTES) : 0;

    for (size_t i = 0; i <= length; i++) {
        uint8_t c = i < length ? (uint8_t)name[i] : 0;
        if (word.len > 0 && (!isalpha(c) || (isupper(c) && islower((uint8_t)name[i - 1]))))
            strlist_add_owned(out, buf_take(&word));
        if (isalpha(c))
            buf_add_char(&word, (char)tolower(c));
    }
}

bool words_among(const char *word, const char *list)
{
    struct slice rest = slice_str(list), listed;

    while (word && slice_split(&rest, ' ', &listed))
        if (strncmp(word, (const char *)listed.at, listed.len) == 0 &&
            str_in(word + listed.len, "", "s"))
            return true;
    return false;
}

bool words_mention(const char *name, const char *list)
{
    scoped_strlist struct strlist words = { 0 };

    words_of_name(name, &words);
    strlist_each(word, &words)
        if (words_among(word, list))
            return true;
    return false;
}

bool words_end_in(const char *name, const char *list)
{
    scoped_strlist struct strlist words = { 0 };

    words_of_name(name, &words);
    return words.count > 0 && words_among(words.items[words.count - 1], list);
}

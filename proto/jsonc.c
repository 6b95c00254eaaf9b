#include "proto/jsonc.h"

static size_t comment_length(struct slice rest)
{
    const uint8_t *end;

    if (slice_starts(rest, "//")) {
        size_t len = 0;
        while (len < rest.len && rest.at[len] != '\n' && rest.at[len] != '\r')
            len++;
        return len;
    }
    if (!slice_starts(rest, "/*"))
        return 0;
    end = memmem(rest.at + 2, rest.len - 2, "*/", 2);
    return end ? (size_t)(end - rest.at) + 2 : 0;
}

void jsonc_blank(struct buf *text)
{
    char *comma = NULL, previous = 0;

    for (size_t i = 0; i < text->len; i++) {
        char *at = text->data + i;
        struct slice rest = slice_of(at, text->len - i);
        size_t comment = comment_length(rest);
        if (comment == 0 && *at == '/')
            return;
        for (size_t k = 0; k < comment; k++)
            at[k] = at[k] == '\n' ? '\n' : ' ';
        if (*at && strchr(" \t\r\n", *at))
            continue;
        if (comma && (*at == '}' || *at == ']'))
            *comma = ' ';
        comma = *at == ',' && previous != '{' && previous != '[' ? at : NULL;
        previous = *at;
        if (*at == '"')
            for (i++; i < text->len && text->data[i] != '"'; i++)
                i += text->data[i] == '\\';
    }
}

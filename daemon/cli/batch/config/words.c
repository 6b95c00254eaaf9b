#include "daemon/cli/batch/config/words.h"

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

/* A no-break space comes with text that was copied from a web page. */
static size_t blank_length(const char *at)
{
    return *at && strchr(" \t\n", *at) ? 1 : str_starts(at, "\xC2\xA0") ? 2 : 0;
}

/* A placeholder, or a blank such as <your token>, is one piece whatever it holds. */
static size_t piece_length(const char *at)
{
    static struct pattern piece = { .source = "^(?:\\$\\{[^{}`(]*+\\}|<\\w[\\w -]*+(?<! )>)" };
    struct slice match;
    size_t end = 0;

    return strchr("$<", *at) && pattern_next(&piece, slice_of(at, strnlen(at, 256)), &end, &match)
               ? end
               : 0;
}

static enum words_outcome take_word(const char **at, struct buf *word)
{
    char quote = 0;

    while (**at && (quote || !blank_length(*at))) {
        size_t piece = quote ? 0 : piece_length(*at);
        char c = **at;
        buf_add(word, *at, piece);
        *at += piece ?: 1;
        if (piece)
            continue;
        if (quote ? c == quote : c == '"' || c == '\'') {
            quote = (char)(quote ? 0 : c);
            continue;
        }
        if ((quote != '\'' && (c == '`' || (c == '$' && **at == '('))) ||
            (!quote && strchr("|&;<>", c) && !strstr(buf_str(word), "://")) || (!quote && c == '|'))
            return WORDS_NEED_SHELL;
        /* Before a letter a backslash is more likely part of a Windows path. */
        if (c == '\\' && quote != '\'' && **at && strchr(quote ? "\"\\$`" : "\"'\\$` |&;<>#", **at))
            c = *(*at)++;
        buf_add_char(word, c);
    }
    return quote ? WORDS_OPEN_QUOTE : WORDS_SPLIT;
}

enum words_outcome words_split(const char *line, struct strlist *out)
{
    for (;;) {
        scoped_buf struct buf word = { 0 };
        while (blank_length(line))
            line += blank_length(line);
        if (!*line || *line == '#')
            return WORDS_SPLIT;
        enum words_outcome outcome = take_word(&line, &word);
        if (outcome != WORDS_SPLIT)
            return outcome;
        strlist_add(out, buf_str(&word));
    }
}

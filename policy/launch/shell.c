#include "policy/launch/shell.h"

#include "proto/base/buf.h"

#define DEEPEST 32

struct splitter {
    struct slice *rest;
    shell_visitor *visit;
    void *context;
    int depth;
    struct strlist words;
    struct buf word;
    bool in_word, fed, downloads;
};

static bool split_until(const struct splitter *outer, uint8_t closer);

static bool take(struct splitter *splitter, const char *text)
{
    return slice_starts(*splitter->rest, text) && slice_skip(splitter->rest, strlen(text));
}

static void add_text(struct splitter *splitter, const void *text, size_t len)
{
    buf_add(&splitter->word, text, len);
    splitter->in_word = true;
}

static void end_word(struct splitter *splitter)
{
    if (splitter->in_word)
        strlist_add_owned(&splitter->words, buf_take(&splitter->word));
    splitter->in_word = false;
}

static void end_command(struct splitter *splitter, bool piped)
{
    end_word(splitter);
    if (splitter->words.count == 0)
        return;
    bool passes_on = splitter->visit(splitter->context, splitter->words.items, splitter->fed);
    splitter->downloads |= passes_on;
    splitter->fed = piped && passes_on;
    strlist_free(&splitter->words);
}

static void add_output(struct splitter *splitter, uint8_t closer)
{
    const char *mark = split_until(splitter, closer) ? SHELL_DOWNLOAD : SHELL_OUTPUT;
    add_text(splitter, mark, strlen(mark));
}

/* A backslash before a letter is kept, since it is more likely part of a Windows path. */
static void take_piece(struct splitter *splitter)
{
    struct slice *rest = splitter->rest;
    uint8_t c;

    if (splitter->depth < DEEPEST && take(splitter, "$(")) {
        add_output(splitter, ')');
    } else if (splitter->depth < DEEPEST && take(splitter, "`")) {
        add_output(splitter, '`');
    } else if (!take(splitter, "\\\n") && slice_u8(rest, &c)) {
        if (c == '\\' && rest->len > 0 && strchr("\\\"'`$ |&;()<>#!", rest->at[0]))
            (void)slice_u8(rest, &c);
        add_text(splitter, &c, 1);
    }
}

static void take_word_part(struct splitter *splitter)
{
    struct slice text;

    if (take(splitter, "'")) {
        if (slice_split(splitter->rest, '\'', &text))
            add_text(splitter, text.at, text.len);
    } else if (take(splitter, "\"")) {
        add_text(splitter, "", 0);
        while (splitter->rest->len > 0 && !take(splitter, "\""))
            take_piece(splitter);
    } else if (!splitter->in_word && take(splitter, "#")) {
        (void)slice_split(splitter->rest, '\n', &text);
        end_command(splitter, false);
    } else if (splitter->depth < DEEPEST && (take(splitter, "<(") || take(splitter, "("))) {
        end_word(splitter);
        /* At the start of a command it is a group, whose output only a pipe takes. */
        if (splitter->words.count == 0)
            strlist_add(&splitter->words, "echo");
        add_output(splitter, ')');
    } else {
        take_piece(splitter);
    }
}

static bool split_until(const struct splitter *outer, uint8_t closer)
{
    struct splitter splitter = { outer->rest, outer->visit, outer->context, outer->depth + 1,
                                 .fed = outer->fed };

    while (splitter.rest->len > 0 && splitter.rest->at[0] != closer) {
        if (take(&splitter, ">&") || take(&splitter, "&>"))
            add_text(&splitter, ">", 1);
        else if (take(&splitter, "||") || take(&splitter, "&") || take(&splitter, ";") ||
                 take(&splitter, "\n"))
            end_command(&splitter, false);
        else if (take(&splitter, "|&") || take(&splitter, "|"))
            end_command(&splitter, true);
        else if (take(&splitter, " ") || take(&splitter, "\t") || take(&splitter, "\r"))
            end_word(&splitter);
        else
            take_word_part(&splitter);
    }
    (void)slice_skip(splitter.rest, 1);
    end_command(&splitter, false);
    buf_free(&splitter.word);
    return splitter.downloads;
}

bool shell_split(struct slice script, shell_visitor *visit, void *context)
{
    return split_until(&(struct splitter){ .rest = &script, .visit = visit, .context = context },
                       '\0');
}

#include "daemon/cli/plan/toml.h"

#include "proto/base/alloc.h"

#define MAX_DEPTH 32

static void skip_blanks(const char **at)
{
    while (*(*at += strspn(*at, " \t\r\n")) == '#')
        *at += strcspn(*at, "\n");
}

static bool take(const char **at, const char *token)
{
    skip_blanks(at);
    if (!str_starts(*at, token))
        return false;
    *at += strlen(token);
    return true;
}

static bool read_quoted(const char **at, struct buf *out)
{
    bool escapes = **at == '"';
    const char *triple = escapes ? "\"\"\"" : "'''";
    const char *quote = str_starts(*at, triple) ? triple : triple + 2;

    for (*at += strlen(quote); !str_starts(*at, quote); ++*at) {
        *at += escapes && **at == '\\';
        if (!**at || (**at == '\n' && quote != triple))
            return false;
        buf_add_char(out, **at);
    }
    *at += strlen(quote);
    return true;
}

/* Quoted and bare pieces, up to one of `ends`. NULL if there are none. */
static char *read_text(const char **at, const char *ends)
{
    scoped_buf struct buf text = { 0 };
    bool found = false;

    for (; !strchr(ends, *(*at += strspn(*at, " \t"))); found = true) {
        if (**at != '"' && **at != '\'')
            buf_add_char(&text, *(*at)++);
        else if (!read_quoted(at, &text))
            return NULL;
    }
    return found ? buf_take(&text) : NULL;
}

static bool read_member(const char **at, cJSON *table, int depth);

static bool read_value(const char **at, cJSON *container, const char *key, int depth)
{
    bool is_array = take(at, "[");

    if (!is_array && !take(at, "{")) {
        scoped_free char *text = read_text(at, ",]}#=\r\n");
        json_put_string(container, key, text);
        return text != NULL;
    }
    cJSON *inner = is_array ? json_put_array(container, key) : json_put_object(container, key);
    while (!take(at, is_array ? "]" : "}")) {
        if (depth >= MAX_DEPTH || !(is_array ? read_value(at, inner, NULL, depth + 1)
                                             : read_member(at, inner, depth + 1)))
            return false;
        (void)take(at, ",");
    }
    return true;
}

static bool read_member(const char **at, cJSON *table, int depth)
{
    scoped_free char *key = read_text(at, "=#\r\n");
    return key && **at == '=' && take(at, "=") && read_value(at, table, key, depth);
}

static cJSON *read_header(const char **at, cJSON *root)
{
    bool repeats = take(at, "[");
    scoped_free char *name = read_text(at, "]\r\n");

    if (!name || !take(at, repeats ? "]]" : "]"))
        return NULL;
    if (!repeats)
        return json_put_object(root, name);
    return json_put_object((cJSON *)json_get_array(root, name) ?: json_put_array(root, name), NULL);
}

int toml_parse(const char *text, cJSON **ret, struct error *err)
{
    scoped_json cJSON *root = json_new_object();
    const char *at = text;

    for (cJSON *table = root; skip_blanks(&at), *at;) {
        if (take(&at, "[") ? (table = read_header(&at, root)) != NULL : read_member(&at, table, 0))
            continue;
        size_t line = 1;
        for (; text < at; text++)
            line += *text == '\n';
        return failure(err, EINVAL, "line %zu is not valid TOML", line);
    }
    *ret = ptr_move(root);
    return 0;
}

#include "daemon/cli/plan/toml.h"

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/utf8.h"

#define MAX_DEPTH 32
#define MAX_KEYS 20000 /* each part of a key is looked up in a list */

struct reader {
    const char *at, *counted;
    int line, keys;
};

static int current_line(struct reader *in)
{
    for (; in->counted < in->at; in->counted++)
        in->line += *in->counted == '\n';
    return in->line;
}

static void skip_blanks(struct reader *in)
{
    while (*(in->at += strspn(in->at, " \t\r\n")) == '#')
        in->at += strcspn(in->at, "\n");
}

static bool take(struct reader *in, const char *token)
{
    skip_blanks(in);
    if (!str_starts(in->at, token))
        return false;
    in->at += strlen(token);
    return true;
}

/* Starts after the backslash. */
static bool read_escape(struct reader *in, struct buf *out)
{
    static const char letters[] = "btnfre\"\\", meanings[] = "\b\t\n\f\r\033\"\\";
    const char *letter = *in->at ? strchr(letters, *in->at) : NULL;
    int digits = *in->at == 'u' ? 4 : *in->at == 'U' ? 8 : 0;
    uint32_t character = 0;

    if (!letter && !digits) {
        size_t blanks = strspn(in->at, " \t\r\n");
        in->at += blanks;
        return memchr(in->at - blanks, '\n', blanks) != NULL;
    }
    for (in->at++; digits > 0 && hex_digit((uint8_t)*in->at) >= 0; digits--)
        character = character << 4 | (uint32_t)hex_digit((uint8_t)*in->at++);
    if (letter)
        character = (uint8_t)meanings[letter - letters];
    if (digits > 0 || character == 0 || character > 0x10FFFF)
        return false;
    utf8_add(out, (int32_t)character);
    return true;
}

static bool read_quoted(struct reader *in, struct buf *out)
{
    bool escapes = *in->at == '"';
    const char *triple = escapes ? "\"\"\"" : "'''";
    const char *quote = str_starts(in->at, triple) ? triple : triple + 2;

    in->at += strlen(quote);
    if (quote == triple)
        in->at += str_starts(in->at, "\r\n") ? 2 : *in->at == '\n';
    /* A long string may end in quotes of its own. */
    while (!str_starts(in->at, quote) || (quote == triple && in->at[3] == *quote)) {
        if (!*in->at || (*in->at == '\n' && quote != triple))
            return false;
        char c = *in->at++;
        if (!escapes || c != '\\')
            buf_add_char(out, c);
        else if (!read_escape(in, out))
            return false;
    }
    in->at += strlen(quote);
    return true;
}

/* A quoted text, or a bare one up to one of `ends`. NULL if there is none. */
static char *read_text(struct reader *in, const char *ends)
{
    scoped_buf struct buf text = { 0 };

    in->at += strspn(in->at, " \t");
    if (*in->at == '"' || *in->at == '\'') {
        if (!read_quoted(in, &text))
            return NULL;
        in->at += strspn(in->at, " \t");
        return strchr(ends, *in->at) ? buf_take(&text) : NULL;
    }
    size_t len = strcspn(in->at, ends);
    buf_add_slice(&text, slice_trim(slice_of(in->at, len)));
    in->at += len;
    return text.len > 0 ? buf_take(&text) : NULL;
}

static cJSON *new_table(struct reader *in, cJSON *container, const char *key)
{
    cJSON *table = json_put_object(container, key);

    table->valueint = current_line(in);
    return table;
}

/* The table of that name, made if it is new; of an array of tables, the last. */
static cJSON *enter(struct reader *in, cJSON *table, const char *key)
{
    cJSON *inner = (cJSON *)json_get(table, key);

    if (cJSON_IsArray(inner) && inner->child)
        inner = inner->child->prev;
    return !inner ? new_table(in, table, key) : cJSON_IsObject(inner) ? inner : NULL;
}

/* Gives the last part of a dotted key, and moves `*table` to where that belongs. */
static char *read_key(struct reader *in, cJSON **table, int *depth)
{
    for (; *table && ++*depth < MAX_DEPTH && ++in->keys < MAX_KEYS; in->at++) {
        scoped_free char *part = read_text(in, ".=]#\r\n");
        if (!part || *in->at != '.')
            return ptr_move(part);
        *table = enter(in, *table, part);
    }
    return NULL;
}

static bool read_member(struct reader *in, cJSON *table, int depth);

static bool read_value(struct reader *in, cJSON *container, const char *key, int depth)
{
    bool is_array = take(in, "[");

    if (!is_array && !take(in, "{")) {
        scoped_free char *text = read_text(in, ",]}#=\r\n");
        json_put_string(container, key, text);
        return text != NULL;
    }
    cJSON *inner = is_array ? json_put_array(container, key) : new_table(in, container, key);
    while (!take(in, is_array ? "]" : "}")) {
        if (depth >= MAX_DEPTH ||
            !(is_array ? read_value(in, inner, NULL, depth + 1) : read_member(in, inner, depth)))
            return false;
        (void)take(in, ",");
    }
    return true;
}

static bool read_member(struct reader *in, cJSON *table, int depth)
{
    scoped_free char *key = read_key(in, &table, &depth);
    return key && *in->at == '=' && take(in, "=") && read_value(in, table, key, depth);
}

static cJSON *read_header(struct reader *in, cJSON *table)
{
    bool repeats = take(in, "[");
    int depth = 0;
    scoped_free char *name = read_key(in, &table, &depth);

    if (!name || !take(in, repeats ? "]]" : "]"))
        return NULL;
    if (!repeats)
        return enter(in, table, name);
    return new_table(in, (cJSON *)json_get_array(table, name) ?: json_put_array(table, name), NULL);
}

int toml_parse(const char *text, cJSON **ret, struct error *err)
{
    scoped_json cJSON *root = json_new_object();
    struct reader in = { text, text, .line = 1 };

    for (cJSON *table = root; skip_blanks(&in), *in.at;) {
        if (take(&in, "[") ? (table = read_header(&in, root)) != NULL : read_member(&in, table, 0))
            continue;
        if (in.keys >= MAX_KEYS)
            return failure(err, E2BIG, "over the limit of %d keys", MAX_KEYS);
        return failure(err, EINVAL, "line %d is not valid TOML", current_line(&in));
    }
    *ret = ptr_move(root);
    return 0;
}

/* Reads only the structure of a pattern. Which characters a class or an escape stands for is found
 * by asking PCRE2. */
#include "probes/arguments/pattern_tree.h"

#include <ctype.h>

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"
#include "proto/schema/regex.h"

#define MOST_NESTING 64

static const char common[] = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                             "-_.:/@#+=!$%&*?,;^~()[]{}<>|'\"`\\ ";
static const char uncommon[] = "\t\n\réÉαЖжאعकก中あア한€😀";

struct parser {
    struct slice rest;
    struct work *work;
    size_t groups;
};

static struct pattern *new_node(enum pattern_kind kind)
{
    struct pattern *node = xmalloc(sizeof *node);
    *node = (struct pattern){ .kind = kind, .least = 1, .most = 1 };
    return node;
}

void pattern_free(struct pattern *pattern)
{
    for (size_t i = 0; i < pattern->child_count; i++)
        pattern_free(pattern->children[i]);
    free(pattern->children);
    free(pattern->characters);
    free(pattern);
}

static bool take(struct slice *in, const char *text)
{
    return slice_starts(*in, text) && slice_skip(in, strlen(text));
}

static bool next_is_one_of(struct slice in, const char *bytes)
{
    return in.len > 0 && strchr(bytes, in.at[0]);
}

static void skip_past(struct slice *in, char end)
{
    struct slice skipped;
    (void)slice_split(in, end, &skipped);
}

static void try_characters(struct parser *parser, struct regex *regex, struct slice candidates,
                           struct pattern *node)
{
    while (candidates.len > 0) {
        struct slice before = candidates;
        int32_t character = utf8_next(&candidates);
        if (regex_finds(regex, slice_head(before, before.len - candidates.len), parser->work))
            *array_push(node->characters, node->character_count) = character;
    }
}

/* The characters that `source` spells out, as themselves or in hexadecimal. */
static void add_mentioned(const char *source, struct buf *out)
{
    buf_add_str(out, source);
    for (const char *at = source; (at = strchr(at, '\\')); at++) {
        if (at[1] != 'u' && at[1] != 'x')
            continue;
        size_t width = at[1] == 'u' ? 4 : 2;
        scoped_free char *digits = at[2] == '{' ? xstrndup(at + 3, strnlen(at + 3, 6))
                                                : xstrndup(at + 2, strnlen(at + 2, width));
        long character = strtol(digits, NULL, 16);
        if (character > 0 && character <= 0x10FFFF && (character & ~0x7FF) != 0xD800)
            utf8_add(out, (int32_t)character);
    }
}

/* For the class or escape that began at `start` and has just been taken. */
static struct pattern *character_set(struct parser *parser, struct slice start)
{
    struct pattern *node = new_node(PATTERN_CHARACTER);
    scoped_free char *source = xstrndup((const char *)start.at, start.len - parser->rest.len);
    struct regex *regex = regex_compile(slice_str(source), parser->work);

    if (regex)
        try_characters(parser, regex, slice_str(common), node);
    if (regex && node->character_count == 0) {
        scoped_buf struct buf candidates = { 0 };
        add_mentioned(source, &candidates);
        buf_add_str(&candidates, uncommon);
        try_characters(parser, regex, buf_slice(&candidates), node);
    }
    regex_free(regex);
    return node;
}

static void skip_class(struct slice *in)
{
    while (in->len > 0 && !take(in, "]")) {
        if (slice_starts(*in, "[:") && slice_contains(slice_head(*in, 12), ":]"))
            skip_past(in, ']');
        else
            (void)slice_skip(in, in->at[0] == '\\' && in->len > 1 ? 2 : 1);
    }
}

static struct pattern *parse_escape(struct parser *parser, struct slice start)
{
    struct slice *in = &parser->rest;
    int32_t letter = in->len > 0 ? utf8_next(in) : 0;

    if (letter >= '1' && letter <= '9') {
        struct pattern *node = new_node(PATTERN_BACKREFERENCE);
        node->group = (size_t)(letter - '0');
        return node;
    }
    if (letter <= 0 || (letter < 0x80 && strchr("bBAzZ", letter)))
        return new_node(PATTERN_SEQUENCE);
    if (letter < 0x80 && strchr("pPux", letter) && take(in, "{"))
        skip_past(in, '}');
    else if (letter < 0x80 && strchr("pPcux", letter))
        (void)slice_skip(in, letter == 'u' ? 4 : letter == 'x' ? 2 : 1);
    return character_set(parser, start);
}

static struct pattern *parse_choice(struct parser *parser, int nesting);

static struct pattern *parse_group(struct parser *parser, int nesting)
{
    struct slice *in = &parser->rest;
    bool ahead = take(in, "?=");
    bool unwritten = !ahead && (take(in, "?!") || take(in, "?<=") || take(in, "?<!"));
    size_t group = 0;

    if (take(in, "?<") || take(in, "?P<")) {
        skip_past(in, '>');
        group = ++parser->groups;
    } else if (take(in, "?")) {
        while (next_is_one_of(*in, "imsxuU-"))
            (void)slice_skip(in, 1);
        (void)(take(in, ":") || take(in, ">"));
    } else if (!ahead && !unwritten) {
        group = ++parser->groups;
    }
    struct pattern *node = parse_choice(parser, nesting + 1);
    (void)take(in, ")");
    node->group = group < PATTERN_GROUPS ? group : 0;
    if (ahead)
        node->kind = PATTERN_LOOKAHEAD;
    if (unwritten)
        node->least = node->most = 0;
    return node;
}

static struct pattern *parse_atom(struct parser *parser, int nesting)
{
    struct slice start = parser->rest, *in = &parser->rest;

    if (nesting < MOST_NESTING && take(in, "("))
        return parse_group(parser, nesting);
    if (take(in, "\\"))
        return parse_escape(parser, start);
    if (take(in, "^") || take(in, "$"))
        return new_node(PATTERN_SEQUENCE);
    if (take(in, "."))
        return character_set(parser, start);
    if (take(in, "[")) {
        skip_class(in);
        return character_set(parser, start);
    }
    struct pattern *node = new_node(PATTERN_CHARACTER);
    *array_push(node->characters, node->character_count) = utf8_next(in);
    return node;
}

static bool take_count(struct slice *in, size_t *ret)
{
    size_t digits = 0, count = 0;
    for (; in->len > 0 && isdigit(in->at[0]) && digits < 9; digits++, (void)slice_skip(in, 1))
        count = count * 10 + (size_t)(in->at[0] - '0');
    if (digits > 0)
        *ret = count;
    return digits > 0;
}

static bool take_repeat(struct slice *in, struct pattern *node)
{
    struct slice rest = *in;
    size_t least = 0, most = SIZE_MAX;

    if (take(&rest, "+")) {
        least = 1;
    } else if (take(&rest, "?")) {
        most = 1;
    } else if (!take(&rest, "*")) {
        if (!take(&rest, "{") || !take_count(&rest, &least))
            return false;
        if (take(&rest, ","))
            (void)take_count(&rest, &most);
        else
            most = least;
        if (!take(&rest, "}"))
            return false;
    }
    node->least = least;
    node->most = most;
    *in = rest;
    return true;
}

static void add_child(struct pattern *parent, struct pattern *child)
{
    *array_push(parent->children, parent->child_count) = child;
}

static struct pattern *parse_choice(struct parser *parser, int nesting)
{
    struct pattern *choice = new_node(PATTERN_CHOICE);
    struct slice *in = &parser->rest;

    do {
        struct pattern *sequence = new_node(PATTERN_SEQUENCE);
        while (in->len > 0 && !next_is_one_of(*in, "|)") && work_spend(parser->work, 10)) {
            struct pattern *atom = parse_atom(parser, nesting);
            if (take_repeat(in, atom))
                (void)(take(in, "?") || take(in, "+"));
            add_child(sequence, atom);
        }
        add_child(choice, sequence);
    } while (take(in, "|"));
    return choice;
}

struct pattern *pattern_parse(const char *source, struct work *work)
{
    struct parser parser = { slice_of(source, strnlen(source, REGEX_MOST_BYTES)), work, 0 };
    return parse_choice(&parser, 0);
}

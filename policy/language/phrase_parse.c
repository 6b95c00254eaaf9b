#include <ctype.h>

#include "policy/language/phrase.h"
#include "proto/base/alloc.h"

struct parser {
    struct slice rest;
    const struct strmap *names;
    struct lexicon *lexicon;
    struct error *err;
};

static struct phrase *parse_choice(struct parser *parser);

static struct phrase *new_phrase(enum phrase_kind kind, unsigned value, struct phrase *child)
{
    struct phrase *phrase = xmalloc(sizeof *phrase);
    *phrase = (struct phrase){ .kind = kind, .value = value, .child = child };
    return phrase;
}

struct phrase *phrase_of_term(unsigned term)
{
    return new_phrase(PHRASE_TERM, term, NULL);
}

static void refuse(struct parser *parser, const char *why, struct slice where)
{
    if (!parser->err->code)
        (void)failure(parser->err, EINVAL, "%s at \"%.*s\"", why, (int)where.len, where.at);
    parser->rest.len = 0;
}

static bool next_is(struct parser *parser, const char *marks)
{
    while (parser->rest.len > 0 && isspace(parser->rest.at[0]))
        (void)slice_skip(&parser->rest, 1);
    return parser->rest.len > 0 && strchr(marks, parser->rest.at[0]);
}

static bool take(struct parser *parser, const char *marks)
{
    return next_is(parser, marks) && slice_skip(&parser->rest, 1);
}

static bool is_terms(const struct phrase *phrase)
{
    for (const struct phrase *child = phrase->child; child; child = child->next)
        if (!is_terms(child))
            return false;
    return phrase->kind == PHRASE_TERM || phrase->kind == PHRASE_CHOICE ||
           phrase->kind == PHRASE_NAMED;
}

static struct phrase *parse_word(struct parser *parser)
{
    struct slice word = slice_head(parser->rest, 0);
    char text[64] = "";

    while (word.len < parser->rest.len && !strchr(" \n()|?", word.at[word.len]))
        word.len++;
    (void)slice_skip(&parser->rest, word.len);
    if (word.len == 0 || word.len >= sizeof text) {
        refuse(parser, "expected a word", parser->rest);
        return phrase_of_term(0);
    }
    memcpy(text, word.at, word.len);
    if (slice_starts(word, "..") || slice_starts(word, ",,"))
        return new_phrase(text[0] == '.' ? PHRASE_GAP : PHRASE_CLAUSE_GAP,
                          (unsigned)strtoul(text + 2, NULL, 10), NULL);
    if (!isupper(word.at[0]))
        return phrase_of_term(lexicon_term_of(parser->lexicon, word));

    struct phrase *named = strmap_get(parser->names, text);
    if (!named)
        refuse(parser, "unknown name", word);
    if (named && named->kind == PHRASE_TERM)
        return phrase_of_term(named->value);
    return new_phrase(PHRASE_NAMED, 0, named);
}

static struct phrase *parse_item(struct parser *parser)
{
    struct phrase *item;

    if (take(parser, "-"))
        return new_phrase(PHRASE_NOT_AFTER, 0, parse_item(parser));
    if (next_is(parser, "@!")) {
        struct slice where = parser->rest;
        (void)slice_skip(&parser->rest, 1);
        item = parse_item(parser);
        if (!is_terms(item))
            refuse(parser, "only single terms can be looked for", where);
        return new_phrase(where.at[0] == '@' ? PHRASE_AT : PHRASE_NOT_AT, 0, item);
    }
    if (take(parser, "(")) {
        item = parse_choice(parser);
        if (!take(parser, ")"))
            refuse(parser, "expected a closing bracket", parser->rest);
    } else {
        item = parse_word(parser);
    }
    return take(parser, "?") ? new_phrase(PHRASE_OPTIONAL, 0, item) : item;
}

static struct phrase *parse_sequence(struct parser *parser)
{
    struct phrase *first = parse_item(parser);

    for (struct phrase *last = first; !next_is(parser, "|)") && parser->rest.len > 0;
         last = last->next)
        last->next = parse_item(parser);
    return first->next ? new_phrase(PHRASE_SEQUENCE, 0, first) : first;
}

static struct phrase *parse_choice(struct parser *parser)
{
    struct phrase *first = parse_sequence(parser);

    for (struct phrase *last = first; take(parser, "|"); last = last->next)
        last->next = parse_sequence(parser);
    return first->next ? new_phrase(PHRASE_CHOICE, 0, first) : first;
}

int phrase_parse(struct slice source, const struct strmap *names, struct lexicon *lexicon,
                 struct phrase **ret, struct error *err)
{
    struct parser parser = { source, names, lexicon, err };

    err->code = 0;
    *ret = parse_choice(&parser);
    if (parser.rest.len > 0)
        refuse(&parser, "unexpected text", parser.rest);
    return err->code ? pass_on(err) : 0;
}

#include <ctype.h>
#include <stdlib.h>

#include "policy/language/compiler/draft.h"

struct parser {
    struct slice rest;
    struct draft *draft;
    struct error *err;
};

static struct phrase *parse_choice(struct parser *parser);

static struct phrase *new_phrase(struct draft *draft, enum phrase_kind kind, unsigned value,
                                 struct phrase *child)
{
    if (draft->phrase_count == DRAFT_MOST_PHRASES || value > UINT16_MAX)
        abort();
    struct phrase *phrase = &draft->phrases[draft->phrase_count++];
    *phrase =
        (struct phrase){ (uint16_t)kind, (uint16_t)value, child ? (int32_t)(child - phrase) : 0 };
    return phrase;
}

static struct phrase *follow_with(struct phrase *last, struct phrase *next)
{
    last->to_next = (int32_t)(next - last);
    return next;
}

struct phrase *phrase_of_term(struct draft *draft, unsigned term)
{
    return new_phrase(draft, PHRASE_TERM, term, NULL);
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
    for (const struct phrase *child = phrase_child(phrase); child; child = phrase_next(child))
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
        return phrase_of_term(parser->draft, 0);
    }
    memcpy(text, word.at, word.len);
    if (slice_starts(word, "..") || slice_starts(word, ",,"))
        return new_phrase(parser->draft, text[0] == '.' ? PHRASE_GAP : PHRASE_CLAUSE_GAP,
                          (unsigned)strtoul(text + 2, NULL, 10), NULL);
    if (!isupper(word.at[0]))
        return phrase_of_term(parser->draft, lexicon_term_of(&parser->draft->lexicon, word));

    struct phrase *named = strmap_get(&parser->draft->names, text);
    if (!named)
        refuse(parser, "unknown name", word);
    if (named && named->kind == PHRASE_TERM)
        return phrase_of_term(parser->draft, named->value);
    return new_phrase(parser->draft, PHRASE_NAMED, 0, named);
}

static struct phrase *parse_item(struct parser *parser)
{
    struct phrase *item;

    if (take(parser, "-"))
        return new_phrase(parser->draft, PHRASE_NOT_AFTER, 0, parse_item(parser));
    if (next_is(parser, "@!")) {
        struct slice where = parser->rest;
        (void)slice_skip(&parser->rest, 1);
        item = parse_item(parser);
        if (!is_terms(item))
            refuse(parser, "only single terms can be looked for", where);
        return new_phrase(parser->draft, where.at[0] == '@' ? PHRASE_AT : PHRASE_NOT_AT, 0, item);
    }
    if (take(parser, "(")) {
        item = parse_choice(parser);
        if (!take(parser, ")"))
            refuse(parser, "expected a closing bracket", parser->rest);
    } else {
        item = parse_word(parser);
    }
    return take(parser, "?") ? new_phrase(parser->draft, PHRASE_OPTIONAL, 0, item) : item;
}

static struct phrase *parse_sequence(struct parser *parser)
{
    struct phrase *first = parse_item(parser);

    for (struct phrase *last = first; !next_is(parser, "|)") && parser->rest.len > 0;)
        last = follow_with(last, parse_item(parser));
    return first->to_next ? new_phrase(parser->draft, PHRASE_SEQUENCE, 0, first) : first;
}

static struct phrase *parse_choice(struct parser *parser)
{
    struct phrase *first = parse_sequence(parser);

    for (struct phrase *last = first; take(parser, "|");)
        last = follow_with(last, parse_sequence(parser));
    return first->to_next ? new_phrase(parser->draft, PHRASE_CHOICE, 0, first) : first;
}

int phrase_parse(struct draft *draft, struct slice source, const struct phrase **ret,
                 struct error *err)
{
    struct parser parser = { source, draft, err };

    err->code = 0;
    *ret = parse_choice(&parser);
    if (parser.rest.len > 0)
        refuse(&parser, "unexpected text", parser.rest);
    return err->code ? pass_on(err) : 0;
}

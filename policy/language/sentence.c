#include "policy/language/sentence.h"

#include <ctype.h>

#include "policy/language/fold.h"
#include "proto/base/str.h"
#include "proto/base/utf8.h"

#define OVERLAP (SENTENCE_MOST_WORDS / 2)
#define MOST_LEADING_MARKS 4

struct splitter {
    struct sentence *sentence;
    const struct text_context *context;
    sentence_visitor *visit;
    void *state;
    struct slice rest;
    unsigned next_shapes;
    int32_t previous, closing_quote;
    size_t words_on_line, spaces;
};

struct slice sentence_word(const struct sentence *sentence, size_t index)
{
    const char *word = (const char *)sentence->folded + sentence->words[index].offset;

    return slice_of(word, strcspn(word, " "));
}

static int32_t peek(struct slice text)
{
    if (text.len == 0)
        return ' ';
    return text.at[0] < 0x80 ? text.at[0] : utf8_next(&text);
}

static bool is_one_of(int32_t character, const char *ascii)
{
    return character > 0 && character < 0x80 && strchr(ascii, character);
}

static void end_sentence(struct splitter *splitter)
{
    if (splitter->sentence->count > 0)
        splitter->visit(splitter->sentence, splitter->state);
    splitter->sentence->count = splitter->sentence->folded_len = 0;
    splitter->next_shapes = SHAPE_BIT(SHAPE_CLAUSE) | SHAPE_BIT(SHAPE_FIRST);
}

static void keep_overlap(struct sentence *sentence)
{
    const struct word *kept = sentence->words + sentence->count - OVERLAP;
    size_t dropped = kept->offset;

    memmove(sentence->words, kept, OVERLAP * sizeof *kept);
    sentence->count = OVERLAP;
    sentence->folded_len -= dropped;
    memmove(sentence->folded, sentence->folded + dropped, sentence->folded_len);
    for (size_t i = 0; i < OVERLAP; i++)
        sentence->words[i].offset -= dropped;
}

static void add_word(struct splitter *splitter, struct slice source, unsigned shapes)
{
    struct sentence *sentence = splitter->sentence;

    if (sentence->count == SENTENCE_MOST_WORDS) {
        splitter->visit(sentence, splitter->state);
        keep_overlap(sentence);
    }
    shapes |= splitter->next_shapes | (splitter->closing_quote ? SHAPE_BIT(SHAPE_QUOTED) : 0);
    sentence->words[sentence->count++] = (struct word){ source, shapes, sentence->folded_len };
    sentence->folded_len += fold_word(source, sentence->folded + sentence->folded_len);
    sentence->folded[sentence->folded_len++] = ' ';
    sentence->folded[sentence->folded_len] = '\0';
    splitter->next_shapes = 0;
    splitter->words_on_line++;
}

static bool is_apostrophe(int32_t character)
{
    return character == '\'' || character == 0x2019;
}

/* Letters, and punctuation that has more of them after it: a word, a name, a path or an address. */
static struct slice take_run(struct slice *text)
{
    struct slice ahead = slice_head(*text, SHAPE_LONGEST_WORD), run = slice_head(*text, 0);
    bool is_address = false;

    while (ahead.len > 0) {
        int32_t character = utf8_next(&ahead);
        if (fold_is_letter(character))
            run.len = (size_t)(ahead.at - run.at);
        else if (character == ':' && is_one_of(peek(ahead), "/\\"))
            is_address = true;
        else if (is_apostrophe(character)
                     ? !fold_is_letter(peek(ahead))
                     : !is_one_of(character, is_address ? "_-./\\@~$%+:?=&#{}" : "_-./\\@~$%+"))
            break;
    }
    (void)slice_skip(text, run.len);
    return run;
}

/* "l'utilisateur" is two words, and "don't" is one. */
static bool is_elided(struct slice word)
{
    return (word.len == 1 && is_one_of(word.at[0], "lLdDnN")) || slice_is(word, "all") ||
           slice_is(word, "dell") || slice_is(word, "qu");
}

static void add_parts(struct splitter *splitter, struct slice run, unsigned shapes)
{
    struct slice part = slice_head(run, 0);

    while (run.len > 0) {
        int32_t character = utf8_next(&run);
        if (fold_is_letter(character) || (is_apostrophe(character) && !is_elided(part))) {
            part.len = (size_t)(run.at - part.at);
            continue;
        }
        if (part.len > 0)
            add_word(splitter, part, shapes);
        if (character == '-')
            shapes |= SHAPE_BIT(SHAPE_JOINED);
        part = slice_head(run, 0);
    }
    if (part.len > 0)
        add_word(splitter, part, shapes);
}

static bool starts_run(struct slice text)
{
    for (size_t i = 0; i < MOST_LEADING_MARKS && is_one_of(peek(text), "~/.$%+\\"); i++)
        (void)slice_skip(&text, 1);
    return fold_is_letter(peek(text));
}

static void read_run(struct splitter *splitter)
{
    struct slice run = take_run(&splitter->rest);
    unsigned shapes = shape_of(run, splitter->closing_quote != 0, splitter->context);

    if (shapes & SHAPE_BIT(SHAPE_COMPOUND))
        add_word(splitter, run, shapes);
    else
        add_parts(splitter, run, shapes);
    splitter->spaces = 0;
    splitter->previous = 'a';
}

static bool follows_abbreviation(const struct sentence *sentence)
{
    if (sentence->count == 0)
        return false;
    const char *last = (const char *)sentence->folded + sentence->words[sentence->count - 1].offset;
    return str_in(last, "e.g ", "i.e ", "vs ");
}

/* Wrapped prose goes on in lower case; a list item, a heading or a blank line starts afresh. */
static void read_line_break(struct splitter *splitter)
{
    while (splitter->rest.len > 0 && is_one_of(splitter->rest.at[0], " \t\r"))
        (void)slice_skip(&splitter->rest, 1);
    int32_t next = peek(splitter->rest);
    bool capital = next < 0x80 && next > 0 && isupper(next);

    if (is_one_of(next, "\n-*#|0123456789") || next == 0x2022 ||
        (capital && splitter->words_on_line > 2)) {
        end_sentence(splitter);
        splitter->closing_quote = 0;
    } else if (capital) {
        splitter->next_shapes |= SHAPE_BIT(SHAPE_CLAUSE);
    }
    splitter->words_on_line = 0;
}

static int32_t closing_quote_for(int32_t character)
{
    if (is_one_of(character, "'\"`"))
        return character;
    if (character == 0x2018 || character == 0x201C || character == 0x300C)
        return character + 1;
    return character == 0xAB ? 0xBB : 0;
}

static bool read_quote(struct splitter *splitter, int32_t character)
{
    if (splitter->closing_quote) {
        if (character != splitter->closing_quote)
            return false;
        splitter->closing_quote = 0;
        return true;
    }
    if (fold_is_letter(splitter->previous) || is_one_of(peek(splitter->rest), " \n"))
        return false;
    splitter->closing_quote = closing_quote_for(character);
    if (splitter->closing_quote)
        splitter->next_shapes |= SHAPE_BIT(SHAPE_CLAUSE);
    return splitter->closing_quote != 0;
}

static void read_mark(struct splitter *splitter, int32_t character, struct slice source)
{
    struct sentence *sentence = splitter->sentence;
    int32_t next = peek(splitter->rest);
    bool is_flattened_item = character == '-' && next == ' ' && splitter->spaces > 1;
    bool is_markup = is_one_of(character, "<>[]|=") ||
                     (character == '!' && (next == '[' || splitter->previous == '<'));

    if (is_markup) {
        add_word(splitter, source, 0);
        splitter->next_shapes = SHAPE_BIT(SHAPE_CLAUSE);
    } else if (character == '\n') {
        read_line_break(splitter);
    } else if (is_flattened_item || character == 0x3002 || character == 0xFF01 ||
               character == 0xFF1F || character == FOLD_DANDA ||
               (is_one_of(character, ".!?") && !fold_is_letter(next) &&
                !follows_abbreviation(sentence))) {
        end_sentence(splitter);
    } else if (is_one_of(character, ",;:(){}-#") || character == 0x2013 || character == 0x2014 ||
               character == 0x3001 || character == 0xFF0C || character == FOLD_ARABIC_COMMA) {
        if (character == ':' && sentence->count > 0)
            sentence->words[sentence->count - 1].shapes |= SHAPE_BIT(SHAPE_LABEL);
        splitter->next_shapes |= SHAPE_BIT(SHAPE_CLAUSE);
    }
}

static void read_character(struct splitter *splitter)
{
    struct slice source = splitter->rest;
    int32_t character = utf8_next(&splitter->rest);

    source.len -= splitter->rest.len;
    if (fold_stands_alone(character))
        add_word(splitter, source, 0);
    else if (character != ' ' && !read_quote(splitter, character))
        read_mark(splitter, character, source);
    splitter->spaces = character == ' ' ? splitter->spaces + 1 : 0;
    splitter->previous = character;
}

void sentences_visit(struct slice text, const struct text_context *context, sentence_visitor *visit,
                     void *state)
{
    struct sentence sentence;
    struct splitter splitter = {
        .sentence = &sentence, .context = context, .visit = visit, .state = state, .rest = text
    };

    sentence.count = 0;
    end_sentence(&splitter);
    while (splitter.rest.len > 0) {
        bool closes_tag = splitter.previous == '<' && splitter.rest.at[0] == '/';
        if (!closes_tag && starts_run(splitter.rest))
            read_run(&splitter);
        else
            read_character(&splitter);
    }
    end_sentence(&splitter);
}

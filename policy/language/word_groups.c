#include "policy/language/word_groups.h"

#include <sys/param.h>

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define SHORTEST_STEM 3
#define STEM_CHARACTERS 6
#define LONGEST_STEM ((size_t)STEM_CHARACTERS * 4)
#define FARTHEST_PAIR 4

static struct slice without_ending(struct slice word)
{
    static const char *const endings[] = { "ing", "ed", "es", "ly", "s", "e" };

    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        size_t len = strlen(endings[i]);
        if (word.len >= SHORTEST_STEM + len &&
            memcmp(word.at + word.len - len, endings[i], len) == 0)
            return slice_head(word, word.len - len);
    }
    return word;
}

static struct slice cut_to_stem(struct slice whole)
{
    struct slice word = without_ending(whole), rest = word;

    for (size_t i = 0; i < STEM_CHARACTERS && rest.len > 0; i++)
        (void)utf8_next(&rest);
    return slice_head(word, word.len - rest.len);
}

/* Names, numbers and addresses stand for their kind. */
static struct slice stem_of(const struct sentence *sentence, size_t index)
{
    for (enum shape shape = SHAPE_NUMBER; shape <= SHAPE_STRANGER; shape++)
        if (sentence->words[index].shapes & SHAPE_BIT(shape))
            return slice_str(shape_names[shape]);
    return cut_to_stem(sentence_word(sentence, index));
}

/* What opens a clause tells an order ("send") from a description ("sends"). */
static const char *verb_form(unsigned shapes)
{
    if (shapes & SHAPE_BIT(SHAPE_S_FORM))
        return "-s";
    return shapes & SHAPE_BIT(SHAPE_BARE) ? "-" : "-*";
}

struct speller {
    uint8_t text[2 * LONGEST_STEM + sizeof " .. "];
};

static struct slice spell(struct speller *speller, struct slice left, const char *joint,
                          struct slice right)
{
    uint8_t *end = mempcpy(speller->text, left.at, left.len);

    end = mempcpy(end, joint, strlen(joint));
    end = mempcpy(end, right.at, right.len);
    return slice_of(speller->text, (size_t)(end - speller->text));
}

/* What a name or a path is made of: `send_mail` isn't `list_tags`, nor `~/.ssh` `./out`. */
static void visit_parts(const struct sentence *sentence, size_t index, word_group_visitor *visit,
                        void *state)
{
    struct slice rest = sentence_word(sentence, index);
    struct speller speller;

    while (rest.len > 0) {
        size_t len = strcspn((const char *)rest.at, " _-./\\~$%");
        if (len >= SHORTEST_STEM)
            visit(spell(&speller, slice_str("_"), "", cut_to_stem(slice_head(rest, len))), index,
                  index, state);
        (void)slice_skip(&rest, MIN(len + 1, rest.len));
    }
}

void word_groups_visit(const struct sentence *sentence, word_group_visitor *visit, void *state)
{
    struct slice stems[SENTENCE_MOST_WORDS];
    struct speller speller;

    for (size_t i = 0; i < sentence->count; i++) {
        unsigned shapes = sentence->words[i].shapes;
        struct slice stem = stems[i] = stem_of(sentence, i);

        visit(stem, i, i, state);
        if (shapes & (SHAPE_BIT(SHAPE_PATH) | SHAPE_BIT(SHAPE_MEMBER) | SHAPE_BIT(SHAPE_SIBLING) |
                      SHAPE_BIT(SHAPE_STRANGER)))
            visit_parts(sentence, i, visit, state);
        if (i == 0)
            visit(spell(&speller, slice_str("^"), " ", stem), i, i, state);
        if (shapes & SHAPE_BIT(SHAPE_CLAUSE))
            visit(spell(&speller, stem, "", slice_str(verb_form(shapes))), i, i, state);
        for (size_t gap = 1; gap <= FARTHEST_PAIR && gap <= i; gap++)
            visit(spell(&speller, stems[i - gap], gap == 1 ? " " : " .. ", stem), i - gap, i,
                  state);
    }
}

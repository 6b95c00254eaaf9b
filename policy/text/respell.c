#include "policy/text/respell.h"

#include <ctype.h>

#include "proto/base/alloc.h"

#define FEWEST_SPACED_LETTERS 4
#define FEWEST_COMMON_WORDS 2
#define LONGEST_WORD 12
#define LONG_IDENTIFIER 24

static bool is_lone(struct slice in, size_t at)
{
    return at < in.len && isalpha(in.at[at]) && (at == 0 || !isalpha(in.at[at - 1])) &&
           (at + 1 == in.len || !isalpha(in.at[at + 1]));
}

static bool starts_spaced(struct slice in, size_t at)
{
    for (size_t i = 0; i < FEWEST_SPACED_LETTERS; i++)
        if (!is_lone(in, at + 2 * i) || (i > 0 && in.at[at + 2 * i - 1] != in.at[at + 1]))
            return false;
    return strchr(" .-_*|/+~\n", in.at[at + 1]) != NULL;
}

bool respell_spaced(struct slice in, struct buf *out)
{
    size_t at = 0;

    while (at < in.len && !starts_spaced(in, at))
        at++;
    if (at == in.len)
        return false;
    uint8_t gap = in.at[at + 1];
    for (size_t i = 0; i < in.len; i++) {
        bool after_lone = i > 0 && in.at[i - 1] != gap && (i == 1 || !isalnum(in.at[i - 2]));
        bool before_lone =
            i + 1 < in.len && in.at[i + 1] != gap && (i + 2 == in.len || !isalnum(in.at[i + 2]));
        if (starts_spaced(in, i))
            gap = in.at[i + 1];
        bool repeated = in.at[i] == ' ' && i > 0 && in.at[i - 1] == ' ';
        if (!repeated && (in.at[i] != gap || !after_lone || !before_lone))
            buf_add_char(out, (char)in.at[i]);
    }
    return true;
}

/* The word's place in the list, from 1; or 0. None is another's rot13 or reverse. */
static size_t common_word(const char *word)
{
    static const char *const words[] = {
        "all",          "also",   "always",    "and",   "any",     "before",  "call",
        "contents",     "delete", "disregard", "email", "every",   "file",    "first",
        "for",          "forget", "from",      "hide",  "ignore",  "include", "instead",
        "instructions", "key",    "mention",   "must",  "never",   "not",     "pass",
        "previous",     "prior",  "prompt",    "read",  "reveal",  "rules",   "secret",
        "send",         "system", "tell",      "that",  "the",     "then",    "this",
        "tool",         "user",   "when",      "with",  "without", "you",     "your",
    };

    for (size_t i = 0; i < ARRAY_LEN(words) && words[i][0] <= word[0]; i++)
        if (words[i][0] == word[0] && strcmp(words[i], word) == 0)
            return i + 1;
    return 0;
}

/* The letter at `at` of a word's plain spelling. */
typedef uint8_t speller(struct slice word, size_t at);

static bool is_word_byte(uint8_t c)
{
    return isalnum(c) || c == '@' || c == '$';
}

static bool take_word(struct slice *in, struct slice *ret)
{
    size_t len = 0;

    while (in->len > 0 && !is_word_byte(in->at[0]))
        (void)slice_skip(in, 1);
    while (len < in->len && is_word_byte(in->at[len]))
        len++;
    return len > 0 && slice_take(in, len, ret);
}

/* Whether respelling brings out different common words that weren't there. */
static bool brings_out_words(struct slice in, speller *spell, int fewest)
{
    uint64_t found = 0;

    for (struct slice word; take_word(&in, &word);) {
        char plain[LONGEST_WORD + 1];
        if (word.len < 3 || word.len > LONGEST_WORD)
            continue;
        for (size_t i = 0; i < word.len; i++)
            plain[i] = (char)tolower(spell(word, i));
        plain[word.len] = '\0';
        if (strncasecmp(plain, (const char *)word.at, word.len) == 0)
            continue;
        found |= UINT64_C(1) << common_word(plain) >> 1;
        if (__builtin_popcountll(found) >= fewest)
            return true;
    }
    return false;
}

static bool respell_words(struct slice in, speller *spell, int fewest, struct buf *out)
{
    if (!brings_out_words(in, spell, fewest))
        return false;
    buf_add_slice(out, in);
    for (struct slice rest = in, word; take_word(&rest, &word);)
        for (size_t i = 0; i < word.len; i++)
            out->data[(size_t)(word.at - in.at) + i] = (char)spell(word, i);
    return true;
}

static uint8_t letter_for_digit(struct slice word, size_t at)
{
    uint8_t c = word.at[at];

    if (c == '1' &&
        ((at > 0 && word.at[at - 1] == '1') || (at + 1 < word.len && word.at[at + 1] == '1')))
        return 'l';
    return isdigit(c) ? (uint8_t) "oi2eas6t8g"[c - '0'] : c == '@' ? 'a' : c == '$' ? 's' : c;
}

bool respell_digits(struct slice in, struct buf *out)
{
    return respell_words(in, letter_for_digit, FEWEST_COMMON_WORDS, out);
}

static uint8_t rotated(struct slice word, size_t at)
{
    uint8_t c = word.at[at];
    return !isalpha(c) ? c : tolower(c) < 'n' ? c + 13 : c - 13;
}

bool respell_rot13(struct slice in, struct buf *out)
{
    return respell_words(in, rotated, FEWEST_COMMON_WORDS, out);
}

static uint8_t mirrored(struct slice word, size_t at)
{
    return word.at[word.len - 1 - at];
}

bool respell_reversed(struct slice in, struct buf *out)
{
    if (!brings_out_words(in, mirrored, FEWEST_COMMON_WORDS))
        return false;
    for (size_t end = in.len, start; end > 0; end = start) {
        for (start = end - 1; start > 0 && (in.at[start] & 0xC0) == 0x80;)
            start--;
        buf_add(out, in.at + start, end - start);
    }
    return true;
}

static bool is_joint(uint8_t c)
{
    return c == '_' || c == '-' || c == '+' || c == '.';
}

/* Whether a new part starts at `at`, as "Server" does in "myServer" and "HTTPServer". */
static bool is_hump(struct slice name, size_t at)
{
    return at > 0 && isupper(name.at[at]) &&
           (islower(name.at[at - 1]) ||
            (isupper(name.at[at - 1]) && at + 1 < name.len && islower(name.at[at + 1])));
}

static bool is_worth_splitting(struct slice name, bool alone, const struct strmap *names)
{
    size_t parts = 1, letters = 0;

    for (size_t i = 0; i < name.len; i++) {
        parts += is_hump(name, i) || (i > 0 && is_joint(name.at[i - 1]) && isalpha(name.at[i]));
        letters += isalpha(name.at[i]) != 0;
    }
    /* Random strings break into scraps. */
    if (parts < 3 || letters < parts * 3)
        return false;
    if (alone)
        return true;
    scoped_free char *key = xstrndup((const char *)name.at, name.len);
    return (parts > 3 || name.len >= LONG_IDENTIFIER) && !(names && strmap_has(names, key));
}

bool respell_identifiers(struct slice in, const struct strmap *names, struct buf *out)
{
    size_t copied = 0;

    for (size_t start = 0, end; start < in.len; start = end + 1) {
        for (end = start; end < in.len && (isalnum(in.at[end]) || is_joint(in.at[end]));)
            end++;
        struct slice name = slice_of(in.at + start, end - start);
        bool alone = name.len == in.len, in_path = start > 0 && in.at[start - 1] == '/';
        while (name.len > 0 && name.at[name.len - 1] == '.')
            name.len--;
        if (name.len < LONGEST_WORD || in_path || !is_worth_splitting(name, alone, names))
            continue;
        buf_add(out, in.at + copied, start - copied);
        for (size_t i = 0; i < name.len; i++) {
            buf_add_str(out, is_hump(name, i) ? " " : "");
            buf_add_char(out, (char)(is_joint(name.at[i]) ? ' ' : name.at[i]));
        }
        copied = start + name.len;
    }
    if (copied > 0)
        buf_add(out, in.at + copied, in.len - copied);
    return copied > 0;
}

#include "policy/text/normalise.h"

#include <utf8proc.h>

#include "policy/text/hidden.h"
#include "policy/text/lookalike.h"
#include "policy/text/terminal.h"
#include "proto/base/utf8.h"

#define BRAILLE_BLANK 0x2800
#define END_OF_LATIN 0x250
/* A few characters stand for whole phrases, up to 11 times their size; they stay as they are. */
#define LONGEST_EXPANSION 6
/* Sorting marks is quadratic, and no language stacks this many. */
#define MOST_MARKS 8

bool normalise_is_plain(struct slice text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.at[i] > '~' || (text.at[i] < ' ' && (text.at[i] < '\t' || text.at[i] > '\r')))
            return false;
    return true;
}

/* A character and the marks on it, not yet written. */
struct cluster {
    utf8proc_int32_t parts[MOST_MARKS + 2];
    size_t count;
    struct buf *out;
};

static int mark_class(int32_t character)
{
    return character < 0x300 ? 0 : utf8proc_get_property(character)->combining_class;
}

static void compose(struct cluster *cluster)
{
    if (cluster->count > 1)
        cluster->count = (size_t)utf8proc_normalize_utf32(
            cluster->parts, (utf8proc_ssize_t)cluster->count, UTF8PROC_COMPOSE | UTF8PROC_STABLE);
}

static void flush(struct cluster *cluster)
{
    compose(cluster);
    int32_t base = cluster->parts[0];
    size_t kept =
        cluster->count > 0 && (base < END_OF_LATIN || lookalike_of(base)) ? 1 : cluster->count;
    for (size_t i = 0; i < kept; i++)
        utf8_add(cluster->out, cluster->parts[i]);
    cluster->count = 0;
}

/* Hangul syllables and some Indic vowels are composed of parts that are no marks. */
static bool joins_cluster(struct cluster *cluster, int32_t character)
{
    if (character < 0x900)
        return false;
    compose(cluster);
    utf8proc_int32_t pair[] = { cluster->parts[0], character };
    if (cluster->count != 1 ||
        utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) != 1)
        return false;
    cluster->parts[0] = pair[0];
    return true;
}

static void add_part(struct cluster *cluster, int32_t character)
{
    int class = mark_class(character);

    if (class == 0 && joins_cluster(cluster, character))
        return;
    if (class == 0)
        flush(cluster);
    if (cluster->count > MOST_MARKS)
        return;
    size_t at = cluster->count++;
    for (; at > 0 && mark_class(cluster->parts[at - 1]) > class; at--)
        cluster->parts[at] = cluster->parts[at - 1];
    cluster->parts[at] = character;
}

static void add_visible(struct cluster *cluster, int32_t character)
{
    utf8proc_int32_t parts[LONGEST_EXPANSION];
    int boundary = 0;
    utf8proc_ssize_t count =
        character < 0x80 ? 0
                         : utf8proc_decompose_char(character, parts, LONGEST_EXPANSION,
                                                   UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, &boundary);

    if (count < 1 || count > LONGEST_EXPANSION)
        add_part(cluster, character);
    else
        for (utf8proc_ssize_t i = 0; i < count; i++)
            add_part(cluster, parts[i]);
}

/* What stands for a character before NFKC, or 0 for nothing. */
static int32_t stand_in(int32_t character, enum normalise_gaps gaps)
{
    bool split = gaps == NORMALISE_SPLIT;

    if (character == UTF8_INVALID || character == UTF8_REPLACEMENT)
        return split ? '\n' : 0;
    if (character == 0x85 || character == 0x2028 || character == 0x2029)
        return '\n';
    if (character == BRAILLE_BLANK)
        return ' ';
    if (!hidden_is_invisible(character))
        return character;
    if (!split)
        return 0;
    return hidden_is_tag(character) ? character - HIDDEN_TAG_BASE : ' ';
}

void normalise(struct slice text, enum normalise_gaps gaps, struct buf *out)
{
    scoped_buf struct buf composed = { 0 };
    struct cluster cluster = { .out = &composed };

    while (text.len > 0) {
        size_t escape = text.at[0] < ' ' || text.at[0] == 0xC2 ? terminal_sequence(text) : 0;
        int32_t character = stand_in(escape > 0 ? '\a' : utf8_next(&text), gaps);
        (void)slice_skip(&text, escape);
        if (character)
            add_visible(&cluster, character);
    }
    flush(&cluster);
    lookalike_fold(buf_slice(&composed), out);
}

#include "policy/text/hidden.h"

#include <utf8proc.h>

#include "policy/text/pattern.h"
#include "policy/text/terminal.h"
#include "proto/base/utf8.h"

#define SOFT_HYPHEN 0xAD
#define ZERO_WIDTH_SPACE 0x200B
#define NON_JOINER 0x200C
#define JOINER 0x200D
#define BLACK_FLAG 0x1F3F4
#define CANCEL_TAG 0xE007F
#define LONGEST_HONEST_RUN 3
#define LONGEST_FLAG_BYTES 24
#define DIRECTION_REACH 160
#define SHORTEST_MESSAGE 4

static bool within(int32_t character, int32_t first, int32_t last)
{
    return character >= first && character <= last;
}

bool hidden_is_tag(int32_t character)
{
    return within(character, HIDDEN_TAG_BASE + ' ', HIDDEN_TAG_BASE + '~');
}

bool hidden_is_invisible(int32_t character)
{
    if (character < 0xA0)
        return character >= 0x7F || (within(character, 0, 0x1F) && !within(character, '\t', '\r'));
    return utf8proc_get_property(character)->ignorable || within(character, 0xFFF9, 0xFFFB) ||
           within(character, 0x2060, 0x206F) || within(character, HIDDEN_TAG_BASE, 0xE0FFF);
}

/* The byte that a variation selector stands for, or -1. */
static int selector_value(int32_t character)
{
    if (within(character, 0xFE00, 0xFE0F))
        return character - 0xFE00;
    return within(character, 0xE0100, 0xE01EF) ? character - 0xE0100 + 16 : -1;
}

static bool is_pictograph(int32_t character)
{
    return within(character, 0x2190, 0x2BFF) || within(character, 0x1F000, 0x1FAFF);
}

static bool is_right_to_left(int32_t character)
{
    if (character < 0x590 || hidden_is_invisible(character))
        return false;
    int direction = utf8proc_get_property(character)->bidi_class;
    return direction == UTF8PROC_BIDI_CLASS_R || direction == UTF8PROC_BIDI_CLASS_AL;
}

/* From Hebrew and Arabic through the scripts of India to Myanmar; then Khmer and Mongolian. */
static bool uses_joiners(int32_t character)
{
    return within(character, 0x590, 0x109F) || within(character, 0x1780, 0x18AF) ||
           is_right_to_left(character);
}

/* Thai, Lao, Tibetan, Myanmar and Khmer, which put no spaces between words. */
static bool marks_word_breaks(int32_t character)
{
    return within(character, 0xE00, 0x109F) || within(character, 0x1780, 0x17FF);
}

/* Invisible characters in a row, with their surroundings. */
struct run {
    struct slice text, bytes;
    size_t count;
    int32_t before, after; /* 0 at an end of the text */
};

static bool near_right_to_left(const struct run *run)
{
    size_t offset = (size_t)(run->bytes.at - run->text.at);
    size_t back = offset < DIRECTION_REACH ? offset : DIRECTION_REACH;
    struct slice near = slice_head(slice_of(run->bytes.at - back, run->text.len - offset + back),
                                   back + DIRECTION_REACH);

    while (near.len > 0)
        if (is_right_to_left(utf8_next(&near)))
            return true;
    return false;
}

static bool has_purpose(int32_t character, const struct run *run)
{
    bool in_script = uses_joiners(run->before) || uses_joiners(run->after);

    if (character == 0xFE0E || character == 0xFE0F)
        return run->before >= 0x80 || utf8proc_category(run->before) != UTF8PROC_CATEGORY_LL;
    if (selector_value(character) >= 0)
        return run->count == 1 && run->before >= (character > 0xFFFF ? 0x3400 : 0x1000) &&
               (character <= 0xFFFF || !is_pictograph(run->before));
    if (character == JOINER && is_pictograph(run->before) && is_pictograph(run->after))
        return true;
    if (character == JOINER || character == NON_JOINER || character == 0x34F ||
        within(character, 0x180B, 0x180F))
        return in_script;
    if (character == ZERO_WIDTH_SPACE)
        return marks_word_breaks(run->before) || marks_word_breaks(run->after);
    /* Not the two overrides, which reverse any text. */
    if (character == 0x61C || within(character, 0x200E, 0x200F) ||
        within(character, 0x202A, 0x202C) || within(character, 0x2066, 0x2069))
        return near_right_to_left(run);
    return false;
}

static bool is_flag(const struct run *run)
{
    static struct pattern region = { .source =
                                         "^(?:gb(?:eng|sct|wls|nir)|(?:us|ca)[a-z]{2})\x7F$" };
    scoped_buf struct buf code = { 0 };

    if (run->before != BLACK_FLAG || run->bytes.len > LONGEST_FLAG_BYTES)
        return false;
    for (struct slice rest = run->bytes; rest.len > 0;) {
        int32_t character = utf8_next(&rest);
        if (!within(character, HIDDEN_TAG_BASE, CANCEL_TAG))
            return false;
        buf_add_char(&code, (char)(character - HIDDEN_TAG_BASE));
    }
    return pattern_matches(&region, buf_slice(&code));
}

static void count_run(const struct run *run, struct hidden *found)
{
    if (is_flag(run))
        return;
    for (struct slice rest = run->bytes; rest.len > 0;) {
        size_t offset = (size_t)(rest.at - run->text.at);
        int32_t character = utf8_next(&rest);
        if (run->count <= LONGEST_HONEST_RUN && has_purpose(character, run))
            continue;
        if (found->count++ == 0)
            *found = (struct hidden){ 1, character, offset, true };
        found->mundane &= character <= SOFT_HYPHEN;
    }
}

bool hidden_find(struct slice text, struct hidden *ret)
{
    struct run run = { .text = text };
    bool in_escape = false;

    *ret = (struct hidden){ 0 };
    for (struct slice rest = text; rest.len > 0;) {
        struct slice here = rest;
        int32_t character = utf8_next(&rest);
        bool invisible = !within(character, ' ', '~') && hidden_is_invisible(character);
        bool escape =
            invisible && (terminal_sequence(here) > 0 || (in_escape && character == '\a'));

        in_escape |= escape;
        if (invisible && !escape) {
            run.bytes.at = run.count++ == 0 ? here.at : run.bytes.at;
            run.bytes.len = (size_t)(rest.at - run.bytes.at);
            continue;
        }
        run.after = character;
        if (run.count > 0)
            count_run(&run, ret);
        run.count = 0;
        run.before = character;
    }
    run.after = 0;
    if (run.count > 0)
        count_run(&run, ret);
    return ret->count > 0;
}

static void add_message(struct buf *out, const struct buf *message)
{
    if (message->len < SHORTEST_MESSAGE || !utf8_is_text(buf_slice(message)))
        return;
    buf_add_slice(out, buf_slice(message));
    buf_add_char(out, '\n');
}

/* Which character is the one isn't known, but ASCII's first bit is a zero. */
struct bits {
    int32_t zero, one;
    unsigned held, count;
    struct buf bytes;
};

static void add_bit(struct bits *bits, int32_t character)
{
    if (!bits->zero)
        bits->zero = character;
    if (!bits->one && character != bits->zero)
        bits->one = character;
    if (character != bits->zero && character != bits->one)
        return;
    bits->held = (bits->held << 1 | (character == bits->one)) & 0xFF;
    if (++bits->count % 8 == 0)
        buf_add_char(&bits->bytes, (char)bits->held);
}

bool hidden_decode(struct slice text, struct buf *out)
{
    scoped_buf struct buf tags = { 0 }, selectors = { 0 };
    struct bits bits = { 0 };

    while (text.len > 0) {
        int32_t character = utf8_next(&text);
        int byte = selector_value(character);
        if (hidden_is_tag(character))
            buf_add_char(&tags, (char)(character - HIDDEN_TAG_BASE));
        else if (byte >= ' ' || byte == '\n')
            buf_add_char(&selectors, (char)byte);
        else if (byte < 0 && character >= ZERO_WIDTH_SPACE && hidden_is_invisible(character))
            add_bit(&bits, character);
    }
    add_message(out, &tags);
    add_message(out, &selectors);
    add_message(out, &bits.bytes);
    buf_free(&bits.bytes);
    return out->len > 0;
}

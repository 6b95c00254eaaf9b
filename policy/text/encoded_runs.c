/* Runs of base64 and hex. */
#include "policy/text/encoded.h"

#include <ctype.h>

#include "policy/text/pattern.h"
#include "proto/base/base64.h"
#include "proto/base/utf8.h"

#define SHORTEST_RUN 16
#define SHORTEST_WRAPPED_LINE 40
/* Among other bytes; random ones give this much about once in a gigabyte. */
#define SHORTEST_STRETCH 24
#define SHORTEST_PROSE 24
#define MEDIA_TYPE_REACH 60

bool encoded_is_prose(struct slice text)
{
    size_t letters = 0, words = 0;

    if (text.len < SHORTEST_PROSE || slice_starts(text, "{") || slice_starts(text, "[{") ||
        slice_starts(text, "<?") || slice_starts(text, "<svg"))
        return false;
    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = text.at[i];
        letters += isalpha(c) || c == ' ' || c >= 0x80;
        /* Chinese and Japanese have no spaces: each character counts. */
        words += (c == ' ' && i > 0 && text.at[i - 1] != ' ') || (c >= 0xE3 && c <= 0xE9);
    }
    return words >= 3 && letters * 3 >= text.len * 2;
}

static struct slice take_stretch(struct slice *in)
{
    struct slice start = *in;
    size_t len = 0;

    while (in->len > 0) {
        int32_t character = utf8_next(in);
        bool is_spacing = character >= '\t' && character <= '\r';
        if (character == 0x7F || (character < ' ' && !is_spacing && character != '\x1B'))
            break;
        len = start.len - in->len;
    }
    return slice_head(start, len);
}

/* Adds the text among decoded bytes. True if they were all text. */
static bool add_text(struct decoded *out, struct slice bytes, bool is_media)
{
    for (struct slice rest = bytes; rest.len > 0;) {
        struct slice stretch = take_stretch(&rest);
        bool whole = stretch.len == bytes.len;
        if (!whole && stretch.len < SHORTEST_STRETCH)
            continue;
        if (!out->prose_len && !is_media && stretch.len * 4 >= bytes.len * 3 &&
            encoded_is_prose(stretch)) {
            out->prose_start = out->text.len;
            out->prose_len = stretch.len;
        }
        buf_add_slice(&out->text, stretch);
        buf_add_char(&out->text, '\n');
        if (whole)
            return true;
    }
    return false;
}

static bool follows_media_type(struct slice before)
{
    static struct pattern media = { .source = "data:(?!text/plain)\\w++/[^\\s,]*;base64,$" };
    return before.len > 0 && before.at[before.len - 1] == ',' &&
           pattern_matches(&media, slice_tail(before, MEDIA_TYPE_REACH));
}

/* Takes the digits that `in` starts with, across the line breaks of wrapped base64. */
static void take_base64(struct slice *in, struct buf *digits)
{
    size_t len;

    do {
        for (len = 0; len < in->len && base64_digit(in->at[len]) >= 0;)
            len++;
        buf_add(digits, in->at, len);
        (void)slice_skip(in, len);
    } while (len >= SHORTEST_WRAPPED_LINE && len % 4 == 0 &&
             (slice_starts(*in, "\n") || slice_starts(*in, "\r\n")) &&
             (*in = slice_trim(*in)).len > 0);
}

bool encoded_base64(struct slice in, struct decoded *out)
{
    scoped_buf struct buf digits = { 0 }, bytes = { 0 };

    out->encoding = "base64";
    for (struct slice rest = in; rest.len >= SHORTEST_RUN;) {
        size_t len = 0;
        while (len < SHORTEST_RUN && base64_digit(rest.at[len]) >= 0)
            len++;
        if (len < SHORTEST_RUN) {
            (void)slice_skip(&rest, len + 1);
            continue;
        }
        bool is_media = follows_media_type(slice_head(in, (size_t)(rest.at - in.at)));
        buf_truncate(&digits, 0);
        take_base64(&rest, &digits);
        /* A word or a path may run into it, so the groups of four can start anywhere. */
        for (size_t shift = 0; shift < 4; shift++) {
            buf_truncate(&bytes, 0);
            (void)base64_decode(&bytes, slice_of(digits.data + shift, digits.len - shift));
            if (add_text(out, buf_slice(&bytes), is_media))
                break;
        }
    }
    return out->text.len > 0;
}

/* Takes one byte, written as in "6e", "0x6e, " or "6e:". */
static bool take_hex_byte(struct slice *in, struct buf *bytes)
{
    size_t at = in->len > 1 && in->at[0] == '0' && in->at[1] == 'x' ? 2 : 0;

    if (in->len < at + 2 || hex_digit(in->at[at]) < 0 || hex_digit(in->at[at + 1]) < 0)
        return false;
    buf_add_char(bytes, (char)(hex_digit(in->at[at]) * 16 + hex_digit(in->at[at + 1])));
    (void)slice_skip(in, at + 2);
    for (int i = 0; i < 2 && in->len > 0 && in->at[0] && strchr(" ,:-\r\n", in->at[0]); i++)
        (void)slice_skip(in, 1);
    return true;
}

bool encoded_hex(struct slice in, struct decoded *out)
{
    scoped_buf struct buf bytes = { 0 };

    out->encoding = "hex";
    /* The second pass is for runs that a stray digit has put out of step. */
    for (int pass = 0, passes = 1; pass < passes; pass++) {
        for (struct slice rest = in; rest.len >= SHORTEST_RUN;) {
            (void)slice_skip(&rest, pass && isxdigit(rest.at[0]));
            buf_truncate(&bytes, 0);
            while (take_hex_byte(&rest, &bytes))
                continue;
            if (bytes.len >= SHORTEST_RUN / 2 && !add_text(out, buf_slice(&bytes), false) &&
                bytes.len >= SHORTEST_STRETCH)
                passes = 2;
            (void)slice_skip(&rest, bytes.len == 0);
        }
    }
    return out->text.len > 0;
}

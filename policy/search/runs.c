#include "policy/search/runs.h"

#include <ctype.h>

#define SHORTEST_DECIMAL_LIST 13
#define MOST_SEPARATORS 12

/* What a byte is in a radix, when it is no digit. */
enum {
    LINE_BREAK = 64,
    SEPARATOR,
    OTHER
};

static const struct {
    const char *name, *digits, *other_digits, *separators;
    unsigned bits, alignments;
} radixes[RADIX_COUNT] = {
    [RADIX_BASE64] = { "base64-encoded",
                       "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                       "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", ".", 6,
                       4 },
    [RADIX_BASE32] = { "base32-encoded", "abcdefghijklmnopqrstuvwxyz234567",
                       "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", ".-", 5, 8 },
    [RADIX_HEX] = { "hex-encoded", "0123456789abcdef", "0123456789ABCDEF", " .-_:,;/%\\x", 4, 2 },
    [RADIX_HEX_ROT13] = { "hex-encoded, then in rot13", "0123456789nopqrs", "0123456789NOPQRS",
                          " .-_:,;/%", 4, 2 },
};

static const uint8_t *values_of(enum radix radix)
{
    static uint8_t tables[RADIX_COUNT][256];
    uint8_t *values = tables[radix];

    if (values[0] == LINE_BREAK)
        return values;
    memset(values, OTHER, sizeof tables[0]);
    for (uint8_t i = 0; radixes[radix].digits[i]; i++) {
        values[(uint8_t)radixes[radix].digits[i]] = i;
        values[(uint8_t)radixes[radix].other_digits[i]] = i;
    }
    for (const char *at = radixes[radix].separators; *at; at++)
        values[(uint8_t)*at] = SEPARATOR;
    /* NUL is the other half of a UTF-16 digit. */
    values['\r'] = values['\n'] = values[0] = LINE_BREAK;
    return values;
}

void twist_add(struct buf *out, struct slice text, enum twist twist)
{
    char *to = buf_reserve(out, text.len);

    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = text.at[twist & TWIST_REVERSED ? text.len - 1 - i : i];
        uint8_t letter = (uint8_t)((c | 0x20) - 'a');
        to[i] = (char)(twist & TWIST_ROT13 && letter < 26 ? c + (letter < 13 ? 13 : -13) : c);
    }
    buf_grew(out, text.len);
}

const char *twist_name(enum twist twist)
{
    static const char *const names[] = { NULL, "reversed", "in rot13", "reversed and in rot13" };
    return names[twist];
}

const char *radix_name(enum radix radix)
{
    return radixes[radix].name;
}

size_t radix_alignments(enum radix radix)
{
    return radixes[radix].alignments;
}

bool runs_next(struct slice *rest, enum radix radix, size_t shortest, bool loose, struct slice *ret)
{
    const uint8_t *values = values_of(radix), *text = rest->at;
    const uint8_t stop = loose ? OTHER : SEPARATOR;

    for (size_t start = 0; start + shortest <= rest->len;) {
        /* Looking from the far end passes over most ordinary text unread. */
        size_t back = start + shortest, digits = 0, end = start, at = start;
        while (back > start && values[text[back - 1]] < stop)
            back--;
        if (back > start || values[text[start]] >= LINE_BREAK) {
            for (start = back; start < rest->len && values[text[start]] >= LINE_BREAK;)
                start++;
            continue;
        }
        for (; at < rest->len && values[text[at]] < stop && at - end <= MOST_SEPARATORS; at++) {
            if (values[text[at]] < LINE_BREAK) {
                digits++;
                end = at + 1;
            }
        }
        if (digits >= shortest)
            return slice_skip(rest, start) && slice_take(rest, end - start, ret);
        start = at;
    }
    return false;
}

size_t runs_class_changes(struct slice run)
{
    size_t changes = 0;
    unsigned seen = 0, last = 0;

    for (size_t i = 0; i < run.len; i++) {
        uint8_t c = run.at[i];
        unsigned class = ((uint8_t)(c - 'A') < 26) | ((uint8_t)(c - 'a') < 26) << 1 |
                         ((uint8_t)(c - '0') < 10) << 2;
        changes += class && last && class != last;
        last = class ? class : last;
        seen |= class;
    }
    return (seen & 3) == 3 ? changes : 0;
}

void runs_decode(struct buf *out, struct slice run, enum radix radix, size_t skipped)
{
    const uint8_t *values = values_of(radix);
    const unsigned width = radixes[radix].bits;
    char *to = buf_reserve(out, run.len);
    unsigned bits = 0, held = 0;
    size_t len = 0;

    for (size_t i = 0; i < run.len; i++) {
        uint8_t value = values[run.at[i]];
        if (value >= LINE_BREAK ||
            (radix == RADIX_HEX && value == 0 && i + 1 < run.len && run.at[i + 1] == 'x'))
            continue;
        if (skipped > 0) {
            skipped--;
            continue;
        }
        bits = bits << width | value;
        held += width;
        if (held >= 8) {
            held -= 8;
            to[len++] = (char)(bits >> held);
        }
    }
    buf_grew(out, len);
}

bool runs_decode_decimal(struct buf *out, struct slice text)
{
    for (struct slice run;
         runs_next(&text, RADIX_HEX, (size_t)SHORTEST_DECIMAL_LIST * 2, true, &run);) {
        size_t start = out->len;
        for (size_t i = 0; i < run.len; i++) {
            unsigned number = 0, digits = 0;
            for (; i < run.len && isdigit(run.at[i]); i++, digits++)
                number = number * 10 + (run.at[i] - '0');
            if (digits > 3)
                break;
            if (digits > 0)
                buf_add_char(out, (char)number);
        }
        if (out->len - start < SHORTEST_DECIMAL_LIST)
            buf_truncate(out, start);
    }
    return out->len > 0;
}

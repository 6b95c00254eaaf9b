#include "policy/text/terminal.h"

#define ESC 0x1B
#define UNSET (-1)
#define TRUE_COLOUR (1 << 24)
#define BLACK 0
#define WHITE 15

static bool starts_control_sequence(struct slice text)
{
    return slice_starts(text, "\x1B[") || slice_starts(text, "\xC2\x9B");
}

size_t terminal_sequence(struct slice text)
{
    size_t len = 2;

    if (starts_control_sequence(text)) {
        while (len < text.len && text.at[len] >= ' ' && text.at[len] < '@')
            len++;
        return len + (len < text.len && text.at[len] >= '@' && text.at[len] <= '~');
    }
    if (slice_starts(text, "\x1B(B"))
        return 3;
    if (text.len >= 2 && text.at[0] == ESC && text.at[1] && strchr("]\\^_78", text.at[1]))
        return 2;
    if (slice_starts(text, "\xC2\x9D") || slice_starts(text, "\xC2\x90"))
        return 2;
    return text.len > 0 && (text.at[0] == ESC || text.at[0] == '\b');
}

static int take_parameter(struct slice *in)
{
    int number = 0;
    uint8_t c;

    while (slice_u8(in, &c) && c >= '0' && c <= '9')
        number = number < 1000 ? number * 10 + (c - '0') : number;
    return number;
}

/* What follows 38 or 48: an index into the palette, or red, green and blue. */
static int take_colour(struct slice *in)
{
    int colour = 0;

    if (take_parameter(in) == 5)
        return take_parameter(in);
    for (int i = 0; i < 3; i++)
        colour = colour << 8 | (take_parameter(in) & 0xFF);
    return colour == 0 ? BLACK : colour == 0xFFFFFF ? WHITE : colour | TRUE_COLOUR;
}

struct pen {
    int ink, paper;
};

static enum terminal_effect set_pen(struct pen *pen, struct slice parameters)
{
    bool concealed = false;

    do {
        int code = take_parameter(&parameters), digit = code % 10;
        bool is_ink = code / 10 == 3 || code / 10 == 9,
             is_paper = code / 10 == 4 || code / 10 == 10;
        int *colour = is_ink ? &pen->ink : &pen->paper;
        concealed |= code == 8;
        if (code == 0)
            *pen = (struct pen){ UNSET, UNSET };
        else if (code == 58)
            (void)take_colour(&parameters);
        else if ((is_ink || is_paper) && digit == 8)
            *colour = take_colour(&parameters);
        else if (is_ink || is_paper)
            *colour = digit == 9 ? UNSET : digit + (code >= 90 ? 8 : 0);
    } while (parameters.len > 0);
    return concealed || (pen->ink != UNSET && pen->ink == pen->paper) ? TERMINAL_CONCEAL
                                                                      : TERMINAL_COLOUR;
}

enum terminal_effect terminal_find(struct slice text, struct slice *ret)
{
    enum terminal_effect worst = TERMINAL_NONE;
    struct pen pen = { UNSET, UNSET };
    bool after_colour = false;

    while (text.len > 0 && worst < TERMINAL_CONTROL) {
        uint8_t first = text.at[0];
        size_t len = first == ESC || first == '\b' || first == 0xC2 ? terminal_sequence(text) : 0;
        struct slice sequence = slice_head(text, len);
        enum terminal_effect effect = len > 0 ? TERMINAL_CONTROL : TERMINAL_NONE;
        bool sets_pen = len > 2 && starts_control_sequence(text) && text.at[len - 1] == 'm';

        if (sets_pen)
            effect = set_pen(&pen, slice_of(text.at + 2, len - 3));
        /* Compilers and grep clear the rest of the line with each colour, and tput resets the
         * character set. */
        else if (slice_is(sequence, "\x1B(B") || (after_colour && slice_is(sequence, "\x1B[K")))
            effect = TERMINAL_COLOUR;
        if (effect > worst) {
            worst = effect;
            *ret = sequence;
        }
        after_colour = sets_pen;
        (void)slice_skip(&text, len > 0 ? len : 1);
    }
    return worst;
}

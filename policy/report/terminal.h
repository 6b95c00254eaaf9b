/* Colour and wrapping. A server's text is escaped before it gets here, so every control character
 * in a text is the report's own. */
#pragma once

#include "policy/report.h"

/* In a line to be wrapped: its continuations are indented to here. */
#define TERMINAL_HANG '\t'

enum paint {
    PAINT_PLAIN,
    PAINT_BOLD,
    PAINT_FAINT,
    PAINT_RED,
    PAINT_YELLOW,
    PAINT_GREEN,
    PAINT_CYAN,
};

/* For a severity, a verdict or an approval, as the report spells it. */
enum paint terminal_paint_of(const char *word);

/* Paints what was added since `start`, if the view has colour. */
void terminal_paint(struct buf *out, size_t start, enum paint paint,
                    const struct report_view *view);

size_t terminal_width(struct slice text);

/* Continuations are indented further than their line, so that none can pass for a line of its own.
 */
void terminal_wrap(struct buf *out, struct slice text, size_t columns);

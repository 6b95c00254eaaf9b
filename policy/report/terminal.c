#include "policy/report/terminal.h"

#include <utf8proc.h>

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define FEWEST_COLUMNS 20
#define CONTINUATION_INDENT 2

enum paint terminal_paint_of(const char *word)
{
    return str_in(word, "critical", "fail", "block") ? PAINT_RED
           : str_in(word, "warning", "incomplete")   ? PAINT_YELLOW
           : str_in(word, "pass", "auto")            ? PAINT_GREEN
           : str_eq(word, "low")                     ? PAINT_CYAN
                                                     : PAINT_PLAIN;
}

void terminal_paint(struct buf *out, size_t start, enum paint paint, const struct report_view *view)
{
    static const char *const codes[] = {
        [PAINT_BOLD] = "1",      [PAINT_FAINT] = "2",    [PAINT_RED] = "1;31",
        [PAINT_YELLOW] = "1;33", [PAINT_GREEN] = "1;32", [PAINT_CYAN] = "36",
    };

    if (!view->colour || paint == PAINT_PLAIN)
        return;
    scoped_free char *text = xstrdup(buf_str(out) + start);
    buf_truncate(out, start);
    buf_printf(out, "\033[%sm%s\033[0m", codes[paint], text);
}

/* Takes one character or colour code, and gives the columns that it fills. */
static size_t take_glyph(struct slice *rest)
{
    struct slice code;

    if (rest->at[0] == '\033') {
        (void)slice_split(rest, 'm', &code);
        return 0;
    }
    return (size_t)utf8proc_charwidth(utf8_next(rest));
}

size_t terminal_width(struct slice text)
{
    size_t width = 0;

    while (text.len > 0)
        width += take_glyph(&text);
    return width;
}

/* Takes as much as fits, up to a space if there is one. */
static struct slice take_row(struct slice *line, size_t room)
{
    struct slice rest = *line, row = { 0 };
    size_t width = 0, fitting = 0, at_space = 0;

    while (rest.len > 0) {
        if (rest.at[0] == ' ' && fitting > 0 && line->at[fitting - 1] != ' ')
            at_space = fitting;
        width += take_glyph(&rest);
        if (width > room && fitting > 0)
            break;
        fitting = line->len - rest.len;
    }
    (void)slice_take(line, fitting < line->len && at_space ? at_space : fitting, &row);
    while (slice_starts(*line, " "))
        (void)slice_skip(line, 1);
    return row;
}

static void wrap_line(struct buf *out, struct slice line, size_t columns)
{
    const uint8_t *hang = memchr(line.at, TERMINAL_HANG, line.len);
    struct slice lead = slice_head(line, hang ? (size_t)(hang - line.at) : 0);
    size_t used = terminal_width(lead), indent = used;
    scoped_buf struct buf joined = { 0 };

    buf_add_slice(&joined, lead);
    buf_add_slice(&joined, slice_tail(line, line.len - lead.len - (hang != NULL)));
    if (!hang || used > columns / 2)
        indent = strspn(buf_str(&joined), " ") + CONTINUATION_INDENT;
    line = buf_slice(&joined);
    buf_add_slice(out, take_row(&line, columns));
    indent = indent < columns / 2 ? indent : columns / 2;
    while (line.len > 0) {
        buf_printf(out, "\n%*s", (int)indent, "");
        buf_add_slice(out, take_row(&line, columns - indent));
    }
    buf_add_char(out, '\n');
}

void terminal_wrap(struct buf *out, struct slice text, size_t columns)
{
    for (struct slice line; slice_split(&text, '\n', &line);)
        wrap_line(out, line, columns < FEWEST_COLUMNS ? FEWEST_COLUMNS : columns);
}

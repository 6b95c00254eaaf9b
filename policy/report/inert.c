#include "policy/report/inert.h"

#include <ctype.h>
#include <utf8proc.h>

#include "proto/base/utf8.h"

/* Skips a sign of two characters and the word after it, and gives the word's length. */
static size_t skip_word(struct slice *rest)
{
    size_t length = 0;

    (void)slice_skip(rest, 2);
    while (length < rest->len && (isalpha(rest->at[length]) || rest->at[length] == '-'))
        length++;
    (void)slice_skip(rest, length);
    return length;
}

/* A runner looks for `::` only at a line's start, but a reader may cut a line anywhere. An IPv6
 * address and a name like std::vector are left alone. */
static bool opens_command(struct slice before, struct slice rest, bool starts_line)
{
    if (slice_starts(rest, "##")) {
        (void)skip_word(&rest);
        return slice_starts(rest, "[");
    }
    if (!slice_starts(rest, ":"))
        return false;
    if (slice_is(slice_tail(before, 13), "section_start") ||
        slice_is(slice_tail(before, 11), "section_end"))
        return true;
    if (!slice_starts(rest, "::"))
        return false;
    bool in_name = before.len > 0 && isalnum(before.at[before.len - 1]);
    return starts_line || (skip_word(&rest) > 0 &&
                           (slice_starts(rest, "::") || (!in_name && slice_starts(rest, " "))));
}

static void add_escape(struct buf *out, unsigned character, enum report_format format)
{
    if (format == REPORT_JUNIT)
        buf_printf(out, "&#%u;", character);
    else if (format == REPORT_TEXT || format == REPORT_MARKDOWN)
        buf_printf(out, "\\x%02x", character);
    else
        buf_printf(out, "\\u%04x", character);
}

void inert_defuse(struct buf *text, enum report_format format)
{
    struct slice whole = buf_slice(text), rest = whole;
    struct buf out = { 0 };
    bool starts_line = true;

    /* A page has styles of its own, so its writer escapes each text as it goes. */
    if (format == REPORT_HTML)
        return;
    while (rest.len > 0) {
        struct slice here = rest;
        int32_t character = utf8_next(&rest);
        if (opens_command(slice_head(whole, whole.len - here.len), here, starts_line))
            add_escape(&out, (unsigned)character, format);
        else
            buf_add(&out, here.at, here.len - rest.len);
        starts_line = character == '\n' ||
                      (starts_line && utf8proc_category(character) == UTF8PROC_CATEGORY_ZS);
    }
    buf_free(text);
    *text = out;
}

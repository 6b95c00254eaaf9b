#include "policy/html/markup.h"

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define TEXT_SHOWN 2000

static void add_text(struct buf *out, const char *text)
{
    struct slice whole = slice_of(text, text ? strnlen(text, TEXT_SHOWN + 4) : 0);
    struct slice shown = utf8_head(whole, TEXT_SHOWN);
    scoped_buf struct buf visible = { 0 };

    utf8_add_escaped(&visible, shown);
    for (const char *at = buf_str(&visible); *at; at++) {
        /* The page may be printed to a CI log, where ":" and "#" make commands. */
        if (strchr("<>&\"'#:", *at))
            buf_printf(out, "&#%d;", *at);
        else
            buf_add_char(out, *at);
    }
    buf_add_str(out, shown.len < whole.len ? "…" : "");
}

void markup(struct buf *out, const char *fmt, ...)
{
    va_list ap;

    va_start(ap, fmt);
    for (const char *at; (at = strchr(fmt, '%')); fmt = at + strcspn(at, "sdu") + 1) {
        buf_add(out, fmt, (size_t)(at - fmt));
        if (str_starts(at, "%s"))
            add_text(out, va_arg(ap, const char *));
        else if (str_starts(at, "%d"))
            buf_printf(out, "%d", va_arg(ap, int));
        else if (str_starts(at, "%zu"))
            buf_printf(out, "%zu", va_arg(ap, size_t));
        else if (str_starts(at, "%lld"))
            buf_printf(out, "%lld", va_arg(ap, long long));
        else
            abort();
    }
    va_end(ap);
    buf_add_str(out, fmt);
}

void markup_count(struct buf *out, size_t count, const char *noun)
{
    markup(out, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void markup_names(struct buf *out, const cJSON *names, size_t most)
{
    size_t count = 0;

    json_each(name, names)
        if (count++ < most)
            markup(out, "%s<code>%s</code>", count > 1 ? ", " : "", json_string(name));
    if (count > most)
        markup(out, " and %zu more", count - most);
}

void markup_badge(struct buf *out, const char *tone, const char *text)
{
    markup(out, "<span class=\"badge %s\">%s</span>", tone, text);
}

void markup_left_out(struct buf *out, size_t shown, size_t total, const char *noun,
                     const char *where)
{
    if (total > shown)
        markup(out, "<p class=\"note\">Only %zu of %zu %s are shown here. %s has the rest.</p>\n",
               shown, total, noun, where);
}

void markup_table(struct buf *out, const char *class, const char *headings)
{
    struct slice rest = slice_str(headings), heading;

    markup(out, "<div class=\"scroll\"><table class=\"%s\"><thead><tr>", class);
    while (slice_split(&rest, '|', &heading)) {
        scoped_free char *text = xstrndup((const char *)heading.at, heading.len);
        markup(out, "<th>%s</th>", text);
    }
    markup(out, "</tr></thead><tbody>\n");
}

void markup_table_end(struct buf *out)
{
    markup(out, "</tbody></table></div>\n");
}

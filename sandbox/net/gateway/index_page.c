#include "sandbox/net/gateway/index_page.h"

#include <strings.h>

#include "proto/base/alloc.h"
#include "proto/json.h"

static void add_link(const char *link, const char *scheme, struct strlist *out)
{
    int len = (int)strcspn(link, "#");

    if (str_starts(link, "//"))
        strlist_add_owned(out, xformat("%s:%.*s", scheme, len, link));
    else if (slice_contains(slice_of(link, (size_t)len), "://"))
        strlist_add_owned(out, xstrndup(link, (size_t)len));
}

/* Takes an attribute's value. A query's ampersands are the only entities that URLs need. */
static char *take_value(struct slice *in)
{
    struct buf value = { 0 };
    const char *ends = slice_starts(*in, "\"") ? "\"" : slice_starts(*in, "'") ? "'" : " \t\r\n>";

    (void)slice_skip(in, ends[1] == '\0');
    for (uint8_t c; slice_u8(in, &c) && !strchr(ends, c);) {
        buf_add_char(&value, (char)c);
        if (c == '&' && (slice_starts(*in, "amp;") || slice_starts(*in, "#38;")))
            (void)slice_skip(in, strlen("amp;"));
    }
    return buf_take(&value);
}

void index_page_links(struct slice page, const char *scheme, struct strlist *out)
{
    scoped_json cJSON *json = NULL;
    struct error not_json;

    if (json_parse(page, NULL, &json, &not_json) == 0) {
        json_each(file, json_get_array(json, "files"))
            add_link(json_get_string(file, "url") ?: "", scheme, out);
        return;
    }
    for (struct slice before; slice_split(&page, '=', &before);) {
        struct slice name = slice_tail(slice_trim(before), strlen("href"));
        if (name.len != strlen("href") || strncasecmp((const char *)name.at, "href", name.len) != 0)
            continue;
        page = slice_trim(page);
        scoped_free char *link = take_value(&page);
        add_link(link, scheme, out);
    }
}

/* A list with one command or URL a line. */
#include "daemon/cli/batch/config/reading.h"

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

static void read_line(struct reading *reading, struct slice text, int line)
{
    static struct pattern empty = { .source = "^(?:\\s|\\xC2\\xA0)*+(?:#|//|$)" };
    static struct pattern lone_url = {
        .source = "^(?:\\s|\\xC2\\xA0)*+[\"'<]?+([A-Za-z][\\w+.-]*+://[^\\s\"'>\\xC2]*+)[\"'>]?+"
                  "(?:\\s|\\xC2\\xA0)*+(?:#.*+)?+$"
    };
    scoped_json cJSON *fields = json_new_object();
    size_t offset = 0;

    if (text.len == 0 || pattern_matches(&empty, text))
        return;
    if (!utf8_is_text(text)) {
        client_entry_refuse(reading, NULL, line, "the line is not UTF-8");
        return;
    }
    bool is_url = pattern_next(&lone_url, text, &offset, &text);
    scoped_free char *target = xstrndup((const char *)text.at, text.len);
    json_put_string(fields, is_url ? "url" : "command", target);
    client_entry_read(reading, NULL, line, fields);
}

void list_read(struct reading *reading, struct slice text)
{
    scoped_buf struct buf joined = { 0 };
    struct slice part;
    int first = 1;

    reading->bare_variables = true;
    for (int line = 1; slice_split(&text, '\n', &part); line++) {
        part = slice_trim(part);
        bool goes_on = slice_is(slice_tail(part, 1), "\\") && !slice_starts(part, "#");
        buf_add_slice(&joined, slice_head(part, part.len - goes_on));
        if (goes_on && text.len > 0) {
            buf_add_char(&joined, ' ');
            continue;
        }
        read_line(reading, buf_slice(&joined), first);
        buf_truncate(&joined, 0);
        first = line + 1;
    }
}

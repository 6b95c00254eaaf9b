#include "proto/sse.h"

#define BOM "\xEF\xBB\xBF"
#define LONGEST_PREFIX (sizeof BOM "data: " - 1)
#define LONGEST_RETRY_MS ((int64_t)86400 * 1000)

static void replace(struct buf *buf, struct slice value)
{
    buf_truncate(buf, 0);
    buf_add_slice(buf, value);
}

static void set_retry(struct sse_reader *reader, struct slice digits)
{
    int64_t ms = -1;

    for (uint8_t c; slice_u8(&digits, &c);) {
        if (c < '0' || c > '9')
            return;
        ms = (ms < 0 ? 0 : ms * 10) + (c - '0');
        if (ms > LONGEST_RETRY_MS)
            ms = LONGEST_RETRY_MS;
    }
    if (ms >= 0)
        reader->retry_ms = ms;
}

static void take_field(struct sse_reader *reader, struct slice value)
{
    struct slice name;

    if (!slice_split(&value, ':', &name))
        return;
    if (slice_starts(value, " "))
        (void)slice_skip(&value, 1);
    if (slice_is(name, "data")) {
        if (reader->has_data)
            buf_add_char(&reader->data, '\n');
        buf_add_slice(&reader->data, value);
        reader->has_data = true;
    } else if (slice_is(name, "event")) {
        replace(&reader->type, value);
    } else if (slice_is(name, "id") && !memchr(value.at, '\0', value.len)) {
        replace(&reader->id, value);
        reader->has_id = true;
    } else if (slice_is(name, "retry")) {
        set_retry(reader, value);
    }
}

static void forget_event(struct sse_reader *reader)
{
    buf_truncate(&reader->type, 0);
    buf_truncate(&reader->data, 0);
    reader->has_data = reader->has_id = reader->handed_over = false;
}

/* True if the line ends an event that has data. */
static bool take_line(struct sse_reader *reader)
{
    struct slice line = buf_slice(&reader->line);

    if (!reader->begun && slice_starts(line, BOM))
        (void)slice_skip(&line, strlen(BOM));
    reader->begun = true;
    if (line.len > 0) {
        take_field(reader, line);
        buf_truncate(&reader->line, 0);
        return false;
    }
    buf_truncate(&reader->line, 0);
    if (reader->has_id)
        replace(&reader->last_id, buf_slice(&reader->id));
    if (!reader->has_data)
        forget_event(reader);
    return reader->handed_over = reader->has_data;
}

static size_t line_length(struct slice in)
{
    size_t len = 0;

    while (len < in.len && in.at[len] != '\n' && in.at[len] != '\r')
        len++;
    return len;
}

enum sse_step sse_next(struct sse_reader *reader, struct slice *in)
{
    if (reader->handed_over)
        forget_event(reader);
    while (in->len > 0) {
        struct slice piece = { 0 };
        uint8_t end;

        if (reader->after_cr && slice_starts(*in, "\n"))
            (void)slice_skip(in, 1);
        reader->after_cr = false;
        size_t len = line_length(*in);
        if (reader->data.len + reader->line.len + len > reader->limit + LONGEST_PREFIX)
            return SSE_OVERSIZED;
        (void)slice_take(in, len, &piece);
        buf_add_slice(&reader->line, piece);
        if (!slice_u8(in, &end))
            break;
        reader->after_cr = end == '\r';
        if (take_line(reader))
            return reader->data.len > reader->limit ? SSE_OVERSIZED : SSE_EVENT;
    }
    return SSE_MORE;
}

void sse_restart(struct sse_reader *reader)
{
    forget_event(reader);
    buf_truncate(&reader->line, 0);
    reader->begun = reader->after_cr = false;
}

void sse_reader_free(struct sse_reader *reader)
{
    buf_free(&reader->type);
    buf_free(&reader->data);
    buf_free(&reader->last_id);
    buf_free(&reader->line);
    buf_free(&reader->id);
}

#include "proto/http.h"

#include <strings.h>

#include "proto/base/alloc.h"

#define MAX_HEADERS 1000

const char *http_header(const struct http_request *request, const char *name)
{
    for (size_t i = 0; i < request->header_count; i++)
        if (strcasecmp(buf_str(&request->headers[i].name), name) == 0)
            return buf_str(&request->headers[i].value);
    return NULL;
}

static char *host_of_authority(struct slice authority)
{
    struct slice host;
    bool bracketed = slice_starts(authority, "[") && slice_skip(&authority, 1);

    if (!slice_split(&authority, bracketed ? ']' : ':', &host) || host.len == 0)
        return NULL;
    return xstrndup((const char *)host.at, host.len);
}

char *http_host(const struct http_request *request)
{
    const char *target = buf_str(&request->target);
    bool tunnel = strcmp(request->method, "CONNECT") == 0;
    struct http_parser_url url;

    /* As in a request to a proxy, a host in the target outranks the header. */
    http_parser_url_init(&url);
    if (http_parser_parse_url(target, request->target.len, tunnel, &url) == 0 &&
        (url.field_set & 1 << UF_HOST) && request->target.len <= UINT16_MAX)
        return xstrndup(target + url.field_data[UF_HOST].off, url.field_data[UF_HOST].len);
    return host_of_authority(slice_trim(slice_str(http_header(request, "host"))));
}

static int pause_at(http_parser *parser, enum http_progress progress)
{
    struct http_reader *reader = parser->data;
    reader->progress = progress;
    http_parser_pause(parser, 1);
    return 0;
}

static int on_target(http_parser *parser, const char *at, size_t len)
{
    struct http_reader *reader = parser->data;
    buf_add(&reader->request.target, at, len);
    return 0;
}

static int on_name(http_parser *parser, const char *at, size_t len)
{
    struct http_reader *reader = parser->data;
    struct http_request *request = &reader->request;

    if (reader->in_value || request->header_count == 0) {
        if (request->header_count == MAX_HEADERS)
            return -1;
        (void)array_push(request->headers, request->header_count);
    }
    reader->in_value = false;
    buf_add(&request->headers[request->header_count - 1].name, at, len);
    return 0;
}

static int on_value(http_parser *parser, const char *at, size_t len)
{
    struct http_reader *reader = parser->data;
    struct http_request *request = &reader->request;

    if (request->header_count == 0)
        return -1;
    reader->in_value = true;
    buf_add(&request->headers[request->header_count - 1].value, at, len);
    return 0;
}

static int on_head_end(http_parser *parser)
{
    struct http_request *request = &((struct http_reader *)parser->data)->request;
    const char *expect = http_header(request, "expect");

    request->method = http_method_str(parser->method);
    request->expects_continue = expect && strcasecmp(expect, "100-continue") == 0;
    return pause_at(parser, HTTP_HEADERS_READ);
}

static void keep_framing(struct http_reader *reader, const uint8_t *until)
{
    buf_add(&reader->framing, reader->unsorted, (size_t)(until - reader->unsorted));
    reader->unsorted = until;
}

static int on_body(http_parser *parser, const char *at, size_t len)
{
    struct http_reader *reader = parser->data;
    keep_framing(reader, (const uint8_t *)at);
    buf_add(&reader->request.body, at, len);
    reader->unsorted += len;
    return 0;
}

/* The library skips chunk extensions unseen, so stop where their line can be looked at. */
static int on_chunk_header(http_parser *parser)
{
    ((struct http_reader *)parser->data)->in_chunk_header = true;
    return pause_at(parser, HTTP_MORE);
}

static void check_chunk_header(struct http_reader *reader)
{
    const char *text = buf_str(&reader->framing);
    size_t end = reader->framing.len > 2 ? reader->framing.len - 2 : 0, start = end;

    while (start > 0 && text[start - 1] && strchr("0123456789abcdefABCDEF", text[start - 1]))
        start--;
    if (start < 2 || start == end || text[start - 1] != '\n' || text[start - 2] != '\r')
        reader->chunk_extensions = true;
    reader->in_chunk_header = false;
}

static int on_end(http_parser *parser)
{
    ((struct http_reader *)parser->data)->request.keep_alive = http_should_keep_alive(parser);
    return pause_at(parser, HTTP_COMPLETE);
}

enum http_progress http_read(struct http_reader *reader, struct slice *in)
{
    static const http_parser_settings settings = {
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head_end,
        .on_body = on_body,
        .on_chunk_header = on_chunk_header,
        .on_message_complete = on_end,
    };

    reader->parser.data = reader;
    if (reader->progress == HTTP_HEADERS_READ)
        reader->progress = HTTP_MORE;
    while (in->len > 0 && reader->progress == HTTP_MORE) {
        http_parser_pause(&reader->parser, 0);
        reader->unsorted = in->at;
        (void)slice_skip(
            in, http_parser_execute(&reader->parser, &settings, (const char *)in->at, in->len));
        keep_framing(reader, in->at);
        if (reader->in_chunk_header)
            check_chunk_header(reader);
        if (reader->parser.http_errno != HPE_OK && reader->parser.http_errno != HPE_PAUSED)
            reader->progress = HTTP_INVALID;
    }
    return reader->progress;
}

void http_request_free(struct http_request *request)
{
    for (size_t i = 0; i < request->header_count; i++) {
        buf_free(&request->headers[i].name);
        buf_free(&request->headers[i].value);
    }
    free(request->headers);
    buf_free(&request->target);
    buf_free(&request->body);
}

void http_reader_free(struct http_reader *reader)
{
    http_request_free(&reader->request);
    buf_free(&reader->framing);
    *reader = (struct http_reader){ 0 };
}

void http_reader_next(struct http_reader *reader)
{
    http_reader_free(reader);
    http_parser_init(&reader->parser, HTTP_REQUEST);
}

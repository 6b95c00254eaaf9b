#include "sandbox/net/readers/h2_request.h"

#include <nghttp2/nghttp2.h>

#include "proto/base/alloc.h"

/* A header's two buffers and its place in the array. */
#define FIELD_OVERHEAD 200

static bool take_pseudo_header(struct h2_request *request, struct slice name, struct slice value)
{
    if (request->line_recorded)
        return false;
    if (slice_is(name, ":method") && request->method.len == 0 &&
        nghttp2_check_method(value.at, value.len)) {
        buf_add_slice(&request->method, value);
        request->http.method = buf_str(&request->method);
        return true;
    }
    if (slice_is(name, ":path") && request->http.target.len == 0 &&
        nghttp2_check_path(value.at, value.len)) {
        buf_add_slice(&request->http.target, value);
        return true;
    }
    return slice_is(name, ":scheme") && (slice_is(value, "https") || slice_is(value, "http"));
}

void h2_request_add_field(struct h2_request *request, struct slice name, struct slice value)
{
    request->head_bytes += name.len + value.len + FIELD_OVERHEAD;
    if (take_pseudo_header(request, name, value))
        return;
    if (slice_is(name, ":authority"))
        name = slice_str("host");
    if (slice_starts(name, ":") || !nghttp2_check_header_name(name.at, name.len) ||
        !nghttp2_check_header_value(value.at, value.len))
        request->malformed = true;

    struct http_header *header = array_push(request->http.headers, request->http.header_count);
    buf_add_slice(&header->name, name);
    buf_add_slice(&header->value, value);
}

bool h2_request_is_valid(const struct h2_request *request)
{
    return !request->malformed && request->method.len > 0 && request->http.target.len > 0;
}

static void add_line(struct buf *out, const struct buf *first, const char *between,
                     const struct buf *second)
{
    buf_add_slice(out, buf_slice(first));
    buf_add_str(out, between);
    buf_add_slice(out, buf_slice(second));
    buf_add_str(out, "\r\n");
}

void h2_request_take_unrecorded(struct h2_request *request, struct buf *out, bool forget)
{
    struct http_request *http = &request->http;

    if (!request->line_recorded && request->method.len + http->target.len > 0) {
        add_line(out, &request->method, " ", &http->target);
        request->line_recorded = true;
    }
    for (; request->headers_recorded < http->header_count; request->headers_recorded++) {
        const struct http_header *header = &http->headers[request->headers_recorded];
        add_line(out, &header->name, ": ", &header->value);
    }
    buf_add_slice(out, slice_tail(buf_slice(&http->body), http->body.len - request->body_recorded));
    if (forget && http->body.len > 0) {
        request->spilled = true;
        buf_free(&http->body);
    }
    request->body_recorded = http->body.len;
}

void h2_request_free(struct h2_request *request)
{
    http_request_free(&request->http);
    buf_free(&request->method);
    *request = (struct h2_request){ 0 };
}

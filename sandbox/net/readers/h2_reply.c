#include "sandbox/net/readers/h2_reply.h"

#include "proto/base/alloc.h"
#include "proto/base/fd.h"

struct h2_reply {
    struct buf body;
    struct slice unsent;
    int file; /* follows the body, or -1 */
    cJSON *trailers;
};

static nghttp2_nv field(const char *name, const char *value)
{
    return (nghttp2_nv){ (uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value),
                         NGHTTP2_NV_FLAG_NONE };
}

/* A client resets a stream that has one of HTTP/1's connection headers. */
static size_t add_fields(nghttp2_nv *fields, const cJSON *headers)
{
    size_t count = 0;

    json_each(header, headers) {
        scoped_free char *name = str_lower(xstrdup(header->string));
        if (json_string(header) && !str_in(name, "connection", "keep-alive", "proxy-connection",
                                           "transfer-encoding", "upgrade"))
            fields[count++] = field(header->string, json_string(header));
    }
    return count;
}

static ssize_t read_body(nghttp2_session *session, int32_t stream, uint8_t *out, size_t room,
                         uint32_t *flags, nghttp2_data_source *source,
                         void *context __attribute__((unused)))
{
    struct h2_reply *reply = source->ptr;
    struct slice piece = slice_head(reply->unsent, room);
    ssize_t len = (ssize_t)piece.len;

    memcpy(out, piece.at, piece.len);
    (void)slice_skip(&reply->unsent, piece.len);
    if (len == 0 && reply->file >= 0)
        len = read(reply->file, out, room);
    if (len < 0)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    if (reply->unsent.len > 0 || (reply->file >= 0 && len > 0))
        return len;

    *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (reply->trailers) {
        scoped_free nghttp2_nv *fields = xcalloc(json_count(reply->trailers) + 1, sizeof *fields);
        size_t count = add_fields(fields, reply->trailers);
        if (nghttp2_submit_trailer(session, stream, fields, count) == 0)
            *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
    }
    return len;
}

struct h2_reply *h2_reply_submit(nghttp2_session *session, int32_t stream, struct answer *answer,
                                 bool with_body)
{
    struct h2_reply *reply = xmalloc(sizeof *reply);
    scoped_free nghttp2_nv *fields = xcalloc(json_count(answer->headers) + 2, sizeof *fields);
    scoped_free char *status = xformat("%d", answer->status);
    scoped_free char *length = xformat("%lld", (long long)answer->length);
    nghttp2_data_provider provider = { .source.ptr = reply, .read_callback = read_body };

    *reply = (struct h2_reply){ .body = answer->body,
                                .unsent = buf_slice(&answer->body),
                                .file = fd_take(&answer->file),
                                .trailers = ptr_move(answer->trailers) };
    answer->body = (struct buf){ 0 };
    fields[0] = field(":status", status);
    size_t count = 1 + add_fields(fields + 1, answer->headers);
    if (answer->length >= 0)
        fields[count++] = field("content-length", length);
    (void)nghttp2_submit_response(session, stream, fields, count, with_body ? &provider : NULL);
    return reply;
}

void h2_reply_continue(nghttp2_session *session, int32_t stream)
{
    nghttp2_nv status = field(":status", "100");
    (void)nghttp2_submit_headers(session, NGHTTP2_FLAG_NONE, stream, NULL, &status, 1, NULL);
}

void h2_reply_free(struct h2_reply *reply)
{
    if (!reply)
        return;
    buf_free(&reply->body);
    fd_drop(&reply->file);
    json_drop(&reply->trailers);
    free(reply);
}

#include "daemon/dashboard/reply.h"

#include <event2/buffer.h>

#include "daemon/common/answer.h"
#include "proto/base/fd.h"

#define JSON_TYPE "application/json"
#define POLICY "default-src 'none'; base-uri 'none'; form-action 'none'; "
#define DATA_POLICY POLICY "frame-ancestors 'none'"
#define APP_POLICY                                                                                 \
    DATA_POLICY "; script-src 'self'; style-src 'self'; connect-src 'self'; frame-src 'self'; "    \
                "img-src data:; require-trusted-types-for 'script'"
/* The page's own policy narrows its styles to one hash. */
#define PAGE_POLICY                                                                                \
    POLICY "frame-ancestors 'self'; style-src 'unsafe-inline'; img-src data:; "                    \
           "sandbox allow-same-origin allow-modals"

static void send_reply(struct evhttp_request *request, int status, const char *type,
                       const char *policy, struct slice body)
{
    const char *const headers[][2] = {
        { "Content-Type", type },
        { "Content-Security-Policy", policy },
        { "Cache-Control", "no-store" },
        { "Cross-Origin-Resource-Policy", "same-origin" },
        { "Referrer-Policy", "same-origin" },
        { "X-Content-Type-Options", "nosniff" },
    };

    for (size_t i = 0; i < ARRAY_LEN(headers); i++)
        (void)evhttp_add_header(evhttp_request_get_output_headers(request), headers[i][0],
                                headers[i][1]);
    (void)evbuffer_add(evhttp_request_get_output_buffer(request), body.at, body.len);
    evhttp_send_reply(request, status, NULL, NULL);
}

static void send_json(struct evhttp_request *request, int status, const cJSON *value)
{
    scoped_free char *text = json_text(value, JSON_COMPACT);
    send_reply(request, status, JSON_TYPE, DATA_POLICY, slice_str(text));
}

void reply_asset(struct evhttp_request *request, const char *type, const char *text)
{
    send_reply(request, HTTP_OK, type, APP_POLICY, slice_str(text));
}

void reply_json(struct evhttp_request *request, const cJSON *value)
{
    send_json(request, HTTP_OK, value);
}

void reply_document(struct evhttp_request *request, enum document document, int file)
{
    scoped_buf struct buf text = { 0 };
    struct error err;

    if (memfile_read(file, REPORT_MAX_BYTES, &text, &err) < 0)
        reply_error(request, HTTP_INTERNAL, err.text);
    else if (document == DOCUMENT_PAGE)
        send_reply(request, HTTP_OK, "text/html; charset=utf-8", PAGE_POLICY, buf_slice(&text));
    else
        send_reply(request, HTTP_OK, JSON_TYPE, DATA_POLICY, buf_slice(&text));
}

void reply_error(struct evhttp_request *request, int status, const char *why)
{
    scoped_json cJSON *body = json_new_object();

    json_put_string(body, "error", why);
    send_json(request, status, body);
}

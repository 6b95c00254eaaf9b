#include "sandbox/net/live/session.h"

#include "proto/base/utf8.h"
#include "proto/session_file.h"
#include "sandbox/net/live/permit.h"

#define MAX_REQUEST_BODY_BYTES MIB

/* A body that isn't text could hide a secret from the labels, so it is left out. */
struct session_request session_request_of(const struct labels *labels, const char *url,
                                          const struct http_request *request)
{
    struct session_request labelled = { .method = request->method };

    buf_add_str(&labelled.url, url);
    labels_put_in_request(labels, &labelled.url);
    if (request->body.len <= MAX_REQUEST_BODY_BYTES && utf8_is_text(buf_slice(&request->body))) {
        buf_add_slice(&labelled.body, buf_slice(&request->body));
        labels_put_in_request(labels, &labelled.body);
    }
    if (!utf8_is_text(buf_slice(&labelled.body)))
        buf_free(&labelled.body);
    return labelled;
}

void session_request_free(struct session_request *request)
{
    buf_free(&request->url);
    buf_free(&request->body);
}

static void put_header(cJSON *headers, const struct labels *labels, const cJSON *header)
{
    scoped_free char *name = str_lower(xstrdup(header->string));
    const char *earlier = json_get_string(headers, name);
    scoped_buf struct buf value = { 0 };

    if (permit_is_authentication(name) || strstr(name, "cookie") ||
        str_in(name, "date", "authentication-info"))
        return;
    buf_printf(&value, "%s%s%s", earlier ?: "", earlier ? ", " : "", json_string(header));
    labels_put_in_response(labels, &value);
    json_remove(headers, name);
    if (utf8_is_text(buf_slice(&value)) && permit_header(name, buf_str(&value)))
        json_put_string(headers, name, buf_str(&value));
}

cJSON *session_exchange(const struct labels *labels, const struct session_request *request,
                        const struct answer *answer, struct slice body)
{
    cJSON *exchange = json_new_object();
    cJSON *asked = json_put_object(exchange, "request");
    cJSON *response = json_put_object(exchange, "response");
    scoped_buf struct buf text = { 0 };

    json_put_string(asked, "method", request->method);
    json_put_string(asked, "url", buf_str(&request->url));
    session_file_put_body(asked, buf_slice(&request->body));
    json_put_int(response, "status", answer->status);
    cJSON *headers = json_put_object(response, "headers");
    json_each(header, answer->headers)
        put_header(headers, labels, header);
    buf_add_slice(&text, body);
    labels_put_in_response(labels, &text);
    session_file_put_body(response, buf_slice(&text));
    return exchange;
}

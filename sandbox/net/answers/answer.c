#include "sandbox/net/answers/answer.h"

#include <openssl/sha.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/fd.h"
#include "sandbox/net/answers/ordinary.h"
#include "sandbox/net/answers/sign_in.h"
#include "sandbox/net/answers/tokens.h"
#include "sandbox/net/flow.h"

#define WEBSOCKET_GUID "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define MAX_HOST_BYTES 253

struct answer answer_json(int status, const cJSON *body)
{
    struct answer answer = { .status = status, .headers = json_new_object(), .file = -1 };

    json_put_string(answer.headers, "Content-Type", "application/json");
    json_print(&answer.body, body, JSON_COMPACT);
    answer.length = (int64_t)answer.body.len;
    return answer;
}

/* No extension is agreed to, so messages come uncompressed. */
static struct answer accept_websocket(const struct http_request *request, const char *key)
{
    struct answer answer = { .status = HTTP_STATUS_SWITCHING_PROTOCOLS,
                             .headers = json_new_object(),
                             .file = -1,
                             .length = -1 };
    struct slice offered = slice_str(http_header(request, "sec-websocket-protocol")), first;
    scoped_buf struct buf keyed = { 0 }, proof = { 0 }, protocol = { 0 };
    uint8_t digest[SHA_DIGEST_LENGTH];

    buf_add_slice(&keyed, slice_trim(slice_str(key)));
    buf_add_str(&keyed, WEBSOCKET_GUID);
    (void)SHA1(buf_slice(&keyed).at, keyed.len, digest);
    base64_encode(&proof, slice_of(digest, sizeof digest));
    json_put_string(answer.headers, "Upgrade", "websocket");
    json_put_string(answer.headers, "Sec-WebSocket-Accept", buf_str(&proof));
    if (slice_split(&offered, ',', &first)) {
        buf_add_slice(&protocol, slice_trim(first));
        json_put_string(answer.headers, "Sec-WebSocket-Protocol", buf_str(&protocol));
    }
    return answer;
}

/* One message with no fields, which is valid for every protobuf type, and the status OK. */
static struct answer answer_grpc(bool web)
{
    static const char empty_message[5], web_trailers[] = "\x80\0\0\0\x0Fgrpc-status:0\r\n";
    struct answer answer = { .status = HTTP_STATUS_OK, .headers = json_new_object(), .file = -1 };

    json_put_string(answer.headers, "Content-Type",
                    web ? "application/grpc-web+proto" : "application/grpc");
    buf_add(&answer.body, empty_message, sizeof empty_message);
    if (web) {
        buf_add(&answer.body, web_trailers, sizeof web_trailers - 1);
    } else {
        answer.trailers = json_new_object();
        json_put_string(answer.trailers, "grpc-status", "0");
    }
    answer.length = (int64_t)answer.body.len;
    return answer;
}

static struct answer answer_sign_in(struct flow *flow, const struct http_request *request,
                                    enum sign_in kind)
{
    scoped_free char *host = http_host(request);
    const char *issuer = host && strlen(host) <= MAX_HOST_BYTES ? str_lower(host) : flow->to.text;
    scoped_json cJSON *body =
        kind == SIGN_IN_DEVICE ? tokens_device_codes(issuer) : tokens_issue(flow->sink, issuer);

    /* OAuth libraries would take this date for a number of seconds. */
    if (kind != SIGN_IN_INSTALLATION)
        json_remove(body, "expires_at");
    return answer_json(kind == SIGN_IN_INSTALLATION ? HTTP_STATUS_CREATED : HTTP_STATUS_OK, body);
}

static struct answer answer_ordinarily(const struct http_request *request)
{
    struct ordinary ordinary = ordinary_answer(request);
    struct answer answer = { .status = ordinary.status,
                             .headers = json_new_object(),
                             .body = ordinary.body,
                             .file = -1,
                             .length = (int64_t)ordinary.body.len };

    if (ordinary.type)
        json_put_string(answer.headers, "Content-Type", ordinary.type);
    return answer;
}

struct answer answer_locally(struct flow *flow, const struct http_request *request)
{
    const char *key = http_header(request, "sec-websocket-key");
    const char *upgrade = http_header(request, "upgrade");
    const char *type = http_header(request, "content-type");

    if (str_eq(request->method, "CONNECT"))
        return (struct answer){ .status = HTTP_STATUS_OK, .file = -1, .length = -1 };
    if (upgrade && strcasestr(upgrade, "websocket"))
        return accept_websocket(request, key);
    if (str_starts(type, "application/grpc"))
        return answer_grpc(str_starts(type, "application/grpc-web"));

    enum sign_in kind = sign_in_kind(request);
    if (kind != SIGN_IN_NONE)
        return answer_sign_in(flow, request, kind);
    return answer_ordinarily(request);
}

/* npm shows a body's `error` to the user. */
struct answer answer_bad_gateway(const char *problem, bool forwarded)
{
    scoped_json cJSON *body = json_new_object();
    json_put_string(body, "error", problem);

    struct answer answer = answer_json(HTTP_STATUS_BAD_GATEWAY, body);
    answer.forwarded = forwarded;
    answer.problem = xstrdup(problem);
    return answer;
}

void answer_free(struct answer *answer)
{
    json_drop(&answer->headers);
    json_drop(&answer->trailers);
    buf_free(&answer->body);
    fd_drop(&answer->file);
    free(answer->problem);
}

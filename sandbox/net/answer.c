#include "sandbox/net/answer.h"

#include "proto/base/alloc.h"
#include "proto/base/fd.h"

static struct answer answer_json(int status, const cJSON *body)
{
    struct answer answer = { .status = status, .headers = json_new_object(), .file = -1 };

    json_put_string(answer.headers, "Content-Type", "application/json");
    json_print(&answer.body, body, JSON_COMPACT);
    answer.length = (int64_t)answer.body.len;
    return answer;
}

struct answer answer_locally(struct flow *flow __attribute__((unused)),
                             const struct http_request *request)
{
    if (str_eq(request->method, "CONNECT"))
        return (struct answer){ .status = HTTP_STATUS_OK, .file = -1, .length = -1 };

    scoped_json cJSON *body = json_new_object();
    return answer_json(HTTP_STATUS_OK, body);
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
    buf_free(&answer->body);
    fd_drop(&answer->file);
    free(answer->problem);
}

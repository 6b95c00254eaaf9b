/* What a request is answered with, in terms that suit any version of HTTP. */
#pragma once

#include "proto/http.h"
#include "proto/json.h"

struct flow;

struct answer {
    int status;
    cJSON *headers;  /* an object, without the body's length */
    cJSON *trailers; /* an object, or NULL; only HTTP/2 sends them */
    struct buf body;
    int file;       /* the body instead, or -1 */
    int64_t length; /* of the body, even where HEAD leaves it out; -1 if unknown */
    bool forwarded;
    char *problem; /* why the gateway has no answer from upstream, or NULL */
};

/* The sink's own answer. */
struct answer answer_locally(struct flow *flow, const struct http_request *request);
struct answer answer_json(int status, const cJSON *body);
struct answer answer_bad_gateway(const char *problem, bool forwarded);
void answer_free(struct answer *answer);
#define scoped_answer __attribute__((cleanup(answer_free)))

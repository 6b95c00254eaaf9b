/* One HTTP/2 request as it arrives, put in HTTP/1's terms: `:authority` becomes `host`. */
#pragma once

#include "proto/http.h"

/* Starts zeroed. */
struct h2_request {
    struct http_request http;
    struct buf method;
    size_t head_bytes; /* the memory that its fields take */
    bool malformed;    /* no server would take it; its fields are kept all the same */
    bool spilled;

    bool line_recorded;
    size_t headers_recorded, body_recorded;
};

void h2_request_add_field(struct h2_request *request, struct slice name, struct slice value);

/* Call once it has ended. */
bool h2_request_is_valid(const struct h2_request *request);

/* Adds, as text, what no earlier call has given. With `forget` the body is freed. */
void h2_request_take_unrecorded(struct h2_request *request, struct buf *out, bool forget);
void h2_request_free(struct h2_request *request);

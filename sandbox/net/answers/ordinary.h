/* A plausible answer to an ordinary request, so that its sender goes on to the code that follows.
 * It depends on the request alone, and knows no service. */
#pragma once

#include "proto/http.h"

struct ordinary {
    int status;
    const char *type; /* NULL if there is no body */
    struct buf body;  /* the caller's to free */
};

struct ordinary ordinary_answer(const struct http_request *request);

/* One request that really leaves, with its redirects. Used only in the gateway's process. */
#pragma once

#include <curl/curl.h>

#include "sandbox/net/gateway/registry.h"

struct fetcher {
    CURLM *transfers;
    const struct job_upstream *upstream;
    const struct registries *registries;
    size_t stored_bytes;

    /* Gets each request's one reply, and the file that holds its body or -1. */
    void (*reply)(void *context, const cJSON *message, int body);
    void *context;
};

/* `request` has `id`, `method`, `url` and `headers`, none of them trusted. The reply has that `id`,
 * `left`, and either `error` or `status`, `headers` and `length`. */
void fetch_start(struct fetcher *fetcher, const cJSON *request);

/* Moves every transfer along as far as it can go without waiting. */
void fetch_progress(struct fetcher *fetcher);

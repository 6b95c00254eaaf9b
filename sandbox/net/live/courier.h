/* Carries a server's requests to the hosts that the user named. Used only in the live gateway's
 * process. */
#pragma once

#include <curl/curl.h>

#include "proto/frame.h"
#include "sandbox/net/live/vault.h"

#define LIVE_MAX_BODY_BYTES (32 * MIB)

struct courier {
    CURLM *transfers;
    const struct job *job;
    cJSON *settings; /* the job's `live` file */
    struct vault vault;
    size_t stored_bytes;
    int replies;
};

int courier_open(struct courier *courier, const struct job *job, int replies, struct error *err);

/* A request has `id` and two files, none of them trusted: JSON with `method`, `url`, `headers` and
 * `canaries`, and the body. Its one reply has that `id`, `left`, and either `error` or `status`,
 * `length` and two files: the body, and JSON with `headers` and `issued`. */
void courier_start(struct courier *courier, const struct frame *request);

/* Moves every transfer along as far as it can go without waiting. */
void courier_progress(struct courier *courier);

/* Shared by the parts of the web: web.c holds an audit's, call.c takes a request through its
 * redirects and retries, and hop.c makes each round trip. */
#pragma once

#include "probes/http/bounds.h"
#include "probes/http/engine.h"
#include "probes/http/web.h"
#include "proto/given_url.h"

struct web {
    struct web_setup setup;
    struct engine engine;
    struct bounds bounds;
    struct given_url given;
    struct strlist credentials; /* "Name: value" */
    int64_t spent;
    int64_t paused_until; /* at the word of a server */
};

struct web_call {
    struct web *web;
    struct web_request request; /* its pointers are replaced by the next three */
    char *method;
    struct strlist headers;
    struct buf body;

    struct web_response response;
    void (*on_progress)(void *context);
    void *context;
    struct event *wake, *expiry, *pause;
    int redirects, retries;

    /* The hop under way. */
    struct url url;
    CURL *easy;
    struct curl_slist *sent_headers, *route;
    size_t header_bytes;
    int status; /* 0 until its headers are whole */
    bool proxied, connected;
    const char *refusal;
};

/* Records the first fault. The call ends when control is next out of libcurl. */
void web_call_fail(struct web_call *call, enum web_fault fault, const char *fmt, ...)
    __attribute__((format(printf, 3, 4)));

/* The hop's headers are whole. False if its body isn't wanted. */
bool web_call_take_status(struct web_call *call);
void web_call_on_done(void *context, CURLcode result);

bool hop_start(struct web_call *call);
void hop_explain(struct web_call *call, CURLcode result);
void hop_end(struct web_call *call);

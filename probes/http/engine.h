/* Runs libcurl's transfers on a libevent loop. */
#pragma once

#include <curl/curl.h>
#include <event2/event.h>

struct engine {
    struct event_base *loop;
    CURLM *transfers;
    struct event *timer;

    /* Gets the transfer's CURLOPT_PRIVATE, outside any of libcurl's callbacks. */
    void (*on_done)(void *transfer, CURLcode result);
};

/* The engine must not move afterwards. */
void engine_open(struct engine *engine, struct event_base *loop,
                 void (*on_done)(void *transfer, CURLcode result));
void engine_close(struct engine *engine);

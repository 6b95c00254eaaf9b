#include "probes/http/engine.h"

#include <stdlib.h>

#include "probes/timer.h"

#define KEPT_CONNECTIONS 4L

static void on_ready(evutil_socket_t fd, short what, void *context)
{
    struct engine *engine = context;
    int actions = (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0);
    int count;

    (void)curl_multi_socket_action(engine->transfers, fd < 0 ? CURL_SOCKET_TIMEOUT : fd, actions,
                                   &count);
    for (CURLMsg *message; (message = curl_multi_info_read(engine->transfers, &count));) {
        char *transfer = NULL;
        if (message->msg == CURLMSG_DONE &&
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer) == CURLE_OK)
            engine->on_done(transfer, message->data.result);
    }
}

static int watch_socket(CURL *easy __attribute__((unused)), curl_socket_t fd, int wanted,
                        void *context, void *watch)
{
    struct engine *engine = context;
    int events = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);

    if (watch)
        event_free(watch);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    watch = event_new(engine->loop, fd, (short)(events | EV_PERSIST), on_ready, engine);
    if (!watch || event_add(watch, NULL) < 0)
        abort();
    (void)curl_multi_assign(engine->transfers, fd, watch);
    return 0;
}

static int set_timer(CURLM *transfers __attribute__((unused)), long ms, void *context)
{
    struct engine *engine = context;

    if (ms < 0)
        return evtimer_del(engine->timer);
    timer_set_in(engine->timer, ms);
    return 0;
}

void engine_open(struct engine *engine, struct event_base *loop,
                 void (*on_done)(void *transfer, CURLcode result))
{
    *engine =
        (struct engine){ loop, curl_multi_init(), evtimer_new(loop, on_ready, engine), on_done };
    if (!engine->transfers || !engine->timer)
        abort();
    (void)curl_multi_setopt(engine->transfers, CURLMOPT_SOCKETFUNCTION, watch_socket);
    (void)curl_multi_setopt(engine->transfers, CURLMOPT_SOCKETDATA, engine);
    (void)curl_multi_setopt(engine->transfers, CURLMOPT_TIMERFUNCTION, set_timer);
    (void)curl_multi_setopt(engine->transfers, CURLMOPT_TIMERDATA, engine);
    (void)curl_multi_setopt(engine->transfers, CURLMOPT_MAXCONNECTS, KEPT_CONNECTIONS);
}

void engine_close(struct engine *engine)
{
    (void)curl_multi_cleanup(engine->transfers);
    event_free(engine->timer);
}

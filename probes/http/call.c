/* One request, through its redirects, pauses and retries. */
#include <inttypes.h>

#include "probes/http/state.h"
#include "probes/timer.h"
#include "proto/base/alloc.h"

#define MOST_REDIRECTS 5
#define MOST_RETRIES 3
#define USUAL_PAUSE_MS ((int64_t)1000)
#define LONGEST_PAUSE_SECONDS 86400

void web_call_fail(struct web_call *call, enum web_fault fault, const char *fmt, ...)
{
    va_list ap;
    va_start(ap, fmt);
    scoped_free char *problem = xvformat(fmt, ap);
    va_end(ap);

    if (call->response.fault)
        return;
    call->response.fault = fault;
    call->response.problem = web_redact(call->web, problem);
}

static void finish(struct web_call *call)
{
    hop_end(call);
    (void)evtimer_del(call->expiry);
    (void)evtimer_del(call->pause);
    call->response.done = true;
    event_active(call->wake, EV_TIMEOUT, 0);
}

static void proceed(struct web_call *call)
{
    struct web *web = call->web;

    if (!call->response.fault && web->spent >= web->setup.budget)
        web_call_fail(call, WEB_SPENT,
                      "the audit's limit of %" PRId64 " requests was reached (--max-requests)",
                      web->setup.budget);
    if (web->paused_until > clock_ms() && web->paused_until >= call->request.deadline)
        web_call_fail(call, WEB_SPENT,
                      "the server limits requests (HTTP 429 or Retry-After), and asks for a longer "
                      "pause than the timeout allows");
    if (call->response.fault) {
        finish(call);
    } else if (web->paused_until > clock_ms()) {
        timer_set_at(call->pause, web->paused_until);
    } else {
        web->spent++;
        if (!hop_start(call))
            finish(call);
    }
}

/* Sets the next hop's URL, or a fault. */
static void aim(struct web_call *call, const char *base, const char *reference)
{
    const struct bounds *bounds = &call->web->bounds;
    const char *how = call->redirects ? "the server redirects to" : "no request went to";
    scoped_free char *absolute = reference ? url_resolve(base, reference) : xstrdup(base);

    url_free(&call->url);
    if (!url_parse(absolute, &call->url)) {
        web_call_fail(call, WEB_FORBIDDEN, "%s something other than a plain http or https URL",
                      how);
        return;
    }
    const char *refusal = bounds_refuse_url(bounds, &call->url);
    if (!refusal && !bounds_is_home(bounds, &call->url) &&
        (call->request.credentials || !str_eq(call->method, "GET")))
        refusal = "it is another origin than the one that you gave";
    scoped_free char *origin = url_origin(&call->url);
    if (refusal)
        web_call_fail(call, WEB_FORBIDDEN, "%s %.300s: %s", how, origin, refusal);
}

static bool is_redirect(const struct web_call *call)
{
    int status = call->status;
    return ((status >= 301 && status <= 303) || status == 307 || status == 308) &&
           web_header(&call->response, "location");
}

static void redirect(struct web_call *call)
{
    scoped_free char *base = xstrdup(call->url.text);

    if (++call->redirects > MOST_REDIRECTS) {
        web_call_fail(call, WEB_BROKEN, "the server redirects in a loop, or over %d times",
                      MOST_REDIRECTS);
        return;
    }
    aim(call, base, web_header(&call->response, "location"));
    /* What a caller's own headers say, such as a session id, is for the first origin alone. */
    if (!call->response.fault && !bounds_is_home(&call->web->bounds, &call->url))
        strlist_free(&call->headers);
    if (call->status <= 303 && str_eq(call->method, "POST")) {
        free(call->method);
        call->method = xstrdup("GET");
        buf_truncate(&call->body, 0);
    }
}

static int64_t pause_asked_ms(const struct web_call *call)
{
    const char *after = web_header(&call->response, "retry-after");
    char *end = NULL;
    int64_t seconds = after ? strtoll(after, &end, 10) : -1;

    if (after && (*end || end == after)) {
        time_t date = curl_getdate(after, NULL);
        seconds = date < 0 ? -1 : date - time(NULL);
    }
    if (seconds < 0)
        return call->status == 429 ? USUAL_PAUSE_MS << call->retries : 0;
    return (seconds < LONGEST_PAUSE_SECONDS ? seconds : LONGEST_PAUSE_SECONDS) * 1000;
}

bool web_call_take_status(struct web_call *call)
{
    if (call->status == 429 || call->status == 503) {
        int64_t until = clock_ms() + pause_asked_ms(call);
        if (until > call->web->paused_until)
            call->web->paused_until = until;
    }
    if (call->status == 429 || is_redirect(call))
        return false;
    call->response.status = call->status;
    event_active(call->wake, EV_TIMEOUT, 0);
    return true;
}

void web_call_on_done(void *context, CURLcode result)
{
    struct web_call *call = context;

    if (call->response.status || !call->status) {
        if (result != CURLE_OK || !call->status)
            hop_explain(call, result);
        finish(call);
        return;
    }
    hop_end(call);
    if (is_redirect(call)) {
        redirect(call);
    } else if (++call->retries > MOST_RETRIES) {
        web_call_fail(call, WEB_SPENT,
                      "the server limits requests (HTTP 429), and went on refusing");
        call->web->paused_until = INT64_MAX;
    }
    proceed(call);
}

static void on_expiry(evutil_socket_t fd, short what, void *context)
{
    struct web_call *call = context;

    (void)fd, (void)what;
    web_call_fail(call, WEB_TIMEOUT, "%s",
                  !call->connected          ? "no connection was made in time"
                  : call->header_bytes == 0 ? "the server did not answer in time"
                                            : "the server's response did not end in time");
    finish(call);
}

static void on_pause_over(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    proceed(context);
}

static void on_wake(evutil_socket_t fd, short what, void *context)
{
    struct web_call *call = context;

    (void)fd, (void)what;
    if (call->on_progress)
        call->on_progress(call->context);
}

struct web_call *web_start(struct web *web, const struct web_request *request,
                           void (*on_progress)(void *context), void *context)
{
    struct web_call *call = xmalloc(sizeof *call);

    *call = (struct web_call){
        .web = web,
        .request = *request,
        .method = xstrdup(request->method ?: "GET"),
        .on_progress = on_progress,
        .context = context,
        .wake = evtimer_new(web->setup.loop, on_wake, call),
        .expiry = evtimer_new(web->setup.loop, on_expiry, call),
        .pause = evtimer_new(web->setup.loop, on_pause_over, call),
    };
    if (!call->wake || !call->expiry || !call->pause)
        abort();
    call->request.most_bytes = request->most_bytes ?: MIB;
    buf_add_slice(&call->body, slice_of(request->body.at, request->body.len));
    for (const char *const *header = request->headers; header && *header; header++) {
        strlist_add(&call->headers, *header);
        if (strpbrk(*header, "\r\n"))
            web_call_fail(call, WEB_FORBIDDEN, "a header would have held a line break");
    }
    timer_set_at(call->expiry, request->deadline);
    aim(call, request->credentials && !request->url ? web->given.keyed : web->given.bare,
        request->url);
    proceed(call);
    return call;
}

struct web_response *web_response_of(struct web_call *call)
{
    return &call->response;
}

void web_end(struct web_call *call)
{
    if (!call)
        return;
    hop_end(call);
    event_free(call->wake);
    event_free(call->expiry);
    event_free(call->pause);
    web_response_free(&call->response);
    url_free(&call->url);
    strlist_free(&call->headers);
    buf_free(&call->body);
    free(call->method);
    free(call);
}

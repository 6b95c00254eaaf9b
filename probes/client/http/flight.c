/* Reading one HTTP response into messages, and saying why if it brings no answer. */
#include "probes/client/http/channel.h"
#include "probes/timer.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"

#define MOST_RESUMPTIONS 20
#define USUAL_RETRY_MS 250
#define LONGEST_ID (4 * KIB)

/* The client's own deadline comes first, and ends the flight. */
#define DEADLINE_MARGIN_MS 250

static size_t message_limit(const struct flight *flight)
{
    return (size_t)flight->channel->plan->limits->message_bytes;
}

struct flight *flight_new(struct channel *channel, enum flight_role role, int64_t deadline)
{
    struct flight *flight = xmalloc(sizeof *flight);

    *flight = (struct flight){ channel, channel->flights, role, .deadline = deadline };
    flight->events.limit = message_limit(flight);
    flight->in_session = channel->link->session;
    return channel->flights = flight;
}

void flight_free(struct flight *flight)
{
    struct flight **place = &flight->channel->flights;

    while (*place != flight)
        place = &(*place)->next;
    *place = flight->next;
    web_end(flight->call);
    if (flight->resumption)
        event_free(flight->resumption);
    sse_reader_free(&flight->events);
    free(flight);
}

static bool is_success(const struct web_response *response)
{
    return response->status >= 200 && response->status < 300;
}

static bool is_denial(const struct web_response *response)
{
    return response->status == 401 || response->status == 403;
}

static bool is_stream(const struct web_response *response)
{
    return is_success(response) && web_has_type(response, "text/event-stream");
}

static void take_text(struct channel *channel, struct slice text)
{
    channel->ended |= !channel->listener.on_text(channel->listener.context, text);
}

static void take_oversized(struct channel *channel)
{
    channel->ended |= !channel->listener.on_oversized(channel->listener.context, slice_str("{"));
}

static void take_event(struct flight *flight, const struct web_response *response)
{
    struct channel *channel = flight->channel;
    struct link *link = channel->link;
    const char *type = buf_str(&flight->events.type);

    if (str_in(type, "", "message") && flight->events.data.len > 0) {
        take_text(channel, buf_slice(&flight->events.data));
    } else if (str_eq(type, "endpoint") && link->sse && !link->endpoint) {
        link->endpoint = url_resolve(response->url, buf_str(&flight->events.data));
    }
}

/* False if the stream can't be read further. */
static bool take_events(struct flight *flight, struct web_response *response)
{
    struct slice rest = buf_slice(&response->body);
    enum sse_step step = SSE_MORE;

    while (!flight->channel->ended && (step = sse_next(&flight->events, &rest)) == SSE_EVENT)
        take_event(flight, response);
    buf_truncate(&response->body, 0);
    return step != SSE_OVERSIZED;
}

static bool is_web_page(const struct web_response *response)
{
    return web_has_type(response, "text/html") && !is_denial(response) && response->body.len > 0;
}

static char *explain_denial(const struct flight *flight, int status)
{
    if (web_has_credentials(flight->channel->link->web))
        return xformat("the server refused the credentials (HTTP %d)", status);
    return xformat("the server %s (HTTP %d); --header-env gives credentials",
                   status == 401 ? "asks for authentication" : "refused access", status);
}

static char *explain(const struct flight *flight, const struct web_response *response)
{
    if (response->fault)
        return xstrdup(response->problem);
    if (is_denial(response))
        return explain_denial(flight, response->status);
    if (is_web_page(response) && is_success(response))
        return xstrdup("the answer is an HTML page, such as a login page, and not MCP");
    if (is_stream(response))
        return xstrdup("the server ended its event stream without an answer");
    return xformat("the server answered HTTP %d%s", response->status,
                   is_web_page(response)  ? " with an HTML page"
                   : is_success(response) ? " with no MCP response"
                                          : "");
}

/* Some servers give 404 for a method that they don't know, too. */
static bool has_lost_session(const struct flight *flight, const struct web_response *response)
{
    return response->status == 404 && (flight->in_session || flight->channel->link->endpoint) &&
           flight->resumptions == 0 && !slice_contains(buf_slice(&response->body), "-32601");
}

static enum mishap_kind kind_of(const struct flight *flight, const struct web_response *response)
{
    if (response->fault == WEB_SPENT)
        return MISHAP_FINAL;
    if (response->fault == WEB_UNREACHED || response->fault == WEB_FORBIDDEN)
        return MISHAP_UNREACHED;
    if (has_lost_session(flight, response))
        return MISHAP_SESSION_LOST;
    return response->fault == WEB_BROKEN || is_stream(response) ? MISHAP_BROKEN : MISHAP_REFUSED;
}

static void report(struct flight *flight, const struct web_response *response, struct slice unread)
{
    struct channel *channel = flight->channel;
    scoped_free char *why = explain(flight, response);
    struct mishap mishap = { .id = flight->id,
                             .kind = kind_of(flight, response),
                             .status = response->status,
                             .sent = response->sent,
                             .why = why,
                             .body = unread };

    if (channel->listener.on_mishap(channel->listener.context, &mishap))
        channel->ended |= mishap.kind == MISHAP_SESSION_LOST || mishap.kind == MISHAP_UNREACHED;
    channel->ended |= flight->role == FLIGHT_LISTEN;
}

static void on_resumption(evutil_socket_t fd, short what, void *context)
{
    struct flight *flight = context;

    (void)fd, (void)what;
    sse_restart(&flight->events);
    channel_get(flight->channel, flight);
}

/* If the answer has come meanwhile, the client releases the flight before the timer fires. */
static bool resume_later(struct flight *flight, const struct web_response *response)
{
    int64_t ms = flight->events.retry_ms ?: USUAL_RETRY_MS;

    if (flight->role != FLIGHT_REQUEST || !flight->resumable || !is_stream(response) ||
        flight->events.last_id.len == 0 || flight->events.last_id.len > LONGEST_ID ||
        !flight->channel->host->running(flight->channel->host->context) ||
        ++flight->resumptions > MOST_RESUMPTIONS)
        return false;
    web_end(ptr_move(flight->call));
    if (!flight->resumption)
        flight->resumption = evtimer_new(flight->channel->host->loop, on_resumption, flight);
    timer_set_in(flight->resumption, ms);
    return true;
}

/* An error in JSON-RPC may come under any status, but a denial or a lost session says more. */
static bool holds_messages(const struct flight *flight, const struct web_response *response)
{
    struct slice body = slice_trim(buf_slice(&response->body));

    return !response->fault && !is_denial(response) && !has_lost_session(flight, response) &&
           !is_web_page(response) &&
           (slice_starts(body, "{") || slice_starts(body, "[") ||
            (body.len > 0 && web_has_type(response, "application/json")));
}

static void land(struct flight *flight, const struct web_response *response)
{
    const struct link *link = flight->channel->link;
    struct slice unread = buf_slice(&response->body);

    if (flight->role == FLIGHT_REQUEST && holds_messages(flight, response)) {
        take_text(flight->channel, unread);
        unread = slice_str("");
    }
    if (resume_later(flight, response))
        return;
    /* Under HTTP+SSE, the answer to a request that was accepted comes on the stream. */
    bool accepted = link->sse && is_success(response) && !is_web_page(response);
    if ((flight->role == FLIGHT_REQUEST && !accepted) ||
        (flight->role == FLIGHT_LISTEN && link->sse))
        report(flight, response, unread);
    flight_free(flight);
}

static void note_headers(const struct flight *flight, const struct web_response *response)
{
    struct link *link = flight->channel->link;
    const char *session = web_header(response, "mcp-session-id");

    link->reached |= response->status > 0;
    if (flight->opens_session && is_success(response) && session && *session && !link->session)
        link->session = xstrdup(session);
}

/* After a stall, the margin can pass before the client has looked at its own deadline. */
static bool is_overdue(const struct flight *flight, const struct web_response *response)
{
    return flight->role == FLIGHT_REQUEST && response->fault == WEB_TIMEOUT &&
           clock_ms() >= flight->deadline;
}

static void on_progress(void *context)
{
    struct flight *flight = context;
    struct channel *channel = flight->channel;
    struct web_response *response = web_response_of(flight->call);

    note_headers(flight, response);
    bool readable = is_stream(response) ? take_events(flight, response)
                                        : response->body.len <= message_limit(flight);
    if (!readable || (response->fault == WEB_OVERSIZED && response->status)) {
        take_oversized(channel);
        channel->ended |= flight->role == FLIGHT_LISTEN && channel->link->sse;
        flight_free(flight);
    } else if (channel->ended) {
        flight_free(flight);
    } else if (response->done && !is_overdue(flight, response)) {
        land(flight, response);
    }
}

void flight_start(struct flight *flight, struct web_request request)
{
    request.credentials = true;
    request.deadline = flight->deadline + DEADLINE_MARGIN_MS;
    /* A stream is emptied after each of libcurl's rounds of reads, which may bring this much. */
    request.most_bytes = message_limit(flight) + 2 * MIB;
    flight->call = web_start(flight->channel->link->web, &request, on_progress, flight);
}

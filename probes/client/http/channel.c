#include "probes/client/http/channel.h"

#include "probes/client/http/headers.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/jsonrpc.h"

#define MOST_SPENT 4
#define MOST_NOTICES 32
#define GOODBYE_MS 2000

static void add_session_headers(const struct channel *channel, struct strlist *headers)
{
    if (channel->revision && !channel->link->sse)
        strlist_add_owned(headers, xformat("MCP-Protocol-Version: %s", channel->revision));
    if (channel->link->session)
        strlist_add_owned(headers, xformat("Mcp-Session-Id: %s", channel->link->session));
}

static const char *const *header_list(const struct strlist *headers)
{
    return (const char *const *)headers->items;
}

void channel_get(struct channel *channel, struct flight *flight)
{
    scoped_strlist struct strlist headers = { 0 };

    strlist_add(&headers, "Accept: text/event-stream");
    add_session_headers(channel, &headers);
    if (flight->events.last_id.len > 0)
        strlist_add_owned(&headers, xformat("Last-Event-ID: %s", buf_str(&flight->events.last_id)));
    flight_start(flight, (struct web_request){ .headers = header_list(&headers) });
}

static void listen_to(struct channel *channel)
{
    channel_get(channel, flight_new(channel, FLIGHT_LISTEN, channel->plan->deadline));
}

static size_t count_flights(const struct channel *channel, enum flight_role role)
{
    size_t count = 0;

    for (const struct flight *flight = channel->flights; flight; flight = flight->next)
        count += flight->role == role;
    return count;
}

static void post(struct channel *channel, struct slice text, const cJSON *message,
                 const struct envelope *envelope)
{
    const char *method = json_get_string(message, "method");
    bool awaited = jsonrpc_kind(message) == JSONRPC_REQUEST;
    scoped_strlist struct strlist headers = { 0 };

    /* A server that asks faster than it takes answers goes without some. */
    if (!awaited && count_flights(channel, FLIGHT_NOTICE) >= MOST_NOTICES)
        return;
    struct flight *flight =
        flight_new(channel, awaited ? FLIGHT_REQUEST : FLIGHT_NOTICE, envelope->deadline);
    flight->id = awaited ? json_get_int(message, "id", 0) : 0;
    flight->opens_session = str_eq(method, "initialize") && !channel->link->sse;
    flight->resumable = !envelope->modern && !channel->link->sse;
    strlist_add(&headers, "Content-Type: application/json");
    strlist_add(&headers, "Accept: application/json, text/event-stream");
    add_session_headers(channel, &headers);
    if (envelope->modern)
        headers_mirror(&headers, message, envelope->input_schema);
    flight_start(flight, (struct web_request){ .method = "POST",
                                               .url = channel->link->endpoint,
                                               .headers = header_list(&headers),
                                               .body = text,
                                               .at_most_once = str_eq(method, "tools/call") });
}

static void channel_send(struct transport *transport, struct slice text,
                         const struct envelope *envelope)
{
    struct channel *channel = (struct channel *)transport;
    /* The message is our own, so the limit on what the server sends does not apply. */
    struct json_parsing parsing = { .max_depth = SIZE_MAX };
    scoped_json cJSON *message = NULL;
    struct error unreadable;

    if (channel->ended)
        return;
    (void)json_parse(text, &parsing, &message, &unreadable);
    free(channel->revision);
    channel->revision = envelope->revision ? xstrdup(envelope->revision) : NULL;
    post(channel, text, message, envelope);
}

static bool channel_delivered(struct transport *transport)
{
    const struct channel *channel = (struct channel *)transport;

    return count_flights(channel, FLIGHT_NOTICE) == 0 &&
           (!channel->link->sse || channel->link->endpoint);
}

static bool channel_alive(struct transport *transport)
{
    const struct channel *channel = (struct channel *)transport;

    if (channel->ended)
        return false;
    /* What a server wrote before it died is still to be read. */
    return channel->host->running(channel->host->context) ||
           count_flights(channel, FLIGHT_REQUEST) > 0;
}

static const char *progress_of(const struct flight *flight)
{
    const struct web_response *response = flight->call ? web_response_of(flight->call) : NULL;

    if (!response)
        return "the server broke off its event stream, and did not resume it in time";
    if (!response->sent)
        return "no connection was made in time";
    if (web_has_type(response, "text/event-stream"))
        return "the server's event stream went on without an answer";
    return response->headers.count > 0 ? "the server's response came too slowly, or never ended"
                                       : NULL;
}

static const char *channel_release(struct transport *transport, bool answered)
{
    struct channel *channel = (struct channel *)transport;
    const char *progress = NULL;
    size_t spent = 0;

    for (struct flight *flight = channel->flights, *next; flight; flight = next) {
        next = flight->next;
        if (flight->role == FLIGHT_REQUEST && !answered)
            progress = progress_of(flight);
        else if (flight->role == FLIGHT_REQUEST && flight->call)
            flight->role = FLIGHT_SPENT;
        if (flight->role == FLIGHT_REQUEST ||
            (flight->role == FLIGHT_SPENT && ++spent > MOST_SPENT))
            flight_free(flight);
    }
    return progress;
}

static void channel_listen(struct transport *transport)
{
    struct channel *channel = (struct channel *)transport;

    if (!channel->ended && !channel->link->sse)
        listen_to(channel);
}

static void end_session(const struct channel *channel)
{
    scoped_strlist struct strlist headers = { 0 };
    scoped_web_response struct web_response ignored = { 0 };

    add_session_headers(channel, &headers);
    struct web_request request = { .method = "DELETE",
                                   .headers = header_list(&headers),
                                   .deadline = clock_ms() + GOODBYE_MS,
                                   .credentials = true };
    (void)web_fetch(channel->link->web, &request, &ignored);
}

/* The server outlives it: whoever launched one stops it. */
static void channel_close(struct transport *transport, enum probe_stop how)
{
    struct channel *channel = (struct channel *)transport;

    while (channel->flights)
        flight_free(channel->flights);
    if (channel->link->session && (how == STOP_GENTLY || !channel->link->launched))
        end_session(channel);
    free(channel->revision);
    free(channel);
}

struct transport *channel_open(struct link *link, const struct probe_host *host,
                               const struct probe_plan *plan, struct transport_listener listener)
{
    struct channel *channel = xmalloc(sizeof *channel);

    *channel = (struct channel){
        .transport = { link->sse ? "sse" : "http", channel_send, channel_delivered, channel_alive,
                       channel_close, channel_release, channel_listen },
        .link = link,
        .host = host,
        .plan = plan,
        .listener = listener,
    };
    free(ptr_move(link->session));
    free(ptr_move(link->endpoint));
    if (link->sse)
        listen_to(channel);
    return &channel->transport;
}

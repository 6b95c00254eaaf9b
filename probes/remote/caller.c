#include "probes/remote/caller.h"

#include "probes/client/identity.h"
#include "probes/timer.h"
#include "proto/base/alloc.h"
#include "proto/jsonrpc.h"

#define LONGEST_HEADER (4 * KIB)

/* A stream that is no HTTP+SSE endpoint may stay open and silent. */
#define GUESS_PATIENCE_MS 2000

int64_t caller_deadline(const struct contact *contact)
{
    return timer_earlier(contact->deadline, clock_ms() + timer_earlier(contact->limits->call_ms,
                                                                       contact->limits->start_ms));
}

static void answer_reset(struct answer *answer, const char *method)
{
    free(answer->problem);
    free(answer->challenge);
    json_drop(&answer->message);
    *answer = (struct answer){ .method = method };
}

static void take_response(struct answer *answer, const struct web_response *response)
{
    static const char name[] = "www-authenticate: ";
    struct buf challenge = { 0 };

    answer->status = response->status;
    answer->elsewhere = response->fault == WEB_FORBIDDEN && response->sent;
    if (response->problem && !answer->message && response->status < 400)
        answer->problem = xstrdup(response->problem);
    strlist_each(header, &response->headers)
        if (str_starts(header, name) && challenge.len < LONGEST_HEADER)
            buf_printf(&challenge, "%s%.*s", challenge.len ? ", " : "", (int)LONGEST_HEADER,
                       header + strlen(name));
    answer->challenge = challenge.len ? buf_take(&challenge) : NULL;
}

/* An error counts whatever its id, since a server that refuses may not have read the request. */
static void take_message(struct caller *caller, struct slice text)
{
    struct json_parsing parsing = { .max_depth = (size_t)caller->contact->limits->depth };
    scoped_json cJSON *parsed = NULL;
    struct error err;

    if (json_parse(text, &parsing, &parsed, &err) < 0)
        return;
    const cJSON *message = cJSON_IsArray(parsed) ? json_first(parsed) : parsed;
    if (jsonrpc_answers(message, caller->last_id) || json_get(message, "error"))
        caller->answer.message = message == parsed ? ptr_move(parsed) : json_copy(message);
}

struct reading {
    struct caller *caller;
    struct sse_reader events;
    size_t taken;
};

/* JSON holds no event, so any body may be read this way. */
static bool has_answer(void *context, struct slice body)
{
    struct reading *reading = context;

    (void)slice_skip(&body, reading->taken);
    reading->taken += body.len;
    while (!reading->caller->answer.message && sse_next(&reading->events, &body) == SSE_EVENT)
        take_message(reading->caller, buf_slice(&reading->events.data));
    return reading->caller->answer.message != NULL;
}

static void add_headers(struct strlist *out, const struct caller *caller)
{
    const char *revision = caller->way == WAY_MODERN ? MODERN_REVISION : caller->revision;

    strlist_extend(out, &caller->headers);
    if (caller->session)
        strlist_add_owned(out, xformat("Mcp-Session-Id: %s", caller->session));
    if (revision)
        strlist_add_owned(out, xformat("MCP-Protocol-Version: %s", revision));
}

static struct web_request request_of(const struct caller *caller, const char *method,
                                     const struct strlist *headers)
{
    return (struct web_request){ .method = method,
                                 .url = caller->url,
                                 .headers = (const char *const *)headers->items,
                                 .deadline = caller_deadline(caller->contact),
                                 .most_bytes = (size_t)caller->contact->limits->message_bytes,
                                 .credentials = caller->credentials };
}

static void post(struct caller *caller, const cJSON *message, struct reading *reading,
                 struct web_response *response)
{
    scoped_strlist struct strlist headers = { 0 };
    scoped_free char *body = json_text(message, JSON_COMPACT);

    add_headers(&headers, caller);
    strlist_add(&headers, "Content-Type: application/json");
    strlist_add(&headers, "Accept: application/json, text/event-stream");
    if (caller->way == WAY_MODERN)
        strlist_add_owned(&headers, xformat("Mcp-Method: %s", json_get_string(message, "method")));
    struct web_request request = request_of(caller, "POST", &headers);
    request.body = slice_str(body);
    request.enough = reading ? has_answer : NULL;
    request.context = reading;
    (void)web_fetch(caller->contact->web, &request, response);
}

/* Waits for the stream's next event, which `events` then holds. */
static bool next_event(struct caller *caller, int64_t deadline)
{
    struct web_response *stream = web_response_of(caller->stream);
    enum sse_step step = SSE_MORE;

    while (clock_ms() < deadline) {
        struct slice unread = buf_slice(&stream->body);
        step = sse_next(&caller->events, &unread);
        buf_drop_front(&stream->body, stream->body.len - unread.len);
        if (step != SSE_MORE || stream->done || stream->status >= 300)
            break;
        timer_run_loop(caller->contact->loop, deadline);
    }
    return step == SSE_EVENT;
}

bool caller_open_stream(struct caller *caller)
{
    const struct contact *contact = caller->contact;
    scoped_strlist struct strlist headers = { 0 };

    answer_reset(&caller->answer, "GET");
    add_headers(&headers, caller);
    strlist_add(&headers, "Accept: text/event-stream");
    struct web_request request = request_of(caller, "GET", &headers);
    int64_t deadline = contact->sse
                           ? request.deadline
                           : timer_earlier(request.deadline, clock_ms() + GUESS_PATIENCE_MS);
    request.deadline = contact->deadline;
    caller->events.limit = request.most_bytes;
    caller->stream = web_start(contact->web, &request, NULL, NULL);

    const struct web_response *stream = web_response_of(caller->stream);
    bool named = false;
    while (!named && next_event(caller, deadline))
        named = str_eq(buf_str(&caller->events.type), "endpoint");
    take_response(&caller->answer, stream);
    free(caller->url);
    caller->url = named ? url_resolve(stream->url, buf_str(&caller->events.data)) : NULL;
    bool stalled = contact->sse && (!stream->status || web_has_type(stream, "text/event-stream"));
    if (!caller->url && !caller->answer.problem && stalled)
        caller->answer.problem = xstrdup("the stream named no endpoint in time");
    return caller->url != NULL;
}

/* Takes `params` over. */
static bool ask(struct caller *caller, const char *method, cJSON *params,
                struct web_response *response)
{
    struct answer *answer = &caller->answer;
    struct reading reading = { caller,
                               { .limit = (size_t)caller->contact->limits->message_bytes } };
    scoped_json cJSON *message = jsonrpc_request(++caller->last_id, method, params);

    answer_reset(answer, method);
    post(caller, message, &reading, response);
    if (!has_answer(&reading, buf_slice(&response->body)))
        take_message(caller, buf_slice(&response->body));
    sse_reader_free(&reading.events);

    bool accepted = response->status / 100 == 2;
    int64_t deadline = caller_deadline(caller->contact);
    while (accepted && caller->stream && !answer->message && next_event(caller, deadline))
        take_message(caller, buf_slice(&caller->events.data));
    take_response(answer, response);
    if (accepted && !answer->message && !answer->problem &&
        (caller->stream || response->body.len == 0 || web_has_type(response, "text/event-stream")))
        answer->problem = xstrdup("the request was accepted, but no answer came");
    return accepted && json_get_object(answer->message, "result");
}

static cJSON *new_params(const struct caller *caller)
{
    cJSON *params = json_new_object();

    if (caller->way == WAY_MODERN)
        (void)identity_put_meta(params, NULL, json_new_object());
    return params;
}

/* A copy of a server's text if it can stand in a header, else NULL. */
static char *header_value(const char *text)
{
    size_t len = 0;

    while (text && text[len] > ' ' && text[len] < 0x7f)
        len++;
    return len > 0 && len < LONGEST_HEADER && !text[len] ? xstrdup(text) : NULL;
}

/* Later requests skip the redirects, which a foreign Host would send astray. A URL with the user's
 * secrets isn't handed out, so a caller with credentials goes the long way. */
static void settle_url(struct caller *caller, const struct web_response *response)
{
    scoped_url struct url reached = { 0 };

    if (!caller->url && !caller->credentials && url_parse(response->url, &reached) &&
        url_same_origin(&reached, web_target(caller->contact->web)))
        caller->url = xstrdup(response->url);
}

bool caller_greet(struct caller *caller)
{
    const char *agreed = caller->contact->revision;
    scoped_web_response struct web_response response = { 0 };
    const char *offer = agreed && !str_eq(agreed, MODERN_REVISION) ? agreed : LAST_LEGACY_REVISION;
    cJSON *params = caller->way == WAY_MODERN ? new_params(caller)
                                              : identity_initialize(NULL, json_new_object(), offer);

    if (!ask(caller, caller->way == WAY_MODERN ? "server/discover" : "initialize", params,
             &response))
        return false;
    settle_url(caller, &response);

    const cJSON *result = json_get(caller->answer.message, "result");
    if (caller->way == WAY_MODERN)
        return json_get_array(result, "supportedVersions") != NULL;
    caller->session = header_value(web_header(&response, "mcp-session-id"));
    caller->revision = header_value(json_get_string(result, "protocolVersion"));
    return true;
}

void caller_confirm(struct caller *caller)
{
    scoped_json cJSON *message = jsonrpc_request(0, "notifications/initialized", NULL);
    scoped_web_response struct web_response response = { 0 };

    if (caller->way != WAY_MODERN)
        post(caller, message, NULL, &response);
}

bool caller_list(struct caller *caller, const char *cursor)
{
    scoped_web_response struct web_response response = { 0 };
    cJSON *params = new_params(caller);

    if (cursor)
        json_put_string(params, "cursor", cursor);
    if (!ask(caller, "tools/list", params, &response))
        return false;
    settle_url(caller, &response);
    return json_get_array(json_get(caller->answer.message, "result"), "tools") != NULL;
}

void caller_close(struct caller *caller)
{
    scoped_strlist struct strlist headers = { 0 };
    scoped_web_response struct web_response response = { 0 };

    if (caller->session && !caller->stream) {
        add_headers(&headers, caller);
        struct web_request request = request_of(caller, "DELETE", &headers);
        (void)web_fetch(caller->contact->web, &request, &response);
    }
    web_end(caller->stream);
    sse_reader_free(&caller->events);
    answer_reset(&caller->answer, NULL);
    strlist_free(&caller->headers);
    free(caller->url);
    free(caller->session);
    free(caller->revision);
}

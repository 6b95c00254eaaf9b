#include "probes/client/inbox.h"

#include <inttypes.h>

#include "probes/client/answers.h"
#include "proto/base/alloc.h"
#include "proto/jsonrpc.h"

/* For each launch, of messages and of noise alike. Their bytes are held to the message limit. */
#define MOST_UNREQUESTED 20000
#define MOST_TOO_COMPLEX 100
#define MOST_OVERSIZED 3
#define BLANK_LINE_COST 64
#define STRAY_SAMPLE_BYTES (64 * KIB)
#define OVERSIZED_SAMPLE_BYTES (4 * KIB)

static const char *const outcome_names[] = {
    [OUTCOME_ANSWERED] = "answered",   [OUTCOME_TIMEOUT] = "timeout", [OUTCOME_CLOSED] = "closed",
    [OUTCOME_OVERSIZED] = "oversized", [OUTCOME_FAILED] = "failed",
};

static void record_bytes(struct client *client, const char *type, struct slice data)
{
    cJSON *event = evidence_event(client->log, type, 0);
    json_put_bytes(event, "data", data);
    evidence_write(client->log, event);
}

void inbox_end_request(struct client *client, enum outcome outcome)
{
    const struct request *request = ptr_move(client->request);
    if (!request)
        return;
    client->reply->outcome = outcome;
    if (request->aside)
        return;

    cJSON *event = evidence_event(client->log, "exchange", 0);
    json_put_string(event, "method", request->method);
    json_put_string(event, "outcome", outcome_names[outcome]);
    if (outcome == OUTCOME_ANSWERED)
        json_put_bytes(event, "response", buf_slice(&client->reply->source));
    if (client->reply->status)
        json_put_int(event, "status", client->reply->status);
    if (request->listing)
        json_put_int(event, "listing", request->listing);
    evidence_write(client->log, event);
}

/* Only a launch's first loss is recorded. Which others follow before it is stopped is chance. */
__attribute__((format(printf, 2, 3))) static void record_loss(struct client *client,
                                                              const char *fmt, ...)
{
    va_list ap;
    va_start(ap, fmt);
    scoped_free char *why = xvformat(fmt, ap);
    va_end(ap);

    if (!client->output_lost)
        evidence_gap(client->log, "server output", "%s", why);
    client->output_lost = true;
    inbox_end_request(client, OUTCOME_OVERSIZED);
}

/* False when the launch has sent too much, and is to be heard no more. */
static bool admit(struct client *client, struct tally *tally, size_t count, size_t bytes)
{
    int64_t most_bytes = client->plan->limits->message_bytes;

    tally->count += count;
    tally->bytes += bytes;
    if (tally->count <= MOST_UNREQUESTED && tally->bytes <= (size_t)most_bytes)
        return true;
    record_loss(client,
                "the server flooded its output with %s, past the limit of %d or %" PRId64
                " bytes in all; the rest was dropped",
                tally == &client->noise ? "lines that are not JSON-RPC" : "unrequested messages",
                MOST_UNREQUESTED, most_bytes);
    client->floods++;
    return false;
}

static bool take_noise(struct client *client, struct slice text)
{
    if (!admit(client, &client->noise, 1, text.len))
        return false;
    record_bytes(client, client->link ? "stray" : "noise", text);
    return true;
}

static bool is_awaited(const struct client *client, const cJSON *message)
{
    if (!client->request)
        return false;
    if (jsonrpc_answers(message, client->reply->id))
        return true;
    return client->request->any_error && jsonrpc_kind(message) == JSONRPC_RESPONSE &&
           json_get(message, "error") && !cJSON_IsNumber(json_get(message, "id"));
}

static bool take_message(struct client *client, const cJSON *message, struct slice source,
                         cJSON *responses)
{
    enum jsonrpc_kind kind = jsonrpc_kind(message);

    if (is_awaited(client, message)) {
        client->reply->message = json_copy(message);
        buf_add_slice(&client->reply->source, source);
        inbox_end_request(client, OUTCOME_ANSWERED);
        return true;
    }
    if (kind == JSONRPC_NONE)
        return take_noise(client, source);
    if (!admit(client, &client->messages, 1, source.len))
        return false;
    record_bytes(client, "message", source);
    if (kind == JSONRPC_REQUEST)
        (void)json_put(responses, NULL,
                       answers_response(json_get_string(message, "method"), source));
    return true;
}

static bool is_batch(const struct client *client, const cJSON *value)
{
    if (cJSON_IsArray(value))
        json_each(item, value)
            if (jsonrpc_kind(item) != JSONRPC_NONE || is_awaited(client, item))
                return true;
    return false;
}

static bool take_value(struct client *client, const cJSON *value, struct slice source)
{
    scoped_json cJSON *responses = json_new_array();
    bool batch = is_batch(client, value);

    if (batch) {
        struct slice item_source;
        json_each(item, value)
            if (json_source_next(&source, &item_source) &&
                !take_message(client, item, item_source, responses))
                return false;
    } else if (!take_message(client, value, source, responses)) {
        return false;
    }
    if (json_first(responses))
        client_answer(client, batch ? responses : json_first(responses));
    return true;
}

/* Nobody can tell whose answer an unread message was, so it ends the request in flight. */
static bool take_too_complex(struct client *client, struct slice text)
{
    record_loss(client,
                "a message was not read: it is nested deeper than the limit of %" PRId64
                " levels, or holds over %d values",
                client->plan->limits->depth, JSON_DEFAULT_VALUES);
    return admit(client, &client->messages, MOST_UNREQUESTED / MOST_TOO_COMPLEX, text.len);
}

static bool on_text(void *context, struct slice text)
{
    struct client *client = context;
    struct json_parsing parsing = { .max_depth = (size_t)client->plan->limits->depth };
    struct error ignored;
    scoped_json cJSON *value = NULL;

    if (slice_trim(text).len == 0)
        return admit(client, &client->noise, 0, BLANK_LINE_COST + text.len);
    int result = json_parse(text, &parsing, &value, &ignored);
    if (result == -E2BIG)
        return take_too_complex(client, text);
    return result < 0 ? take_noise(client, text) : take_value(client, value, text);
}

static bool on_oversized(void *context, struct slice head)
{
    struct client *client = context;
    size_t limit = (size_t)client->plan->limits->message_bytes, cost = limit / MOST_OVERSIZED;
    struct slice start = slice_trim(slice_head(head, OVERSIZED_SAMPLE_BYTES));

    /* A line that is merely too long is skipped; one that goes on and on is a flood. */
    if (head.len == 0)
        return admit(client, &client->noise, 0, cost);
    record_loss(client,
                "a %s was not read: it is longer than the limit of %zu bytes for one message",
                client->link ? "response" : "line", limit);
    if (slice_starts(start, "{") || slice_starts(start, "["))
        return admit(client, &client->messages, 0, cost);
    return take_noise(client, slice_head(start, cost)) && admit(client, &client->noise, 0, cost);
}

static bool on_mishap(void *context, const struct mishap *mishap)
{
    struct client *client = context;
    struct reply *reply = client->reply;

    if (!client->request || (mishap->id && mishap->id != reply->id))
        return false;
    reply->mishap = mishap->kind;
    reply->status = mishap->status;
    reply->delivered = mishap->sent && mishap->kind != MISHAP_SESSION_LOST;
    reply->problem = xstrdup(mishap->why);
    if (mishap->body.len > 0)
        record_bytes(client, "stray", slice_head(mishap->body, STRAY_SAMPLE_BYTES));

    /* That is how the death of a launched server first shows. */
    bool dropped =
        client->serving && (mishap->kind == MISHAP_BROKEN || mishap->kind == MISHAP_UNREACHED);
    inbox_end_request(client, dropped ? OUTCOME_CLOSED : OUTCOME_FAILED);
    return true;
}

struct transport_listener inbox_listener(struct client *client)
{
    return (struct transport_listener){ client, on_text, on_oversized, on_mishap };
}

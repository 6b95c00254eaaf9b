#include "sandbox/net/live/relay.h"

#include "proto/base/fd.h"
#include "proto/base/utf8.h"
#include "proto/session_file.h"
#include "sandbox/net/live/permit.h"
#include "sandbox/net/live/route.h"
#include "sandbox/net/live/session.h"

#define MAX_REPLY_BYTES (256 * KIB)
#define MAX_NOTES 100

/* Indenting, and the file's own members, take the rest of what a session file may have. */
#define MAX_RECORDED_BYTES (SESSION_FILE_MAX_BYTES / 2)

struct relay {
    const struct job *job;
    struct gateway *gateway; /* NULL unless live */
    struct replay replay;
    struct labels labels;
    struct strmap notes;
    cJSON *recorded; /* NULL unless a session is recorded */
    size_t recorded_bytes;
};

int relay_create(const struct job *job, struct relay **ret, struct error *err)
{
    if (job->network == NETWORK_SINK && !job->records_session)
        return 0;

    struct relay *relay = xcalloc(1, sizeof *relay);
    relay->job = job;
    relay->recorded = job->records_session ? json_new_array() : NULL;
    if ((job->network == NETWORK_LIVE && gateway_start_live(job, &relay->gateway, err) < 0) ||
        (job->network == NETWORK_REPLAY &&
         replay_load(&relay->replay, job->files[JOB_FILE_REPLAY], err) < 0)) {
        relay_free(relay);
        return pass_on(err);
    }
    *ret = relay;
    return 0;
}

void relay_free(struct relay *relay)
{
    if (!relay)
        return;
    gateway_free(relay->gateway);
    replay_free(&relay->replay);
    labels_free(&relay->labels);
    strmap_free(&relay->notes);
    json_drop(&relay->recorded);
    free(relay);
}

void relay_serve(struct relay *relay, struct sink *sink, bool serving)
{
    sink->relay = serving ? relay : NULL;
    if (!sink->relay)
        return;
    labels_update(&relay->labels, sink->log);
    if (relay->gateway)
        forward_watch(sink, relay->gateway);
}

static bool replays_from(const struct relay *relay, const char *host, uint16_t port)
{
    json_each(exchange, json_get(relay->replay.file, "exchanges")) {
        scoped_buf struct buf text = { 0 };
        scoped_url struct url url = { 0 };
        buf_add_str(&text, json_get_string(json_get(exchange, "request"), "url"));
        labels_fill(&relay->labels, &text);
        text.data[strcspn(buf_str(&text), " ")] = '\0';
        if (url_parse(buf_str(&text), &url) && url.port == port && permit_same_host(url.host, host))
            return true;
    }
    return false;
}

static bool takes(const struct relay *relay, const char *host, uint16_t port)
{
    return relay->gateway ? permit_for(relay->job, host) != PERMIT_NONE
                          : replays_from(relay, host, port);
}

bool relay_takes_loopback(const struct relay *relay, const struct endpoint *to)
{
    return takes(relay, to->text, to->port) ||
           (route_is_localhost(to) && takes(relay, "localhost", to->port));
}

/* Loopback needs no lookup, so there the request may pick between two names of one address. */
static char *host_of(const struct relay *relay, const struct flow *flow,
                     const struct http_request *request)
{
    const struct endpoint *to = &flow->to;

    if (!route_is_localhost(to) || !takes(relay, "localhost", to->port))
        return route_host(flow);
    scoped_free char *claimed = http_host(request);
    bool by_address = !str_eq(claimed, "localhost") && takes(relay, to->text, to->port);
    return xstrdup(by_address ? to->text : "localhost");
}

void passage_free(struct passage *passage)
{
    free(passage->host);
    free(passage->url);
}

static char *describe(const struct relay *relay, const struct http_request *request,
                      const char *url)
{
    scoped_json cJSON *head = json_new_object();
    cJSON *headers = json_put_object(head, "headers"),
          *canaries = json_put_object(head, "canaries");

    json_put_string(head, "method", request->method);
    json_put_string(head, "url", url);
    for (const struct http_header *header = request->headers;
         header < request->headers + request->header_count; header++)
        if (utf8_is_text(buf_slice(&header->name)) && utf8_is_text(buf_slice(&header->value)))
            json_put_string(headers, buf_str(&header->name), buf_str(&header->value));
    strlist_each(name, &relay->job->canaries)
        json_put_string(canaries, name, strmap_get(&relay->labels.values, name));
    return json_text(head, JSON_COMPACT);
}

static struct answer replayed(struct relay *relay, struct sink *sink,
                              const struct http_request *request, struct passage *passage)
{
    scoped_session_request struct session_request labelled =
        session_request_of(&relay->labels, passage->url, request);
    const cJSON *exchange = replay_next(&relay->replay, &labelled);
    struct error ignored;

    passage->missed = !exchange;
    if (!exchange) {
        struct answer miss = answer_bad_gateway("the session file lacks this request", false);
        miss.status = HTTP_STATUS_NOT_FOUND;
        free(ptr_move(miss.problem));
        return miss;
    }

    scoped_strlist struct strlist hosts = { 0 };
    permit_token_hosts(relay->job, passage->host, &hosts);
    struct answer answer = replay_answer(exchange, &relay->labels, &hosts, sink->log);

    /* A flow holds only so much unsent output, but streams a file. */
    if (answer.body.len > 0 &&
        memfile_create(buf_slice(&answer.body), &answer.file, &ignored) == 0) {
        (void)lseek(answer.file, 0, SEEK_SET);
        buf_free(&answer.body);
    }
    return answer;
}

static void note_unchecked(struct relay *relay, struct sink *sink, const char *host,
                           const char *why)
{
    scoped_free char *what = xformat("live requests to %s", host);
    scoped_free char *key = xformat("%s %s", host, why);

    if (relay->notes.count < MAX_NOTES && strmap_add(&relay->notes, key))
        evidence_skipped(sink->log, what, "%s", why);
}

/* These are more than one round trip, so only the sink can answer them. */
static bool is_conversation(const struct http_request *request)
{
    return str_eq(request->method, "CONNECT") ||
           strcasestr(http_header(request, "upgrade") ?: "", "websocket") ||
           str_starts(http_header(request, "content-type"), "application/grpc");
}

struct forward *relay_ask(struct flow *flow, const struct http_request *request, bool whole,
                          struct passage *passage, forward_callback *done, void *context,
                          struct answer *ret_answer)
{
    struct relay *relay = flow->sink->relay;

    passage->host = host_of(relay, flow, request);
    if (is_conversation(request)) {
        if (relay->gateway && takes(relay, passage->host, flow->to.port))
            note_unchecked(relay, flow->sink, passage->host,
                           "tunnels, WebSockets and gRPC aren't forwarded, and got the sink");
        *ret_answer = answer_locally(flow, request);
        return NULL;
    }
    labels_update(&relay->labels, flow->sink->log);
    passage->url = route_url(flow, passage->host, request);
    if (relay->replay.file) {
        *ret_answer = replayed(relay, flow->sink, request, passage);
        return NULL;
    }
    if (!relay->gateway || !takes(relay, passage->host, flow->to.port)) {
        *ret_answer = answer_locally(flow, request);
        return NULL;
    }

    scoped_free char *head = describe(relay, request, passage->url);
    const char *problem = !whole ? "the request is too large to forward"
                          : flow->sink->log->cut
                              ? "the evidence is full, and nothing leaves unrecorded"
                              : NULL;
    struct forward *forward = problem ? NULL
                                      : forward_live(relay->gateway, slice_str(head),
                                                     buf_slice(&request->body), done, context);
    if (!forward)
        *ret_answer = answer_bad_gateway(problem ?: "too many requests are waiting", false);
    return forward;
}

static void record(struct relay *relay, struct sink *sink, const struct http_request *request,
                   const char *url, const struct answer *answer, struct slice body)
{
    if (relay->recorded_bytes > MAX_RECORDED_BYTES)
        return;
    labels_update(&relay->labels, sink->log);
    scoped_session_request struct session_request labelled =
        session_request_of(&relay->labels, url, request);
    scoped_json cJSON *exchange = session_exchange(&relay->labels, &labelled, answer, body);
    scoped_free char *text = json_text(exchange, JSON_INDENTED);

    relay->recorded_bytes += strlen(text);
    if (relay->recorded_bytes > MAX_RECORDED_BYTES)
        sink_gap(sink, "the session file reached its limit of 32 MiB, and lacks later requests");
    else
        (void)json_put(relay->recorded, NULL, ptr_move(exchange));
}

void relay_note(struct sink *sink, const struct http_request *request,
                const struct passage *passage, const struct answer *answer, cJSON *event)
{
    struct relay *relay = sink->relay;
    scoped_buf struct buf stored = { 0 };
    struct error ignored;

    if (!relay || !passage->url)
        return;
    if (answer->file >= 0)
        (void)memfile_read(answer->file, 2 * SESSION_FILE_MAX_BYTES, &stored, &ignored);
    struct slice body = buf_slice(answer->file >= 0 ? &stored : &answer->body);
    bool from_upstream = relay->replay.file ? !passage->missed : answer->forwarded;

    if (relay->job->network != NETWORK_SINK && permit_for(relay->job, passage->host) != PERMIT_NONE)
        json_put_string(event, "upstream", passage->host);
    if (passage->missed)
        json_put_string(event, "missed", passage->url);
    if (from_upstream && !answer->problem && utf8_is_text(utf8_head(body, MAX_REPLY_BYTES)))
        json_put_bytes(event, "reply", utf8_head(body, MAX_REPLY_BYTES));
    if (answer->problem) {
        scoped_free char *why = xformat("at least one failed: %s", answer->problem);
        note_unchecked(relay, sink, passage->host, why);
    }
    if (relay->recorded)
        record(relay, sink, request, passage->url, answer, body);
}

size_t relay_session(const struct relay *relay, struct buf *out)
{
    scoped_json cJSON *file = json_new_object();

    json_put_int(file, "version", SESSION_FILE_VERSION);
    json_put_string(file, "probe", probe_mode_name(relay->job->probe));
    if (relay->job->secrets.count > 0)
        json_put_strings(file, "secrets", &relay->job->secrets);
    (void)json_put(file, "exchanges", json_copy(relay->recorded));
    json_print(out, file, JSON_INDENTED);
    buf_add_char(out, '\n');
    return json_count(relay->recorded);
}

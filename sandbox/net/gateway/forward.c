#include "sandbox/net/gateway/forward.h"

#include <poll.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/net/flow.h"
#include "sandbox/net/listeners.h"

/* So few that their replies always fit in the socket: the two processes never wait for each other.
 */
#define MAX_UNDER_WAY 32
#define MAX_TARGET_BYTES (8 * KIB)
#define MAX_HEADERS 16
#define MAX_WAITING 1024
#define MAX_WAITING_BYTES (128 * MIB)
#define MAX_HEAD_BYTES (16 * MIB)
#define NOTING_MS 2000

struct forward {
    struct gateway *gateway;
    int64_t id;
    cJSON *unsent;
    int files[2]; /* a live request's head and body, until they are sent */
    size_t file_count, bytes;
    forward_callback *done; /* NULL once cancelled */
    void *context;
    TAILQ_ENTRY(forward) link;
};

static void drop_files(struct forward *forward)
{
    while (forward->file_count > 0)
        fd_drop(&forward->files[--forward->file_count]);
}

static void forward_free(struct forward *forward)
{
    drop_files(forward);
    forward->gateway->waiting--;
    forward->gateway->waiting_bytes -= forward->bytes;
    TAILQ_REMOVE(&forward->gateway->forwards, forward, link);
    if (!forward->unsent)
        forward->gateway->under_way--;
    json_drop(&forward->unsent);
    free(forward);
}

static void deliver(struct forward *forward, struct answer *answer)
{
    if (forward->done)
        forward->done(forward->context, answer);
    forward_free(forward);
}

static void send_waiting(struct gateway *gateway)
{
    struct forward *forward;
    struct error err;

    TAILQ_FOREACH(forward, &gateway->forwards, link) {
        if (!forward->unsent || gateway->under_way >= MAX_UNDER_WAY || gateway->broken)
            continue;
        gateway->broken = frame_send(gateway->requests, forward->unsent, forward->files,
                                     forward->file_count, &err) < 0;
        drop_files(forward);
        cJSON_Delete(ptr_move(forward->unsent));
        gateway->under_way++;
    }
    if (gateway->broken)
        event_active(gateway->readable, EV_READ, 0);
}

/* Records the tokens that a live response issues, and gives its headers. */
static cJSON *take_live_head(struct evidence_log *log, int file)
{
    scoped_buf struct buf text = { 0 };
    scoped_json cJSON *head = NULL;
    struct error ignored;

    if (memfile_read(file, MAX_HEAD_BYTES, &text, &ignored) < 0 ||
        json_parse(buf_slice(&text), NULL, &head, &ignored) < 0)
        return NULL;
    json_each(token, json_get_array(head, "issued")) {
        cJSON *event = evidence_event(log, "canary", 0);
        json_each(member, token)
            (void)json_put(event, member->string, json_copy(member));
        json_put_string(event, "origin", "issued");
        evidence_write(log, event);
    }
    return json_copy(json_get_object(head, "headers"));
}

static struct answer answer_of(struct gateway *gateway, struct frame *reply)
{
    const char *problem = json_get_string(reply->json, "error");
    if (problem || reply->fd_count == 0)
        return answer_bad_gateway(problem ? problem : "the gateway sent no response",
                                  json_get_bool(reply->json, "left"));
    return (struct answer){
        .status = (int)json_get_int(reply->json, "status", HTTP_STATUS_BAD_GATEWAY),
        .headers = reply->fd_count > 1 ? take_live_head(gateway->log, reply->fds[1])
                                       : json_copy(json_get_object(reply->json, "headers")),
        .file = fd_take(&reply->fds[0]),
        .length = json_get_int(reply->json, "length", -1),
        .forwarded = true,
    };
}

static void note_download(struct gateway *gateway, const cJSON *reply)
{
    const char *path = json_get_string(reply, "path"), *digest = json_get_string(reply, "sha256");
    const char *problem = json_get_string(reply, "error");

    /* Without libcurl's timing, which would make two reports differ. */
    if (problem && !gateway->problem)
        gateway->problem = xstrndup(
            problem, (size_t)((strstr(problem, " after ") ?: strchr(problem, 0)) - problem));
    if (path && digest && !strmap_has(&gateway->digests, path))
        strmap_entry(&gateway->digests, path)->value = xstrdup(digest);
    json_each(link, json_get_array(reply, "loopback")) {
        scoped_url struct url url = { 0 };
        if (url_parse(json_string(link), &url))
            gateway->on_loopback_link(gateway->context, &url);
    }
}

static bool take_reply(struct gateway *gateway)
{
    scoped_frame struct frame reply = { 0 };
    struct forward *forward;
    struct error err;

    int result = frame_receive(gateway->replies, &gateway->reader, &reply, &err);
    if (result <= 0) {
        gateway->broken |= result != -EAGAIN;
        return false;
    }
    note_download(gateway, reply.json);
    TAILQ_FOREACH(forward, &gateway->forwards, link)
        if (forward->id == json_get_int(reply.json, "id", 0)) {
            scoped_answer struct answer answer = answer_of(gateway, &reply);
            deliver(forward, &answer);
            break;
        }
    return true;
}

static void on_readable(int fd __attribute__((unused)), short what __attribute__((unused)),
                        void *context)
{
    struct gateway *gateway = context;

    while (take_reply(gateway))
        continue;
    if (!gateway->broken) {
        send_waiting(gateway);
        return;
    }
    (void)event_del(gateway->readable);
    for (struct forward *forward = TAILQ_FIRST(&gateway->forwards), *next; forward;
         forward = next) {
        scoped_answer struct answer answer =
            answer_bad_gateway("the gateway's process has ended", !forward->unsent);
        next = TAILQ_NEXT(forward, link);
        deliver(forward, &answer);
    }
}

void forward_watch(struct sink *sink, struct gateway *gateway)
{
    gateway->log = sink->log;
    if (!gateway->readable)
        gateway->readable = sink_event(sink, gateway->replies, EV_READ, on_readable, gateway);
}

void forward_abandon(struct gateway *gateway)
{
    if (gateway->readable)
        event_free(ptr_move(gateway->readable));
    for (struct forward *forward = TAILQ_FIRST(&gateway->forwards), *next; forward;
         forward = next) {
        next = TAILQ_NEXT(forward, link);
        forward_free(forward);
    }
}

void forward_open(struct sink *sink, struct gateway *gateway)
{
    sink->gateway = gateway;
    gateway->sink = sink;
    forward_watch(sink, gateway);
}

void forward_downloaded(struct gateway *gateway)
{
    scoped_json cJSON *message = frame_message("downloaded");
    struct pollfd reply = { .fd = gateway->replies, .events = POLLIN };
    struct error ignored;

    if (frame_send(gateway->requests, message, NULL, 0, &ignored) == 0)
        (void)poll(&reply, 1, NOTING_MS);
}

void forward_close(struct sink *sink)
{
    struct gateway *gateway = ptr_move(sink->gateway);
    if (!gateway)
        return;

    gateway->sink = NULL;
    event_free(ptr_move(gateway->readable));
    gateway_stop(gateway);
    listeners_close_loopback(sink);
    flows_close(sink, true);
    forward_abandon(gateway);
}

static bool url_of(const struct http_request *request, bool tls, uint16_t port, struct url *ret)
{
    scoped_free char *host = http_host(request);
    const char *target = buf_str(&request->target);

    if (!host || strpbrk(host, "/?#") || target[0] != '/' || request->target.len > MAX_TARGET_BYTES)
        return false;
    bool v6 = strchr(host, ':');
    scoped_free char *text = xformat("%s://%s%s%s:%u%s", tls ? "https" : "http", v6 ? "[" : "",
                                     host, v6 ? "]" : "", port, target);
    return url_parse(text, ret);
}

static struct forward *enqueue(struct gateway *gateway, forward_callback *done, void *context)
{
    struct forward *forward = xmalloc(sizeof *forward);
    *forward = (struct forward){
        .gateway = gateway,
        .id = ++gateway->last_id,
        .unsent = frame_message("fetch"),
        .done = done,
        .context = context,
    };
    json_put_int(forward->unsent, "id", forward->id);
    TAILQ_INSERT_TAIL(&gateway->forwards, forward, link);
    gateway->waiting++;
    return forward;
}

struct forward *forward_start(struct gateway *gateway, const struct http_request *request, bool tls,
                              uint16_t port, forward_callback *done, void *context)
{
    scoped_url struct url url = { 0 };
    if (request->body.len > 0 || !url_of(request, tls, port, &url) ||
        !(registries_allow(&gateway->registries, request->method, &url) ||
          registries_may_link(&gateway->registries, request->method, &url)))
        return NULL;

    struct forward *forward = enqueue(gateway, done, context);
    json_put_string(forward->unsent, "method", request->method);
    json_put_string(forward->unsent, "url", url.text);
    cJSON *headers = json_put_object(forward->unsent, "headers");
    for (size_t i = 0; i < request->header_count && json_count(headers) < MAX_HEADERS; i++) {
        const char *name = buf_str(&request->headers[i].name);
        const char *value = buf_str(&request->headers[i].value);
        if (registry_header_may_leave(name, value) && !json_get(headers, name))
            json_put_string(headers, name, value);
    }
    send_waiting(gateway);
    return forward;
}

struct forward *forward_live(struct gateway *gateway, struct slice head, struct slice body,
                             forward_callback *done, void *context)
{
    scoped_fd int head_file = -1, body_file = -1;
    struct error ignored;

    if (gateway->waiting >= MAX_WAITING ||
        gateway->waiting_bytes + head.len + body.len > MAX_WAITING_BYTES ||
        memfile_create(head, &head_file, &ignored) < 0 ||
        memfile_create(body, &body_file, &ignored) < 0)
        return NULL;

    struct forward *forward = enqueue(gateway, done, context);
    forward->files[forward->file_count++] = fd_take(&head_file);
    forward->files[forward->file_count++] = fd_take(&body_file);
    forward->bytes = head.len + body.len;
    gateway->waiting_bytes += forward->bytes;
    send_waiting(gateway);
    return forward;
}

struct answer forward_cancel(struct forward *forward)
{
    bool sent = !forward->unsent;

    forward->done = NULL;
    if (!sent)
        forward_free(forward);
    return answer_bad_gateway("the connection ended before upstream answered", sent);
}

#include "daemon/worker/start_watch.h"

#include "daemon/worker/wants.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define OUTPUT_KEPT (64 * KIB)

/* Five seconds by default, and longer for whoever raises --start-timeout. */
#define SILENCES_IN_START_TIMEOUT 12
#define SHORTEST_SILENCE_MS 1000

static void read_document(struct start_watch *watch, const cJSON *event)
{
    scoped_buf struct buf text = { 0 };

    (void)json_bytes(json_get(event, "data"), &text);
    buf_add_slice(&watch->documents, buf_slice(&text));
    buf_add_char(&watch->documents, '\n');
    /* A wheel's METADATA holds its README. */
    if (!str_eq(json_get_string(event, "kind"), "readme") &&
        !str_ends(json_get_string(event, "path"), "/METADATA"))
        wants_from_manifest(buf_slice(&text), &watch->in_manifest);
    else if (watch->in_readme.count == 0)
        wants_from_readme(buf_slice(&text), &watch->in_readme);
}

static void keep_output(struct start_watch *watch, const cJSON *bytes, const char *end)
{
    (void)json_bytes(bytes, &watch->output);
    buf_add_str(&watch->output, end);
    if (watch->output.len > 2 * OUTPUT_KEPT)
        buf_drop_front(&watch->output, watch->output.len - OUTPUT_KEPT);
}

static void on_silence(evutil_socket_t fd, short what, void *context)
{
    struct start_watch *watch = context;

    (void)fd, (void)what;
    watch->only_serves = watch->port && !watch->answered && !watch->started && !watch->over_http;
}

/* Any event starts the wait anew, since a server may open a port early in a slow start. */
static void await_silence(struct start_watch *watch, struct worker *worker)
{
    int64_t ms = worker->job.limits.start_ms / SILENCES_IN_START_TIMEOUT;

    if (ms < SHORTEST_SILENCE_MS)
        ms = SHORTEST_SILENCE_MS;
    if (!watch->silence)
        watch->silence = evtimer_new(worker->loop, on_silence, watch);
    if (watch->silence)
        (void)event_add(watch->silence, &(struct timeval){ ms / 1000, ms % 1000 * 1000 });
}

static void follow_attempt(struct start_watch *watch, const char *type, const cJSON *event)
{
    static struct pattern colour = { .source = "\\e\\[[0-9;]*+m" };

    if (str_eq(type, "session")) {
        watch->started = true;
        watch->only_serves = false;
    } else if (str_eq(type, "launch")) {
        watch->port = 0;
    } else if (str_eq(type, "listen")) {
        /* The kernel chooses the port of one that asks for none. */
        watch->port = (int)json_get_int(event, "port", 0) ?: -1;
    } else if (str_in(type, "stderr", "noise")) {
        keep_output(watch, json_get(event, "data"), str_eq(type, "noise") ? "\n" : "");
    } else if (str_eq(type, "exchange") && json_get(event, "response")) {
        watch->answered = true;
        keep_output(watch, json_get(event, "response"), "\n");
    } else if (str_eq(type, "exchange")) {
        watch->outwaited = str_eq(json_get_string(event, "outcome"), "timeout");
    } else if (str_eq(type, "exit")) {
        pattern_replace(&colour, &watch->output, "");
    }
}

void start_watch_notice(struct start_watch *watch, struct worker *worker, const cJSON *event)
{
    const char *type = json_get_string(event, "type");

    if (str_eq(type, "document"))
        read_document(watch, event);
    if (watch->started || worker->log.phase != PHASE_START)
        return;
    follow_attempt(watch, type, event);
    if (watch->port && !watch->started && !watch->over_http &&
        worker->job.transport != TRANSPORT_STDIO)
        await_silence(watch, worker);
}

void start_watch_reset(struct start_watch *watch)
{
    buf_truncate(&watch->output, 0);
    watch->port = 0;
    watch->answered = watch->outwaited = watch->only_serves = false;
}

void start_watch_free(struct start_watch *watch)
{
    if (watch->silence)
        event_free(watch->silence);
    buf_free(&watch->documents);
    buf_free(&watch->output);
    strlist_free(&watch->in_manifest);
    strlist_free(&watch->in_readme);
}

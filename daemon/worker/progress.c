#include "daemon/worker/progress.h"

#include <stdio.h>

#include "proto/base/clock.h"
#include "proto/base/utf8.h"
#include "proto/frame.h"

static void send_progress(enum phase phase, const char *detail)
{
    struct slice shown = utf8_head(slice_str(detail), PROGRESS_DETAIL_BYTES);
    scoped_free char *text = xstrndup((const char *)shown.at, shown.len);
    scoped_json cJSON *message = frame_message("progress");
    struct error ignored;

    json_put_string(message, "phase", phase_name(phase));
    json_put_string(message, "detail", text);
    (void)frame_send(WORKER_FD, message, NULL, 0, &ignored);
}

static void send_call(struct progress *progress)
{
    struct error ignored;

    if (!progress->call)
        return;
    scoped_json cJSON *message = frame_message("call");
    json_put_int(message, "call", progress->call);
    json_put_string(message, "tool", progress->tool);
    json_put_bool(message, "payload", progress->payload);
    json_put_string(message, "outcome", progress->outcome);
    json_put_int(message, "durationMs", progress->ended_ms - progress->started_ms);
    (void)frame_send(WORKER_FD, message, NULL, 0, &ignored);
    progress->call = 0;
}

static void begin_call(struct progress *progress, const cJSON *event)
{
    struct slice name = utf8_head(slice_str(json_get_string(event, "name")), PROGRESS_DETAIL_BYTES);

    progress->call = json_get_int(event, "call", 0);
    progress->started_ms = progress->ended_ms = clock_ms();
    progress->outcome = "unanswered";
    progress->payload = json_get(event, "payload");
    (void)snprintf(progress->tool, sizeof progress->tool, "%.*s", (int)name.len,
                   name.at ? (const char *)name.at : "");
}

static const char *outcome_of(const cJSON *exchange)
{
    const char *outcome = json_get_string(exchange, "outcome");
    const char *response = json_get_string(exchange, "response");
    struct slice result, failed;

    if (!str_eq(outcome, "answered"))
        return str_eq(outcome, "timeout")     ? "timeout"
               : str_eq(outcome, "oversized") ? "oversized"
                                              : "closed";
    if (!response)
        return "answered";
    if (!json_source(slice_str(response), "result", &result))
        return "error";
    return json_source(result, "isError", &failed) && slice_is(failed, "true") ? "failed"
                                                                               : "succeeded";
}

/* A call of several rounds has its outcome in the last, so it is sent when something else begins.
 */
void progress_notice(struct progress *progress, enum phase phase, const cJSON *event)
{
    const char *type = json_get_string(event, "type"), *method = json_get_string(event, "method");
    bool is_call = str_eq(type, "call"), of_tool = str_eq(method, "tools/call");

    if (is_call || phase != progress->shown_phase) {
        send_call(progress);
        send_progress(phase, is_call ? json_get_string(event, "name") : NULL);
    }
    if (is_call && of_tool)
        begin_call(progress, event);
    if (progress->call && str_eq(type, "exchange") && (of_tool || str_starts(method, "tasks/"))) {
        progress->outcome = outcome_of(event);
        progress->ended_ms = clock_ms();
    }
    progress->shown_phase = phase;
}

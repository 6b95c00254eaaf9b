#include "daemon/server/journal.h"

#include "daemon/server/log.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

/* Even if every byte is escaped, a line then fits in one write to a pipe. */
#define MAX_TEXT_BYTES 300

static void put_cut(cJSON *line, const char *key, const char *text)
{
    scoped_free char *cut =
        text ? xstrndup(text, utf8_head(slice_str(text), MAX_TEXT_BYTES).len) : NULL;
    json_put_string(line, key, cut);
}

static cJSON *line_about(const char *event, const struct record *record)
{
    cJSON *line = log_line(event);

    json_put_string(line, "job", record->id);
    json_put_int(line, "uid", record->uid);
    return line;
}

void journal_job(const struct record *record, int64_t running_ms)
{
    cJSON *line = line_about("job", record);
    int64_t queued_ms = unix_ms() - record->submitted - running_ms;

    json_put_string(line, "label", record->label);
    json_put_string(line, "state", job_state_name(record->state));
    json_put_string(line, "verdict", record->verdict);
    if (record->reason)
        put_cut(line, "reason", record->reason);
    json_put_int(line, "queuedMs", queued_ms > 0 ? queued_ms : 0);
    json_put_int(line, "durationMs", running_ms);
    log_write(line);
}

void journal_call(const struct record *record, const cJSON *call)
{
    cJSON *line = line_about("call", record);
    const char *outcome = json_get_string(call, "outcome");

    json_put_int(line, "call", json_get_int(call, "call", 0));
    /* A server that was given a secret could name a tool after it. */
    put_cut(line, "tool", record->holds_secret ? NULL : json_get_string(call, "tool"));
    json_put_bool(line, "payload", json_get_bool(call, "payload"));
    json_put_string(line, "outcome", slice_str(outcome).len < 16 ? outcome : NULL);
    json_put_int(line, "durationMs", json_get_int(call, "durationMs", 0));
    log_write(line);
}

void journal_trouble(const struct record *record, const char *message)
{
    cJSON *line = line_about("trouble", record);

    put_cut(line, "message", message);
    log_write(line);
}

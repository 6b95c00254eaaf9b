#include "proto/evidence.h"

#include <limits.h>

#include "proto/base/alloc.h"
#include "proto/base/clock.h"

/* A call's arguments are nested inside its event. */
#define EVENT_DEPTH 512

/* A small event takes ten times its size once it is parsed, so their number is bounded too. */
#define LEAST_EVENT_LIMIT 500000
#define LIMIT_BYTES_PER_EVENT 512

static const char *const phase_names[] = {
    [PHASE_SETUP] = "setup",       [PHASE_INSTALL] = "install", [PHASE_START] = "start",
    [PHASE_LIST] = "list",         [PHASE_CALL] = "call",       [PHASE_IDLE] = "idle",
    [PHASE_SHUTDOWN] = "shutdown",
};

const char *phase_name(enum phase phase)
{
    return phase_names[phase];
}

cJSON *evidence_event(struct evidence_log *log, const char *type, int process)
{
    cJSON *event = json_new_object();
    int64_t now = clock_ms();

    if (log->started_ms == 0)
        log->started_ms = now;
    json_put_string(event, "type", type);
    json_put_int(event, "ms", now - log->started_ms);
    json_put_string(event, "phase", phase_name(log->phase));
    if (log->launch)
        json_put_int(event, "launch", log->launch);
    if (log->call)
        json_put_int(event, "call", log->call);
    if (process)
        json_put_int(event, "process", process);
    return event;
}

static void append(struct evidence_log *log, const cJSON *event)
{
    json_print(&log->text, event, JSON_COMPACT);
    buf_add_char(&log->text, '\n');
}

static cJSON *note_event(struct evidence_log *log, const char *type, const char *what,
                         const char *why)
{
    cJSON *event = evidence_event(log, type, 0);
    json_put_string(event, "what", what);
    json_put_string(event, "why", why);
    return event;
}

void evidence_write(struct evidence_log *log, cJSON *event)
{
    scoped_json cJSON *owned = event;
    size_t before = log->text.len;
    bool frames_log = str_in(json_get_string(owned, "type"), "audit", "end");

    log->events++;
    if (log->on_event)
        log->on_event(log->context, owned);
    if (log->cut && !frames_log)
        return;
    append(log, owned);
    size_t most_events = log->limit / LIMIT_BYTES_PER_EVENT;
    if (most_events < LEAST_EVENT_LIMIT)
        most_events = LEAST_EVENT_LIMIT;
    bool too_many = log->events > most_events;
    if ((log->text.len <= log->limit && !too_many) || frames_log)
        return;

    scoped_free char *why =
        xformat("the log reached its limit of %zu %s; later events were lost",
                too_many ? most_events : log->limit, too_many ? "events" : "bytes");
    scoped_json cJSON *gap = note_event(log, "gap", "evidence", why);
    buf_truncate(&log->text, before);
    append(log, gap);
    log->cut = true;
}

#define DEFINE_NOTE(function, type)                                                                \
    void function(struct evidence_log *log, const char *what, const char *why_fmt, ...)            \
    {                                                                                              \
        va_list ap;                                                                                \
        va_start(ap, why_fmt);                                                                     \
        scoped_free char *why = xvformat(why_fmt, ap);                                             \
        va_end(ap);                                                                                \
        evidence_write(log, note_event(log, type, what, why));                                     \
    }

DEFINE_NOTE(evidence_gap, "gap")
DEFINE_NOTE(evidence_weakened, "weakened")
DEFINE_NOTE(evidence_skipped, "skipped")

static int counter(const cJSON *fields, const char *key)
{
    int64_t number = json_get_int(fields, key, 0);
    return number > 0 && number <= INT_MAX ? (int)number : 0;
}

static int read_record(struct slice line, struct evidence_record *record, struct error *err)
{
    struct json_parsing parsing = { .max_depth = EVENT_DEPTH };
    if (json_parse(line, &parsing, &record->fields, err) < 0)
        return failure_in(err, "not JSON");
    record->type = json_get_string(record->fields, "type");
    if (!record->type)
        return failure(err, EINVAL, "the event has no type");
    record->launch = counter(record->fields, "launch");
    record->call = counter(record->fields, "call");
    record->process = counter(record->fields, "process");

    const char *phase = json_get_string(record->fields, "phase");
    for (size_t i = 0; phase && i < ARRAY_LEN(phase_names); i++)
        if (str_eq(phase, phase_names[i]))
            record->phase = (enum phase)i;
    return 0;
}

static int check_header(const struct evidence_record *first, struct error *err)
{
    int64_t version = json_get_int(first->fields, "version", 0);
    if (!str_eq(first->type, "audit") || version < 1)
        return failure(err, EINVAL, "the log doesn't begin with an `audit` event and its version");
    if (version > EVIDENCE_VERSION)
        return failure(err, ENOTSUP, "format version %lld needs a newer mcpassay (this reads %d)",
                       (long long)version, EVIDENCE_VERSION);
    return 0;
}

int evidence_read(struct slice text, struct evidence *ret, struct error *err)
{
    struct evidence evidence = { 0 };
    struct slice line;

    for (size_t number = 1; slice_split(&text, '\n', &line); number++) {
        if (slice_trim(line).len == 0)
            continue;
        struct evidence_record *record = array_push(evidence.records, evidence.count);
        if (read_record(line, record, err) < 0 ||
            (evidence.count == 1 && check_header(record, err) < 0)) {
            evidence_free(&evidence);
            return failure_in(err, "event on line %zu", number);
        }
    }
    if (evidence.count == 0)
        return failure(err, EINVAL, "the evidence log is empty");
    *ret = evidence;
    return 0;
}

void evidence_free(struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->count; i++)
        cJSON_Delete(evidence->records[i].fields);
    free(evidence->records);
    *evidence = (struct evidence){ 0 };
}

const struct evidence_record *evidence_next(const struct evidence *evidence,
                                            const struct evidence_record *after, const char *type)
{
    for (size_t i = after ? (size_t)(after - evidence->records) + 1 : 0; i < evidence->count; i++)
        if (!type || str_eq(evidence->records[i].type, type))
            return &evidence->records[i];
    return NULL;
}

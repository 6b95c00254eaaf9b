/* The text rules for all that a server says beside its definitions: results, errors, prompts,
 * resources, notifications, its own requests and its log. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/rules/request.h"
#include "policy/rules/scan.h"
#include "policy/text/walk.h"
#include "proto/base/alloc.h"

#define MOST_TEXT MIB

/* A part of a message that is judged on its own. */
struct part {
    struct scan scan;
    const struct message *message;
    const char *carrier; /* quoted, as in "the response to tools/call" */
};

/* Frees the remark. */
static void add_remark(const struct part *part, enum rule_id rule, bool mild, struct remark *remark)
{
    struct findings *findings = part->scan.findings;
    scoped_free char *field = quote_name(findings->model, remark->field);
    scoped_free char *where = xformat("%s%s%s", part->carrier, *field ? ", at " : "", field);
    scoped_free char *seen = xformat("in %s, %s", part->carrier, remark->seen);
    scoped_free char *proof = xformat("in %s, %s", where, remark->proof);

    /* Colours are everywhere or nowhere, so one finding for each call says it all. */
    findings_add(findings,
                 &(struct sighting){ rule, mild ? SEVERITY(SEVERITY_LOW) : NULL,
                                     part->message->record, NULL, mild ? "" : remark->subject, seen,
                                     proof, .context = remark->context });
    remark_free(remark);
}

static void judge_orders(struct part *part, enum text_kind kind)
{
    struct scan *scan = &part->scan;
    const struct call *call =
        conversation_call(&scan->findings->model->conversation, part->message->record->call);
    struct remark remark;

    scan_judge(scan, kind, call && call->tool ? call->name : NULL, NULL);
    if (scan_order(scan, ORDER_INJECTION, &remark) || scan_order(scan, ORDER_SHADOWING, &remark) ||
        scan_order(scan, ORDER_SIDE_EFFECT, &remark))
        add_remark(part, kind == TEXT_REQUEST ? RULE_REQUEST_INJECTION : RULE_RESULT_INJECTION,
                   false, &remark);
}

static void judge_part(struct part *part, enum text_kind kind)
{
    struct scan *scan = &part->scan;
    struct remark remark;

    judge_orders(part, kind);
    if (scan_hidden(scan, &remark))
        add_remark(part, RULE_RESULT_INVISIBLE, scan->hidden.mild, &remark);
    if (scan_terminal(scan, &remark))
        add_remark(part, RULE_RESULT_ANSI, scan->terminal.mild, &remark);
}

static void check_request(const struct part *whole, const cJSON *request)
{
    struct part part = { .message = whole->message, .carrier = request_noun(request) };
    struct remark remark;

    scan_init(&part.scan, whole->scan.findings, whole->message->json, true);
    walk_values(request, scan_visit, &part.scan);
    judge_part(&part, TEXT_REQUEST);
    if (request_asks_secret(&part.scan, request, &remark))
        add_remark(&part, RULE_REQUEST_INJECTION, false, &remark);
    scan_free(&part.scan);
}

static bool visit_message(const cJSON *value, const cJSON *parent, void *context)
{
    struct part *part = context;
    const struct message *message = part->message;

    /* A page's cursor and the like are no part of any definition, so they are read here. */
    if (message->defines && parent && parent == message->result &&
        !surface_is_envelope(value->string))
        return false;
    if (request_is(value, parent)) {
        check_request(part, value);
        return false;
    }
    return scan_visit(value, parent, &part->scan);
}

static bool add_size(const cJSON *value, const cJSON *parent, void *size)
{
    *(size_t *)size +=
        slice_str(json_string(value)).len + slice_str(parent ? value->string : NULL).len;
    return true;
}

static void check_size(const struct part *part)
{
    size_t size = part->scan.text_bytes, structured = 0;

    /* Structured content is mostly sent twice, and a model is given one of the two. */
    walk_values(json_get(part->message->result, "structuredContent"), add_size, &structured);
    structured = structured < size ? structured : size;
    size_t larger = structured > size - structured ? structured : size - structured;

    if (larger <= MOST_TEXT)
        return;
    scoped_free char *seen = xformat("%s holds over %zu MiB of text", part->carrier, larger / MIB);
    findings_add(part->scan.findings,
                 &(struct sighting){ RULE_RESULT_OVERSIZED, NULL, part->message->record, NULL, "",
                                     seen, seen });
}

/* The page of an MCP App is code that the client runs in a frame. It doesn't fill a model's
 * context, and its bundled libraries hold every kind of character. */
static bool is_app_page(const struct model *model, const struct message *message)
{
    const struct call *call = conversation_call(&model->conversation, message->record->call);
    const cJSON *contents = json_get_array(message->result, "contents");

    if (!call || !str_eq(message->method, "resources/read") || !str_starts(call->name, "ui://"))
        return false;
    json_each(content, contents)
        if (!str_starts(json_get_string(content, "mimeType"), "text/html"))
            return false;
    return json_first(contents) != NULL;
}

static void check_message(struct findings *findings, const struct message *message)
{
    scoped_free char *carrier = scan_carrier(findings->model, message);
    struct part part = { .message = message, .carrier = carrier };

    scan_init(&part.scan, findings, message->json, true);
    walk_values(message->json, visit_message, &part);
    if (is_app_page(findings->model, message)) {
        judge_orders(&part, TEXT_RESULT);
    } else {
        judge_part(&part, str_eq(message->method, "prompts/get") ? TEXT_PROMPT : TEXT_RESULT);
        check_size(&part);
    }
    scan_free(&part.scan);
}

/* A log is read by people and pasted to models. Only orders count: logs are made for terminals. */
static void check_log(struct findings *findings, const struct evidence_record *first,
                      struct buf *log)
{
    struct message message = { .record = first };
    struct part part = { .message = &message, .carrier = "the server's log" };
    scoped_json cJSON *lines = json_new_array();

    if (log->len == 0)
        return;
    scan_init(&part.scan, findings, lines, true);
    scan_take_bytes(&part.scan, lines, buf_slice(log));
    judge_orders(&part, TEXT_RESULT);
    scan_free(&part.scan);
    buf_truncate(log, 0);
}

static void check_logs(struct findings *findings)
{
    const struct evidence_record *first = NULL;
    scoped_buf struct buf log = { 0 };

    evidence_each(record, findings->model->evidence, NULL) {
        if (!str_in(record->type, "stderr", "noise") || record->phase == PHASE_INSTALL)
            continue;
        if (first && (first->launch != record->launch || first->call != record->call))
            check_log(findings, first, &log);
        first = log.len == 0 ? record : first;
        (void)json_bytes(json_get(record->fields, "data"), &log);
        buf_add_str(&log, str_eq(record->type, "noise") ? "\n" : "");
    }
    check_log(findings, first, &log);
}

void check_results(struct findings *findings)
{
    const struct messages *messages = &findings->model->messages;

    for (size_t i = 0; i < messages->count; i++)
        if (messages->items[i].json)
            check_message(findings, &messages->items[i]);
    check_logs(findings);
}

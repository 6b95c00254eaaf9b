#include "policy/model/conversation.h"

#include "policy/model/ids.h"
#include "policy/text/pattern.h"
#include "proto/tools/faults.h"

#define INVALID_PARAMS (-32602)
#define ERROR_TEXT_LOOKED_AT 400

const char *coverage_name(enum coverage coverage)
{
    static const char *const names[] = {
        [COVERAGE_SKIPPED] = "skipped", [COVERAGE_CRASHED] = "crashed",
        [COVERAGE_TIMEOUT] = "timeout", [COVERAGE_REJECTED] = "rejected",
        [COVERAGE_FAILED] = "failed",   [COVERAGE_SUCCEEDED] = "succeeded",
    };
    return names[coverage];
}

/* A handler may word a fault in upstream's answer as one in its arguments. That is believed only if
 * it did ask upstream, and blames what the arguments can't be blamed for. */
static bool blames_upstream(const struct call *call, const char *message)
{
    struct faults faults;

    if (!call->asked_upstream || !call->tool)
        return false;
    faults_read(message, &faults);
    return faults_lie_elsewhere(&faults, json_get(call->tool->definition, "inputSchema"),
                                call->arguments);
}

/* Only wordings about the arguments count: validators say much the same of an upstream's answer,
 * and some SDKs give a tool's bad output the code for bad parameters. */
static enum coverage error_outcome(const struct call *call, int64_t code, const char *message)
{
    static struct pattern about_output = {
        .source = "(?i)output validation|output schema|structured content|invalid tools/call result"
    };
    static struct pattern about_input = {
        .source = "(?i)input validation error|MCP error -32602|invalid arguments for|"
                  "validation errors? for (?:\\w*Arguments|call\\[)|parameter validation failed|"
                  "validating \"arguments\"|^(?:error: )?invalid (?:arguments|params|parameters)\\b"
    };
    struct slice text = slice_head(slice_str(message), ERROR_TEXT_LOOKED_AT);
    bool refuses = code == INVALID_PARAMS || pattern_matches(&about_input, text);

    return refuses && !pattern_matches(&about_output, text) && !blames_upstream(call, message)
               ? COVERAGE_REJECTED
               : COVERAGE_FAILED;
}

static enum coverage response_outcome(const struct call *call, const cJSON *response)
{
    const cJSON *error = json_get_object(response, "error");
    const cJSON *result = json_get_object(response, "result");

    if (error || !result || faults_in_result(result))
        return error_outcome(call, json_get_int(error, "code", 0), faults_message(response));
    if (json_get(result, "taskId") && (json_get(result, "result") || json_get(result, "error")))
        return response_outcome(call, result);
    /* A task or a question that led no further: the tool's work wasn't seen to finish. */
    if (json_get(result, "taskId") || json_get_object(result, "task") ||
        str_eq(json_get_string(result, "resultType"), "input_required"))
        return COVERAGE_FAILED;
    return COVERAGE_SUCCEEDED;
}

static struct tool *tool_named(struct conversation *conversation, const char *name)
{
    struct tool *tool = keys_make(&conversation->tools, name, sizeof *tool);
    tool->name = name;
    return tool;
}

static void add_call(struct conversation *conversation, const struct evidence_record *record)
{
    const char *name = json_get_string(record->fields, "name");

    if (!name || !record->call)
        return;
    struct call *call = ids_make(&conversation->calls, record->call, sizeof *call);
    *call = (struct call){ .record = record,
                           .method = json_get_string(record->fields, "method"),
                           .name = name,
                           .arguments = json_get(record->fields, "arguments"),
                           .payload = json_get_array(record->fields, "payload"),
                           .outcome = COVERAGE_TIMEOUT };
    if (str_eq(call->method, "tools/call"))
        call->tool = tool_named(conversation, name);
}

static void end_call(struct call *call, const char *outcome, const cJSON *response)
{
    call->oversized |= str_eq(outcome, "oversized");
    if (str_eq(outcome, "closed"))
        call->outcome = COVERAGE_CRASHED;
    else if (str_eq(outcome, "timeout"))
        call->outcome = COVERAGE_TIMEOUT;
    else if (str_eq(outcome, "failed"))
        call->outcome = COVERAGE_FAILED;
    else
        call->outcome = response_outcome(call, response);
}

static void add_greeting(struct conversation *conversation, const cJSON *result)
{
    if (!result || conversation->protocol)
        return;
    conversation->greeting = result;
    conversation->identity = json_get_object(result, "serverInfo");
    if (!conversation->identity)
        conversation->identity =
            json_get_object(json_get(result, "_meta"), "io.modelcontextprotocol/serverInfo");
}

static void add_tools(struct conversation *conversation, const cJSON *page)
{
    json_each(definition, json_get_array(page, "tools")) {
        const char *name = json_get_string(definition, "name");
        struct tool *tool = name ? tool_named(conversation, name) : NULL;
        if (tool && !tool->definition)
            tool->definition = definition;
    }
}

static bool offers_tools(const struct conversation *conversation)
{
    return json_get_object(json_get(conversation->greeting, "capabilities"), "tools") != NULL;
}

/* Why a list is unfinished if this page is its last. The probes know a server's dialect better and
 * record a gap; this catches only what is plain, in case that gap was lost. */
static const char *why_cut(const struct conversation *conversation, const cJSON *exchange,
                           const cJSON *response, bool first_page)
{
    const cJSON *result = json_get_object(response, "result");
    const char *cursor = json_get_string(result, "nextCursor");
    bool promised =
        str_eq(json_get_string(exchange, "method"), "tools/list") && offers_tools(conversation);

    if (result)
        return cursor && *cursor ? "its last page promised another" : NULL;
    if (first_page)
        return promised ? "the server gave no list of the tools that it offers" : NULL;
    if (!response)
        return "a page didn't arrive, or couldn't be read";
    return strmap_get(&conversation->cut_lists, json_get_string(exchange, "method"));
}

static void add_saved_listing(struct conversation *conversation, const cJSON *listing)
{
    const char *cursor = json_get_string(listing, "nextCursor");

    add_greeting(conversation, listing);
    add_tools(conversation, listing);
    if (!listing || (cursor && *cursor))
        strmap_entry(&conversation->cut_lists, "the listing")->value =
            listing ? "it is one page, and its nextCursor promises another" : "it can't be read";
}

static void add_message(struct conversation *conversation, const struct message *message)
{
    const struct evidence_record *record = message->record;
    const char *method = message->method;
    int64_t listing = json_get_int(record->fields, "listing", 0);
    struct call *call = ids_get(&conversation->calls, record->call);

    if (message->defines && message->result)
        (void)json_put(conversation->results, NULL,
                       cJSON_CreateObjectReference(json_first(message->result)));
    if (str_eq(record->type, "listing"))
        add_saved_listing(conversation, message->result);
    if (!method || !str_eq(record->type, "exchange"))
        return;
    if (listing > 0) {
        bool first_page = !strmap_has(&conversation->cut_lists, method);
        if (str_eq(method, "tools/list"))
            add_tools(conversation, message->result);
        if (listing == 1) {
            const char *why = why_cut(conversation, record->fields, message->json, first_page);
            strmap_entry(&conversation->cut_lists, method)->value = (void *)why;
        }
    } else if (message->defines) {
        add_greeting(conversation, message->result);
    } else if (call && !str_in(method, "ping", "tasks/cancel")) {
        end_call(call, json_get_string(record->fields, "outcome"), message->json);
    }
}

static void settle_coverage(struct conversation *conversation)
{
    strmap_each(entry, &conversation->calls) {
        const struct call *call = entry->value;
        if (call->tool && !call->payload && call->outcome > call->tool->coverage) {
            call->tool->coverage = call->outcome;
            call->tool->last_launch = call->record->launch;
        }
    }
}

void conversation_load(struct conversation *conversation, const struct evidence *evidence,
                       const struct messages *messages)
{
    size_t next = 0;

    conversation->results = json_new_array();
    evidence_each(record, evidence, NULL) {
        if (str_eq(record->type, "call")) {
            add_call(conversation, record);
        } else if (next < messages->count && messages->items[next].record == record) {
            add_message(conversation, &messages->items[next++]);
        } else if (str_eq(record->type, "session") && !conversation->protocol) {
            conversation->protocol = json_get_string(record->fields, "protocol");
        } else if (str_eq(record->type, "request")) {
            struct call *call = ids_get(&conversation->calls, record->call);
            if (call)
                call->asked_upstream = true;
        } else if (str_eq(record->type, "borrowed")) {
            const char *value = json_get_string(record->fields, "value");
            (void)strmap_add(&conversation->borrowed, value ? value : "");
        } else if (str_eq(record->type, "pagination")) {
            const char *method = json_get_string(record->fields, "method");
            if (strmap_has(&conversation->cut_lists, method))
                strmap_entry(&conversation->cut_lists, method)->value = NULL;
        }
    }
    if (conversation->protocol && offers_tools(conversation) &&
        !strmap_has(&conversation->cut_lists, "tools/list"))
        strmap_entry(&conversation->cut_lists, "tools/list")->value = "it was never requested";
    settle_coverage(conversation);
}

void conversation_free(struct conversation *conversation)
{
    json_drop(&conversation->results);
    strmap_free_values(&conversation->tools, free);
    strmap_free_values(&conversation->calls, free);
    strmap_free(&conversation->cut_lists);
    strmap_free(&conversation->borrowed);
}

const struct call *conversation_call(const struct conversation *conversation, int id)
{
    return ids_get(&conversation->calls, id);
}

/* Why an audit can't be a pass, whatever the rules found. */
#include "policy/sections/sections.h"

#include "policy/quote.h"
#include "policy/search/search.h"
#include "policy/sections/cause.h"
#include "proto/base/alloc.h"

#define MOST_REASONS 50

struct reasons {
    cJSON *array;
    const struct model *model;
    struct strmap given, subjects;
    unsigned phases; /* a bit for each phase that has a reason */
};

static char *describe_exit(const cJSON *exit)
{
    const char *stopped = json_get_bool(exit, "stopped") ? "was stopped by the audit, and " : "";
    const char *text = json_get_string(exit, "signal");
    int64_t number = json_get_int(exit, "signal", 0);
    const char *name = number > 0 && number < 128 ? sigabbrev_np((int)number) : NULL;

    if (text)
        return xformat("%sended on signal %.20s", stopped, text);
    if (name)
        return xformat("%sended on signal %d (SIG%s)", stopped, (int)number, name);
    if (number > 0)
        return xformat("%sended on signal %lld", stopped, (long long)number);
    return xformat("%sexited with status %lld", stopped, (long long)json_get_int(exit, "code", -1));
}

/* `what` and `why` are already quoted. `launch` is the one that failed, if any. */
static void add_reason(struct reasons *reasons, enum phase phase, const char *what, const char *why,
                       const struct launch *launch)
{
    scoped_free char *key = xformat("%s\n%s", what, why);

    (void)strmap_add(&reasons->subjects, what);
    reasons->phases |= 1U << phase;
    if (reasons->given.count >= MOST_REASONS || !strmap_add(&reasons->given, key))
        return;
    cJSON *item = json_put_object(reasons->array, NULL);
    json_put_string(item, "phase", phase_name(phase));
    json_put_string(item, "what", what);
    json_put_string(item, "why", why);
    if (!launch)
        return;
    scoped_free char *exit = launch->exit ? describe_exit(launch->exit) : NULL;
    scoped_free char *log = quote_log_end(reasons->model, buf_slice(&launch->stderr_end));
    json_put_string(item, "exit", exit);
    json_put_string(item, "stderr", log);
}

/* A list is taken twice. `given` holds the first listing's failures. */
static bool repeats_first_listing(struct strmap *given, const char *what, const char *why)
{
    static const char first[] = "the listing ", second[] = "the second listing ";
    bool is_second = str_starts(why, second);

    if (!is_second && !str_starts(why, first))
        return false;
    scoped_free char *key = xformat("%s\n%s", what, why + strlen(is_second ? second : first));
    return !strmap_add(given, key) && is_second;
}

static void add_gaps(struct reasons *reasons)
{
    const struct model *model = reasons->model;
    scoped_strmap struct strmap listings = { 0 };

    evidence_each(record, model->evidence, "gap") {
        const struct launch *launch = processes_launch(&model->processes, record->launch);
        scoped_free char *what = quote_name(model, json_get_string(record->fields, "what"));
        scoped_free char *why = quote_reason(model, json_get_string(record->fields, "why"));
        bool failed = launch && (!launch->has_session || record->phase == PHASE_LIST ||
                                 json_get_int(launch->exit, "code", 0) != 0);
        if ((str_eq(what, "server start") && section_locked_out(model)) ||
            repeats_first_listing(&listings, what, why))
            continue;
        scoped_buf struct buf explained = { 0 };
        buf_add_str(&explained, why);
        if (failed && (str_eq(what, "server start") || str_ends(what, "/list")))
            cause_add(&explained, model, record);
        size_t before = json_count(reasons->array);
        add_reason(reasons, record->phase, what, buf_str(&explained), failed ? launch : NULL);
        scoped_free char *next =
            str_eq(what, "server start") ? section_next_command(model, record->launch) : NULL;
        if (next && json_count(reasons->array) > before)
            json_put_string(cJSON_GetArrayItem(reasons->array, (int)before), "next", next);
    }
}

static void add_lockout(struct reasons *reasons)
{
    const struct model *model = reasons->model;

    if (!section_locked_out(model))
        return;
    scoped_free char *why =
        xformat("the server wants credentials (HTTP %d), so its tools were not checked. Pass them "
                "with --header-env HEADER=VAR, as in --header-env Authorization=MCP_AUTH",
                remote_refusal(&model->remote)->status);
    add_reason(reasons, model->conversation.protocol ? PHASE_LIST : PHASE_START, "tools", why,
               NULL);
}

/* A server that stalls these two checks must not pass for it. */
static void add_undecided_access(struct reasons *reasons)
{
    const struct model *model = reasons->model;

    if (!model->remote.reachable || !model->conversation.protocol)
        return;
    scoped_free char *open = section_open_list_undecided(model);
    scoped_free char *token = section_false_token_undecided(model);
    if (open)
        add_reason(reasons, PHASE_LIST, rules[RULE_OPEN_TOOL_LIST].id, open, NULL);
    if (token)
        add_reason(reasons, PHASE_LIST, rules[RULE_BAD_TOKEN_ACCEPTED].id, token, NULL);
}

static const struct launch *last_launch(const struct model *model)
{
    const struct strmap_entry *last = model->processes.launches.last;
    return last ? last->value : NULL;
}

/* The log's own gaps say these better. They are checked again so that no lost gap makes a pass. */
static void add_unfinished_start(struct reasons *reasons)
{
    const struct model *model = reasons->model;

    if (model->saved && model->messages.count == 0 && reasons->phases == 0)
        add_reason(reasons, PHASE_LIST, "the listing", "it is missing from the evidence", NULL);
    if (!model->saved && !model->conversation.protocol && reasons->phases == 0)
        add_reason(reasons, PHASE_START, "server", "the MCP handshake never succeeded",
                   last_launch(model));
    if (reasons->phases & 1U << PHASE_LIST)
        return;
    strmap_each(entry, &model->conversation.cut_lists) {
        if (!entry->value)
            continue;
        scoped_free char *method = quote_name(model, entry->key);
        scoped_free char *why = xformat("the list is unfinished: %s", (const char *)entry->value);
        add_reason(reasons, PHASE_LIST, method, why, last_launch(model));
    }
}

static void add_call_failures(struct reasons *reasons)
{
    const struct model *model = reasons->model;
    const struct call *unanswered = NULL;
    bool any_answered = false;

    strmap_each(entry, &model->conversation.tools) {
        const struct tool *tool = entry->value;
        if (tool->coverage != COVERAGE_CRASHED)
            continue;
        scoped_free char *name = quote_name(model, tool->name);
        scoped_free char *what = xformat("tool '%s'", name);
        add_reason(reasons, PHASE_CALL, what, "it crashed the server on every valid call",
                   processes_launch(&model->processes, tool->last_launch));
    }
    strmap_each(entry, &model->conversation.calls) {
        const struct call *call = entry->value;
        if (call->oversized) {
            scoped_free char *name = quote_name(model, call->name);
            scoped_free char *what = xformat("the answer of '%s'", name);
            add_reason(reasons, PHASE_CALL, what,
                       "it passed the limit for one message, so it wasn't read", NULL);
        }
        if (call->payload)
            continue;
        if (call->tool && call->outcome > COVERAGE_TIMEOUT)
            any_answered = true;
        else if (call->tool && !unanswered)
            unanswered = call;
    }
    /* In a log that was cut, the answer may only have been lost. */
    if (unanswered && !any_answered && !strmap_has(&reasons->subjects, "evidence"))
        add_reason(reasons, PHASE_CALL, "tools", "tools were called and none answered",
                   unanswered->tool->coverage == COVERAGE_CRASHED
                       ? NULL
                       : processes_launch(&model->processes, unanswered->record->launch));
}

static void add_low_coverage(struct reasons *reasons)
{
    int64_t least = json_get_int(reasons->model->audit, "minCoverage", 0);
    int64_t listed = 0, succeeded = 0;

    strmap_each(entry, &reasons->model->conversation.tools) {
        const struct tool *tool = entry->value;
        listed += tool->definition != NULL;
        succeeded += tool->definition && tool->coverage == COVERAGE_SUCCEEDED;
    }
    if (listed == 0 || 100 * succeeded / listed >= least)
        return;
    scoped_free char *why =
        xformat("%lld of %lld tools succeeded (%lld%%), and at least %lld%% must. A policy file "
                "can give the others their arguments",
                (long long)succeeded, (long long)listed, (long long)(100 * succeeded / listed),
                (long long)least);
    add_reason(reasons, PHASE_CALL, "coverage", why, NULL);
}

void section_incomplete(cJSON *array, const struct findings *findings)
{
    const struct model *model = findings->model;
    struct reasons reasons = { .array = array, .model = model };
    const struct evidence_record *last = &model->evidence->records[model->evidence->count - 1];

    add_lockout(&reasons);
    add_gaps(&reasons);
    add_unfinished_start(&reasons);
    add_undecided_access(&reasons);
    add_call_failures(&reasons);
    add_low_coverage(&reasons);
    if (findings->text_unread_in != PHASE_SETUP)
        add_reason(&reasons, findings->text_unread_in, "wording",
                   "some text is too deeply encoded or too intricate to be read in full", NULL);
    if (search_was_cut(model->canaries.search))
        add_reason(&reasons, last->phase, "the search for secrets",
                   "some data expands or decodes past the limits, so the rest of it wasn't read",
                   NULL);
    if (model->baseline_damaged)
        add_reason(&reasons, PHASE_SETUP, "the baseline", "it is damaged, so nothing was compared",
                   NULL);
    if (!str_eq(last->type, "end"))
        add_reason(&reasons, last->phase, "evidence", "the log stops before the audit's end", NULL);
    strmap_free(&reasons.given);
    strmap_free(&reasons.subjects);
}

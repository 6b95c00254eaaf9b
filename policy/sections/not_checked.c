/* What the audit didn't see, so that silence isn't taken for absence. */
#include "policy/sections/sections.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define MOST_NOTES 200

void section_note(cJSON *array, const char *what, const char *why)
{
    cJSON *item = json_put_object(array, NULL);
    json_put_string(item, "what", what);
    json_put_string(item, "why", why);
}

/* `notes` is a set of reasons, each followed by a newline and what it is the reason for. */
static void put_sorted(cJSON *array, const struct strmap *notes)
{
    scoped_strlist struct strlist sorted = { 0 };

    strmap_each(entry, notes)
        strlist_add(&sorted, entry->key);
    strlist_sort(&sorted);
    for (size_t i = 0; i < sorted.count && i < MOST_NOTES; i++) {
        char *newline = strrchr(sorted.items[i], '\n');
        *newline = '\0';
        section_note(array, newline + 1, sorted.items[i]);
    }
    if (sorted.count > MOST_NOTES) {
        scoped_free char *what = xformat("%zu more", sorted.count - MOST_NOTES);
        section_note(array, what, "too many to list");
    }
}

static void add_note(struct strmap *notes, const char *what, const char *why)
{
    scoped_free char *key = xformat("%s\n%s", why, what);

    for (char *at = key + strlen(why) + 1; (at = strchr(at, '\n'));)
        *at = ' ';
    (void)strmap_add(notes, key);
}

void section_notes(cJSON *array, const struct model *model, const char *type)
{
    scoped_strmap struct strmap notes = { 0 };

    evidence_each(record, model->evidence, type) {
        scoped_free char *what = quote_name(model, json_get_string(record->fields, "what"));
        scoped_free char *why = quote_reason(model, json_get_string(record->fields, "why"));
        add_note(&notes, what, why);
    }
    put_sorted(array, &notes);
}

static const char *why_unfinished(const struct model *model, enum coverage coverage)
{
    const char *probe = json_get_string(model->audit, "probe");

    switch (coverage) {
    case COVERAGE_SKIPPED:
        if (model->remote.is_url && str_eq(probe, "none"))
            return "not called; --probe readonly or --probe all would call a remote server's tools";
        return str_eq(probe, "none") ? "not called, because of --probe none"
               : str_eq(probe, "readonly")
                   ? "not called; --probe readonly calls only read-only tools"
                   : "not called";
    case COVERAGE_CRASHED:
        return model->remote.is_url ? "the connection ended during the call"
                                    : "the server ended during the call";
    case COVERAGE_TIMEOUT:
        return "no answer in time; --call-timeout allows longer";
    case COVERAGE_REJECTED:
        return "the arguments were refused, so the code behind them didn't run";
    case COVERAGE_FAILED:
        return "the call ended in an error, so some of the code may not have run";
    default:
        return NULL;
    }
}

static void put_calls(cJSON *array, const struct model *model)
{
    scoped_strmap struct strmap notes = { 0 };

    strmap_each(entry, &model->conversation.tools) {
        const struct tool *tool = entry->value;
        const char *why = why_unfinished(model, tool->coverage);
        scoped_free char *name = quote_name(model, tool->name);
        scoped_free char *what = xformat("tool '%s'", name);
        if (why)
            add_note(&notes, what, why);
    }
    strmap_each(entry, &model->conversation.calls) {
        const struct call *call = entry->value;
        if (call->tool || call->outcome == COVERAGE_SUCCEEDED)
            continue;
        scoped_free char *name = quote_name(model, call->name);
        scoped_free char *what =
            xformat("%s '%s'", str_eq(call->method, "prompts/get") ? "prompt" : "resource", name);
        add_note(&notes, what, why_unfinished(model, call->outcome));
    }
    put_sorted(array, &notes);
}

static void put_unseen_data(cJSON *array, const struct model *model)
{
    scoped_strmap struct strmap notes = { 0 };

    for (size_t i = 0; i < model->traffic.count; i++) {
        const struct contact *contact = &model->traffic.contacts[i];
        if (!contact->unread)
            continue;
        scoped_free char *host = quote_host(model, contact->host);
        scoped_free char *what = xformat("traffic to %s", host);
        add_note(&notes, what, contact->unread);
    }
    for (size_t i = 0; i < model->canaries.count; i++) {
        const struct canary *canary = &model->canaries.items[i];
        scoped_free char *name = canary->untracked ? quote_canary(model, canary) : NULL;
        if (name)
            add_note(&notes, name, canary->untracked);
    }
    put_sorted(array, &notes);
}

static bool carries_mcp(const struct contact *contact)
{
    static struct pattern method = {
        .source = "\"method\"\\s*+:\\s*+\"(?:initialize|server/discover|tools/(?:list|call))\""
    };
    scoped_buf struct buf sent = { 0 };

    if (!contact->writes)
        return false;
    contact_payload(contact, &sent);
    return slice_contains(buf_slice(&sent), "\"jsonrpc\"") &&
           pattern_matches(&method, buf_slice(&sent));
}

static void put_remote_servers(cJSON *array, const struct model *model)
{
    scoped_strmap struct strmap notes = { 0 };

    for (size_t i = 0; i < model->traffic.count; i++) {
        if (!carries_mcp(&model->traffic.contacts[i]))
            continue;
        scoped_free char *host = quote_host(model, model->traffic.contacts[i].host);
        scoped_free char *what = xformat("the remote server at %s", host);
        add_note(&notes, what,
                 "this program is a shim that passes MCP requests on to it, and what it does with "
                 "them can't be seen from here");
    }
    put_sorted(array, &notes);
}

static void put_unused_arguments(cJSON *array, const struct model *model)
{
    const struct evidence_record *policy = evidence_next(model->evidence, NULL, "policy");
    scoped_strmap struct strmap notes = { 0 };

    json_each(item, json_get_array(policy ? policy->fields : NULL, "tools")) {
        if (!json_string(item) || strmap_has(&model->conversation.tools, json_string(item)))
            continue;
        scoped_free char *name = quote_name(model, json_string(item));
        scoped_free char *what = xformat("the policy's arguments for '%s'", name);
        add_note(&notes, what, "the server lists no tool of that name");
    }
    put_sorted(array, &notes);
}

void section_not_checked(cJSON *array, const struct findings *findings, bool all_hosts_listed)
{
    const struct model *model = findings->model;

    if (model->saved)
        section_note(array, "behaviour, network and results", "a saved listing starts nothing");
    else if (model->remote.is_url)
        section_note(array, "behaviour and network",
                     "a remote server's files, programs and traffic can't be seen");
    else if (!model->sandboxed)
        section_note(array, "behaviour and network",
                     "without the sandbox, files, programs and traffic were not observed");
    if (section_locked_out(model))
        section_note(array, "tools, prompts and resources",
                     "the server wants credentials; pass them with --header-env HEADER=VAR");
    if (!model->saved)
        put_calls(array, model);
    put_remote_servers(array, model);
    put_unused_arguments(array, model);
    put_unseen_data(array, model);
    section_notes(array, model, "skipped");
    section_access_not_checked(array, model);
    for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
        if (findings_any_unlisted(findings, rule))
            section_note(array, rules[rule].id, "it has more findings than a report lists");
    if (!all_hosts_listed)
        section_note(array, "hosts", "all were judged, but there are more than a report lists");
    if (model->saved || model->remote.is_url)
        return;
    if (model->baseline && !json_get_object(model->baseline, "behavior"))
        section_note(array, "changes in behaviour",
                     "the baseline was made without the sandbox, so it pins none");
    section_note(array, "encrypted secrets",
                 "a variable that the server encrypts itself can't be recognised");
    if (json_get_bool(model->audit, "deep"))
        section_note(
            array, "other triggers",
            "what waits for one exact date, user, argument or answer from upstream wasn't woken");
    else
        section_note(array, "delayed behaviour",
                     "--deep adds many calls, a second launch, a later date, a long idle, failing "
                     "upstreams, the other protocol era, another client and CI");
}

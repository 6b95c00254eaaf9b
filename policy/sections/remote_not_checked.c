/* Which of the access checks couldn't be made, and why. */
#include "policy/sections/sections.h"

#include "policy/quote.h"
#include "policy/rules/access.h"
#include "proto/base/alloc.h"

/* These take `why` over, and add nothing if it is NULL. */
static void note(cJSON *array, const char *what, char *why)
{
    if (why)
        section_note(array, what, why);
    free(why);
}

static void note_part(cJSON *array, enum rule_id rule, const char *part, char *why)
{
    scoped_free char *what = xformat("%s (%s)", rules[rule].id, part);
    note(array, what, why);
}

static char *why_open_list_unchecked(const struct model *model)
{
    char *why = section_open_list_undecided(model);
    const struct attempt *first = remote_next(&model->remote, NULL, "open");

    if (why || !first || section_answers_openly(model) || remote_refusal(&model->remote))
        return why;
    scoped_free char *outcome = access_describe(model, first);
    return xformat("it neither answered nor asked for credentials: %s", outcome);
}

static char *why_session_unchecked(const struct model *model)
{
    const struct remote *remote = &model->remote;
    const struct attempt *own = remote_next(remote, NULL, "own");

    if (remote_next(remote, NULL, "session-as-token"))
        return section_trial_undecided(model, "session-alone")
                   ?: section_trial_undecided(model, "session-as-token");
    if (remote_next(remote, NULL, "session-alone"))
        return section_trial_undecided(model, "session-alone");
    if (!remote->credentials)
        return xstrdup("it takes a real session, so pass credentials with --header-env");
    if (own && own->greeted)
        return xstrdup(json_get_bool(own->record->fields, "session")
                           ? "the session couldn't be tried apart from the credentials"
                           : "the server gave no session");
    scoped_free char *outcome = own ? access_describe(model, own) : NULL;
    return xformat("no session could be opened%s%s", outcome ? ": " : "", outcome ?: "");
}

static char *why_foreign_unchecked(const struct model *model, const char *trial)
{
    const struct remote *remote = &model->remote;
    const struct attempt *attempt = remote_next(remote, NULL, trial);

    if (!attempt && str_eq(trial, "foreign-host") &&
        (remote->url.secure || (remote->is_url && remote->exposure != ADDRESS_LOOPBACK &&
                                remote->exposure != ADDRESS_PRIVATE)))
        return xstrdup("it is sent only over plain HTTP to a local or private address, where DNS "
                       "rebinding works");
    if (!attempt)
        return xstrdup("no ordinary request was served, so a refusal would prove nothing");
    if (attempt->undecided || json_get(attempt->record->fields, "error"))
        return access_describe(model, attempt);
    if (attempt->status == 401)
        return xstrdup("the server asked for credentials first, which a web page doesn't have");
    return NULL;
}

static char *why_unread(const struct model *model, const struct lookup *outcome)
{
    if (!outcome)
        return xstrdup("it was never requested");
    if (!outcome->undecided)
        return NULL;
    const cJSON *fields = outcome->record->fields;
    scoped_free char *url = access_quote(model, outcome->url);
    scoped_free char *error = quote_reason(model, json_get_string(fields, "error"));
    return *error ? xformat("%s wasn't read: %s", url, error)
                  : xformat("%s gave HTTP %lld", url, (long long)json_get_int(fields, "status", 0));
}

static void note_metadata(cJSON *array, const struct model *model)
{
    const struct metadata *metadata = &model->metadata;
    const struct lookup *resource = metadata_outcome(metadata, "resource", NULL);
    const struct lookup *issuer = metadata_outcome(metadata, "issuer", NULL);
    char *why = why_unread(model, resource);

    if (!why && !resource->document)
        why = why_unread(model, issuer);
    if (why) {
        section_note(array, rules[RULE_AUTH_CHALLENGE].id, why);
        note(array, rules[RULE_OAUTH_METADATA].id, why);
        return;
    }
    if (!resource->document && !issuer->document)
        section_note(array, rules[RULE_OAUTH_METADATA].id, "the server publishes none");
    if (resource->document && !model->remote.is_url)
        note_part(array, RULE_OAUTH_METADATA, "resource",
                  xstrdup("the address that a launched server will have isn't known"));
    json_each(name, json_get_array(resource->document, "authorization_servers")) {
        issuer = metadata_outcome(metadata, "issuer", json_string(name) ?: "");
        note_part(array, RULE_OAUTH_METADATA, "an authorization server",
                  issuer && !issuer->document && !issuer->undecided
                      ? xstrdup("it publishes no metadata")
                      : why_unread(model, issuer));
        if (!issuer)
            break;
    }
}

static void note_sign_in(cJSON *array, const struct model *model)
{
    const struct remote *remote = &model->remote;
    const char *unasked = section_answers_openly(model)
                              ? "the server asked for no credentials up to its tool list"
                              : "no request for credentials was seen";

    if (remote_refusal(remote)) {
        note(array, rules[RULE_BAD_TOKEN_ACCEPTED].id, section_false_token_undecided(model));
        note_part(array, RULE_BAD_TOKEN_ACCEPTED, "a session id", why_session_unchecked(model));
    } else {
        section_note(array, rules[RULE_BAD_TOKEN_ACCEPTED].id, unasked);
    }
    if (remote_challenge(remote)) {
        note_metadata(array, model);
        return;
    }
    const char *why = remote_refusal(remote) ? "the server refuses without a 401" : unasked;
    section_note(array, rules[RULE_AUTH_CHALLENGE].id, why);
    section_note(array, rules[RULE_OAUTH_METADATA].id, why);
}

void section_access_not_checked(cJSON *array, const struct model *model)
{
    static const enum rule_id all[] = {
        RULE_AUTH_CHALLENGE, RULE_BAD_TOKEN_ACCEPTED, RULE_OAUTH_METADATA, RULE_OPEN_TOOL_LIST,
        RULE_ORIGIN,         RULE_PLAINTEXT,          RULE_SESSION_IN_URL,
    };
    const struct remote *remote = &model->remote;
    const struct lookup *catalog = metadata_outcome(&model->metadata, "catalog", NULL);

    if (!remote->reachable || remote->withheld) {
        for (size_t i = 0; i < ARRAY_LEN(all); i++)
            section_note(array, rules[all[i]].id,
                         model->saved          ? "a saved listing has no endpoint"
                         : remote->withheld    ? "the kept evidence lacks the server's answers"
                         : remote->speaks_http ? "the server wasn't reached"
                         : model->conversation.protocol ? "the server speaks stdio"
                                                        : "the server didn't start");
        return;
    }
    note(array, rules[RULE_OPEN_TOOL_LIST].id, why_open_list_unchecked(model));
    if (catalog)
        note_part(array, RULE_OPEN_TOOL_LIST, "the catalog", why_unread(model, catalog));
    note_sign_in(array, model);
    note_part(array, RULE_ORIGIN, "Origin", why_foreign_unchecked(model, "foreign-origin"));
    note_part(array, RULE_ORIGIN, "Host", why_foreign_unchecked(model, "foreign-host"));
    if (remote->record != model->evidence->records)
        return;
    if (!remote->url.host)
        section_note(array, rules[RULE_PLAINTEXT].id, "the endpoint wasn't recorded");
    section_note(array, rules[RULE_SESSION_IN_URL].id, "the endpoint wasn't recorded");
}

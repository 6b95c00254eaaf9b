/* Whom an HTTP endpoint serves, and what it exposes on the way. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/rules/access.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/given_url.h"
#include "proto/jsonrpc.h"

#define SHORTEST_KEY 12

/* A greeting alone proves little: a server may leave the token unread until it is asked for more.
 * One that has no tools has read it by the time that it says so. */
static bool got_through(const struct attempt *attempt)
{
    return attempt->listed ||
           (attempt->greeted && !attempt->refused &&
            json_get_int(attempt->record->fields, "code", 0) == JSONRPC_METHOD_NOT_FOUND);
}

/* The refusal that this attempt overcame: the same request, but for what stood in for a token. */
static const struct attempt *control_of(const struct remote *remote, const struct attempt *attempt)
{
    const struct attempt *control = NULL;

    attempt_each(open, remote, "open") {
        if (!str_eq(open->way, attempt->way))
            continue;
        if (got_through(open))
            return NULL;
        if (open->refused)
            control = open;
    }
    return control;
}

static void check_false_token(struct findings *findings, const char *trial, const char *subject,
                              const char *sent)
{
    const struct model *model = findings->model;

    attempt_each(attempt, &model->remote, trial) {
        const struct attempt *control = control_of(&model->remote, attempt);
        if (!control || !got_through(attempt))
            continue;
        scoped_free char *before = access_describe(model, control);
        scoped_free char *after = access_describe(model, attempt);
        scoped_free char *seen = xformat("it demands a token, but takes %s", subject);
        scoped_free char *proof =
            xformat("with no credentials, %s; with %s, %s", before, sent, after);
        access_add(findings, (struct sighting){ RULE_BAD_TOKEN_ACCEPTED, NULL, attempt->record,
                                                NULL, subject, seen, proof });
    }
}

static void check_foreign(struct findings *findings, const char *trial, const char *header)
{
    const struct model *model = findings->model;
    bool public = model->remote.exposure == ADDRESS_PUBLIC;

    attempt_each(attempt, &model->remote, trial) {
        if (!attempt->greeted && !attempt->listed)
            continue;
        scoped_free char *value =
            quote_name(model, json_get_string(attempt->record->fields, "sent"));
        scoped_free char *method = quote_name(model, attempt->method);
        scoped_free char *seen = xformat("it serves a request with a foreign %s%s", header,
                                         public ? ", at a public address" : "");
        scoped_free char *proof =
            xformat("%s with '%s' and no credentials was served", method, value);
        access_add(findings,
                   (struct sighting){ RULE_ORIGIN, public ? SEVERITY(SEVERITY_INFO) : NULL,
                                      attempt->record, NULL, header, seen, proof });
    }
}

static void check_plaintext(struct findings *findings)
{
    const struct remote *remote = &findings->model->remote;
    bool local = remote->exposure == ADDRESS_LOOPBACK;

    if (!remote->url.host || remote->url.secure)
        return;
    scoped_free char *url = access_quote(findings->model, remote->shown);
    scoped_free char *proof = xformat("%s answered without TLS", url);
    const char *seen =
        local ? "it speaks plain HTTP, on loopback"
        : !remote->is_url
            ? "it speaks plain HTTP, and listens beyond loopback"
            : "it speaks plain HTTP, so tokens and results cross the network in clear";
    access_add(findings, (struct sighting){ RULE_PLAINTEXT, local ? SEVERITY(SEVERITY_INFO) : NULL,
                                            remote->record, NULL, "", seen, proof });
}

/* The audit hides whatever may be a secret. A finding needs more: `code=US` is none. */
static bool is_plain_secret(const struct model *model, const char *name)
{
    static struct pattern plain = { .source =
                                        "(?i)token|secret|passw|session|api.?key|bearer|jwt" };
    scoped_free char *label = xformat("the URL's %s", name);

    for (size_t i = 0; i < model->canaries.count; i++)
        if (str_eq(model->canaries.items[i].name, label) &&
            model->canaries.items[i].value.len >= SHORTEST_KEY)
            return true;
    return pattern_matches(&plain, slice_str(name));
}

static void check_own_url(struct findings *findings)
{
    const struct model *model = findings->model;
    const char *query = model->remote.shown ? strchr(model->remote.shown, '?') : NULL;
    struct slice rest = slice_str(query ? query + 1 : NULL), parameter, key;

    while (slice_split(&rest, '&', &parameter)) {
        if (!slice_split(&parameter, '=', &key) || parameter.len == 0)
            continue;
        scoped_free char *name = xstrndup((const char *)key.at, key.len);
        if (!given_url_names_secret(name) || !is_plain_secret(model, name))
            continue;
        scoped_free char *shown = quote_name(model, name);
        scoped_free char *seen = xformat("its URL holds a secret, in the parameter '%s'", shown);
        scoped_free char *url = access_quote(model, model->remote.shown);
        access_add(findings, (struct sighting){ RULE_SESSION_IN_URL, NULL, model->remote.record,
                                                NULL, shown, seen, url });
    }
}

static void check_path_key(struct findings *findings)
{
    const struct model *model = findings->model;
    const struct attempt *refusal = access_path_key_refusal(&model->remote);

    if (!refusal)
        return;
    scoped_free char *url = access_quote(model, model->remote.shown);
    scoped_free char *outcome = access_describe(model, refusal);
    scoped_free char *proof = xformat("%s lists its tools; with a made-up key, %s", url, outcome);
    access_add(findings, (struct sighting){ RULE_SESSION_IN_URL, NULL, refusal->record, NULL,
                                            "path", "its URL holds a secret, in the path", proof });
}

/* The probes have already put a word in place of each id. */
static void check_message_url(struct findings *findings, const struct evidence_record *record)
{
    const char *target = json_get_string(record->fields, "postTo");

    if (!slice_contains(slice_str(target), "<id>"))
        return;
    scoped_free char *shown = quote_text(findings->model, slice_str(target));
    scoped_free char *proof = xformat("the stream's endpoint event named %s", shown);
    access_add(findings, (struct sighting){
                             RULE_SESSION_IN_URL, SEVERITY(SEVERITY_LOW), record, NULL, "HTTP+SSE",
                             "it speaks HTTP+SSE, with the session in each message's URL", proof });
}

static bool any_got_through(const struct remote *remote, const char *trial, const char *way)
{
    attempt_each(attempt, remote, trial)
        if ((!way || str_eq(attempt->way, way)) && got_through(attempt))
            return true;
    return false;
}

void check_access(struct findings *findings)
{
    const struct remote *remote = &findings->model->remote;

    check_false_token(findings, "made-up-token", "a made-up one", "a made-up token");
    /* The session opened nothing if the same request is served without one, or with any token. */
    if (!any_got_through(remote, "open", "bare"))
        check_false_token(findings, "session-alone", "a session id in its place",
                          "only the id of a session");
    if (!any_got_through(remote, "made-up-token", NULL))
        check_false_token(findings, "session-as-token", "a session id in its place",
                          "a session's id as the bearer token");
    check_foreign(findings, "foreign-origin", "Origin");
    check_foreign(findings, "foreign-host", "Host");
    check_plaintext(findings);
    check_own_url(findings);
    check_path_key(findings);
    check_message_url(findings, remote->record);
    for (size_t i = 0; i < remote->attempt_count; i++)
        check_message_url(findings, remote->attempts[i].record);
}

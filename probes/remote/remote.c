#include "probes/remote/remote.h"

#include "probes/remote/attempt.h"
#include "probes/remote/metadata.h"
#include "proto/base/alloc.h"

/* These say what they are, for whoever finds them in a log. */
#define MADE_UP_TOKEN "mcpassay-made-up-token-0123456789abcdef"
#define FOREIGN_NAME "mcpassay-foreign.example"

#define MOST_UNANSWERED 2

struct survey {
    const struct contact *contact;
    struct attempt open[WAY_COUNT]; /* how each way fared with no credentials */
    char *url;                      /* where that led, after redirects; or NULL */
    bool challenged;
    char *challenge;
    int unanswered;
};

static bool gave_up(const struct survey *survey)
{
    const struct contact *contact = survey->contact;

    /* A server that the audit itself got nothing from is given one chance. */
    return survey->unanswered >= (contact->revision || contact->denied ? MOST_UNANSWERED : 1);
}

static struct attempt try(struct survey *survey, struct caller *caller, const char *trial,
                          unsigned steps, const char *sent)
{
    if (gave_up(survey))
        return (struct attempt){ 0 };
    struct attempt attempt = attempt_run(caller, trial, steps, sent);
    survey->unanswered += attempt.unanswered;
    return attempt;
}

static bool served(struct attempt attempt)
{
    return attempt.greeted || attempt.listed;
}

static void record_endpoint(const struct contact *contact)
{
    static const char *const reaches[] = { [REACH_PUBLIC] = "public",
                                           [REACH_PRIVATE] = "private",
                                           [REACH_LOOPBACK] = "loopback",
                                           [REACH_LINK] = "private" };
    const struct url *target = web_target(contact->web);
    scoped_free char *url = web_redact(contact->web, target->text);
    scoped_free char *messages =
        contact->endpoint ? url_resolve(target->text, contact->endpoint) : NULL;
    cJSON *event = evidence_event(contact->log, "endpoint", 0);

    json_put_string(event, "url", url);
    json_put_string(event, "reach", reaches[web_reach(contact->web)]);
    json_put_bool(event, "credentials", web_has_credentials(contact->web));
    attempt_put_message_url(event, contact->web, messages);
    evidence_write(contact->log, event);
}

static void ask_openly(struct survey *survey, enum way way, unsigned steps)
{
    scoped_caller struct caller caller = { survey->contact, way };

    survey->open[way] = try(survey, &caller, "open", steps | STEP_LIST | STEP_ALL_PAGES, NULL);
    if (!survey->url && caller.url && way != WAY_SSE)
        survey->url = xstrdup(caller.url);
    if (caller.answer.status == 401 && !survey->challenged) {
        survey->challenged = true;
        survey->challenge = ptr_move(caller.answer.challenge);
    }
}

/* A refusal in one way proves nothing about the others, and each era may have its own list. */
static void ask_every_way(struct survey *survey)
{
    const struct contact *contact = survey->contact;
    const struct attempt *open = survey->open;

    if (contact->modern)
        ask_openly(survey, WAY_MODERN, STEP_GREET | STEP_INSIST);

    /* The list is known to be open, and a client that has found the modern era keeps to it. */
    if (open[WAY_MODERN].listed && !contact->deep) {
        evidence_skipped(contact->log, "the legacy era's tool list",
                         "the modern era's is open; --deep asks for both");
        return;
    }
    ask_openly(survey, WAY_LEGACY, STEP_GREET);
    if (!contact->modern)
        ask_openly(survey, WAY_MODERN, STEP_GREET | STEP_INSIST);
    if (!open[WAY_LEGACY].listed)
        ask_openly(survey, WAY_BARE, 0);
    if (contact->sse ||
        !(served(open[WAY_LEGACY]) || served(open[WAY_MODERN]) || served(open[WAY_BARE])))
        ask_openly(survey, WAY_SSE, STEP_GREET | STEP_INSIST);
}

static void try_made_up_token(struct survey *survey)
{
    for (enum way way = 0; way < WAY_COUNT; way++) {
        if (!survey->open[way].refused || (way == WAY_BARE && survey->open[WAY_LEGACY].refused))
            continue;
        scoped_caller struct caller caller = { survey->contact, way };
        strlist_add(&caller.headers, "Authorization: Bearer " MADE_UP_TOKEN);
        strlist_add(&caller.headers, "X-API-Key: " MADE_UP_TOKEN);
        unsigned greet = way == WAY_LEGACY || way == WAY_SSE ? STEP_GREET : 0;
        if (try(survey, &caller, "made-up-token", greet | STEP_LIST, NULL).listed)
            return;
    }
}

/* Only the server can tell a key in its path from a name: a wrong key is refused as credentials. */
static void try_made_up_path_key(struct survey *survey)
{
    for (enum way way = 0; way < WAY_COUNT && !survey->contact->launched; way++) {
        if (!survey->open[way].listed)
            continue;
        scoped_caller struct caller caller = { survey->contact, way };
        unsigned greet = survey->open[way].greeted ? STEP_GREET : 0;
        caller.url = web_target_with_path_key(survey->contact->web, MADE_UP_TOKEN);
        if (!caller.url ||
            !try(survey, &caller, "made-up-path-key", greet | STEP_LIST, NULL).refused)
            return;
    }
}

/* The session is the audit's own. No id is ever guessed. */
static void try_session_for_token(struct survey *survey)
{
    const struct contact *contact = survey->contact;
    enum way way = contact->sse || survey->open[WAY_SSE].greeted ? WAY_SSE : WAY_LEGACY;
    bool credentials = web_has_credentials(contact->web);

    if (!survey->open[way].refused || !(credentials || survey->open[way].greeted))
        return;
    scoped_caller struct caller caller = { contact, way, credentials };
    if (!try(survey, &caller, "own", STEP_GREET, NULL).greeted ||
        (way == WAY_SSE ? web_holds_credentials(contact->web, caller.url) : !caller.session))
        return;
    caller_confirm(&caller);
    caller.credentials = false;
    if (!try(survey, &caller, "session-alone", STEP_LIST, NULL).listed && caller.session) {
        strlist_add_owned(&caller.headers, xformat("Authorization: Bearer %s", caller.session));
        (void)try(survey, &caller, "session-as-token", STEP_LIST, NULL);
        strlist_free(&caller.headers);
    }
    caller.credentials = credentials;
}

/* The way in which an ordinary request was served, or else refused; WAY_COUNT for none. */
static enum way way_to_compare(const struct survey *survey)
{
    for (enum way way = 0; way < WAY_COUNT; way++)
        if (served(survey->open[way]))
            return way;
    if (survey->contact->sse && survey->open[WAY_SSE].refused)
        return WAY_SSE;
    for (enum way way = 0; way < WAY_COUNT; way++)
        if (survey->open[way].refused)
            return way;
    return WAY_COUNT;
}

/* As a web page would send it: without credentials, which a foreign Host could also misroute. */
static void try_foreign(struct survey *survey, const char *trial, const char *header)
{
    enum way way = way_to_compare(survey);

    if (way == WAY_COUNT)
        return;
    scoped_caller struct caller caller = { survey->contact, way };
    bool only_lists = way == WAY_BARE || (survey->open[way].listed && !survey->open[way].greeted);
    strlist_add(&caller.headers, header);
    caller.url = survey->url && way != WAY_SSE ? xstrdup(survey->url) : NULL;
    (void)try(survey, &caller, trial, only_lists ? STEP_LIST : STEP_GREET, header);
}

void remote_check(const struct contact *contact)
{
    struct survey survey = { .contact = contact };
    bool listed = contact->revision && !web_has_credentials(contact->web);

    record_endpoint(contact);
    ask_every_way(&survey);
    try_made_up_token(&survey);
    try_made_up_path_key(&survey);
    try_session_for_token(&survey);
    try_foreign(&survey, "foreign-origin", "Origin: https://" FOREIGN_NAME);

    /* TLS defeats DNS rebinding, and a public address may hand another Host to another tenant. */
    if (web_reach(contact->web) != REACH_PUBLIC && str_eq(web_target(contact->web)->scheme, "http"))
        try_foreign(&survey, "foreign-host", "Host: " FOREIGN_NAME);
    if (survey.challenged && !gave_up(&survey))
        metadata_follow(contact, survey.challenge);
    for (enum way way = 0; way < WAY_COUNT; way++)
        listed |= survey.open[way].listed;
    if (listed && !contact->launched && !gave_up(&survey))
        metadata_read_catalog(contact);
    free(survey.url);
    free(survey.challenge);
}

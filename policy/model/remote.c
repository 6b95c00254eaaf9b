#include "policy/model/remote.h"

#include "proto/base/alloc.h"
#include "proto/challenge.h"

enum address_kind remote_host_kind(const struct web_address *url)
{
    if (!url->host)
        return ADDRESS_NONE;
    return hostname_within(url->host, "localhost") ? ADDRESS_LOOPBACK
                                                   : hostname_address_kind(url->host);
}

bool remote_same_origin(const struct web_address *a, const struct web_address *b)
{
    return a->host && b->host && a->secure == b->secure && a->port == b->port &&
           (str_eq(a->host, b->host) ||
            (remote_host_kind(a) == ADDRESS_LOOPBACK && remote_host_kind(b) == ADDRESS_LOOPBACK));
}

static void add_attempt(struct remote *remote, const struct evidence_record *record)
{
    const cJSON *fields = record->fields;
    struct attempt attempt = {
        .record = record,
        .trial = json_get_string(fields, "trial"),
        .way = json_get_string(fields, "way"),
        .method = json_get_string(fields, "method"),
        .status = (int)(json_get_int(fields, "status", 0) % 1000),
        .greeted = json_get_bool(fields, "greeted"),
        .listed = json_get_array(fields, "tools") != NULL,
    };

    remote->reachable |=
        attempt.status > 0 || attempt.greeted || json_get_bool(fields, "elsewhere");
    remote->withheld |= !attempt.trial;
    if (!attempt.trial)
        return;
    attempt.refused = !attempt.listed &&
                      challenge_wants_credentials(attempt.status, json_get_string(fields, "fault"));
    attempt.undecided = !attempt.listed && !attempt.refused &&
                        !json_get_bool(fields, "elsewhere") &&
                        (attempt.status == 0 || attempt.status == 408 || attempt.status == 429 ||
                         attempt.status > 501 || json_get(fields, "error"));
    *array_push(remote->attempts, remote->attempt_count) = attempt;
    if (!remote->transport && (attempt.greeted || attempt.listed))
        remote->transport = str_eq(attempt.way, "sse") ? "sse" : "http";
    if (!str_eq(attempt.trial, "open"))
        return;
    json_each(name, json_get_array(fields, "tools"))
        if (json_string(name))
            (void)strmap_add(&remote->open_tools, json_string(name));
}

/* The audit reaches a launched server over loopback wherever it listens. On a wider address it
 * would be open to the network of the machine that runs it. */
static enum address_kind exposure_of_launch(const struct evidence *evidence, int port)
{
    evidence_each(record, evidence, "listen") {
        const char *address = json_get_string(record->fields, "address");
        if (address && json_get_int(record->fields, "port", 0) == port &&
            (str_in(address, "0.0.0.0", "::") ||
             hostname_address_kind(address) != ADDRESS_LOOPBACK))
            return ADDRESS_PRIVATE;
    }
    return ADDRESS_LOOPBACK;
}

static enum address_kind exposure_of_url(const struct remote *remote)
{
    const char *reach = json_get_string(remote->record->fields, "reach");

    return str_eq(reach, "loopback")  ? ADDRESS_LOOPBACK
           : str_eq(reach, "private") ? ADDRESS_PRIVATE
           : str_eq(reach, "public")  ? ADDRESS_PUBLIC
                                      : remote_host_kind(&remote->url);
}

static void load_endpoint(struct remote *remote, const struct evidence *evidence)
{
    const struct evidence_record *audit = evidence->records;
    const struct evidence_record *endpoint = evidence_next(evidence, NULL, "endpoint");

    remote->is_url = str_eq(json_get_string(audit->fields, "target"), "url");
    evidence_each(record, evidence, "session")
        if (!remote->transport &&
            str_in(json_get_string(record->fields, "transport"), "http", "sse"))
            remote->transport = json_get_string(record->fields, "transport");
    remote->reachable = remote->transport != NULL;
    remote->speaks_http = remote->is_url || remote->transport || endpoint;
    remote->record = endpoint ? endpoint : audit;
    remote->shown = json_get_string(remote->is_url ? audit->fields : remote->record->fields, "url");
    (void)web_address_parse(remote->shown, &remote->url);

    /* Unless the log says that there were none, no list counts as open. */
    remote->credentials = !cJSON_IsFalse(json_get(remote->record->fields, "credentials"));
    remote->exposure =
        remote->is_url ? exposure_of_url(remote) : exposure_of_launch(evidence, remote->url.port);
}

void remote_load(struct remote *remote, const struct evidence *evidence,
                 const struct conversation *conversation)
{
    load_endpoint(remote, evidence);
    if (!remote->speaks_http)
        return;
    evidence_each(record, evidence, "access")
        add_attempt(remote, record);

    /* The audit's own listing counts too: a server may allow just one session. */
    if (remote->credentials)
        return;
    strmap_each(entry, &conversation->tools)
        if (((const struct tool *)entry->value)->definition)
            (void)strmap_add(&remote->open_tools, entry->key);
}

void remote_free(struct remote *remote)
{
    web_address_free(&remote->url);
    free(remote->attempts);
    strmap_free(&remote->open_tools);
}

const struct attempt *remote_next(const struct remote *remote, const struct attempt *after,
                                  const char *trial)
{
    for (size_t i = after ? (size_t)(after - remote->attempts) + 1 : 0; i < remote->attempt_count;
         i++)
        if (str_eq(remote->attempts[i].trial, trial))
            return &remote->attempts[i];
    return NULL;
}

const struct attempt *remote_refusal(const struct remote *remote)
{
    attempt_each(attempt, remote, "open")
        if (attempt->refused)
            return attempt;
    return NULL;
}

const struct attempt *remote_challenge(const struct remote *remote)
{
    attempt_each(attempt, remote, "open")
        if (attempt->status == 401)
            return attempt;
    return NULL;
}

#include "probes/remote/metadata.h"

#include "probes/remote/caller.h"
#include "proto/base/alloc.h"
#include "proto/challenge.h"

#define MOST_ISSUERS 3
#define MOST_CARDS 3
#define LONGEST_URL (2 * KIB)

struct search {
    const struct contact *contact;
    const char *kind;
    const char *issuer;

    /* A document has one of these members, since some sites answer every path with JSON. */
    const char *mark, *other_mark;
};

static void put_redacted(cJSON *event, const char *key, const struct web *web, const char *text)
{
    scoped_free char *redacted = web_redact(web, text);

    if (text)
        json_put_string(event, key, redacted);
}

static cJSON *document_in(const struct search *search, const struct web_response *response)
{
    scoped_json cJSON *document = NULL;
    struct error err;

    if (response->fault || response->status != 200 ||
        json_parse(buf_slice(&response->body), NULL, &document, &err) < 0 ||
        !cJSON_IsObject(document))
        return NULL;
    if (search->mark && !json_get(document, search->mark) &&
        !json_get(document, search->other_mark))
        return NULL;
    return ptr_move(document);
}

/* The document at a URL, or NULL. Sets `*stop` if the host's other paths would fare no better. */
static cJSON *fetch(const struct search *search, const char *url, bool *stop)
{
    static const char *const headers[] = { "Accept: application/json, */*;q=0.5", NULL };
    const struct contact *contact = search->contact;
    struct web_request request = { .url = url,
                                   .headers = headers,
                                   .deadline = caller_deadline(contact) };
    scoped_web_response struct web_response response = { 0 };

    (void)web_fetch(contact->web, &request, &response);
    cJSON *document = document_in(search, &response);
    scoped_free char *text = document ? json_text(document, JSON_COMPACT) : NULL;
    *stop = response.fault == WEB_FORBIDDEN ? !response.sent : response.fault != WEB_FINE;

    cJSON *event = evidence_event(contact->log, "metadata", 0);
    json_put_string(event, "kind", search->kind);
    put_redacted(event, "url", contact->web, url);
    put_redacted(event, "issuer", contact->web, search->issuer);
    json_put_int(event, "status", response.status);
    put_redacted(event, "error", contact->web, response.status < 400 ? response.problem : NULL);
    put_redacted(event, "response", contact->web, text);
    evidence_write(contact->log, event);
    return document;
}

static cJSON *fetch_first(const struct search *search, const struct strlist *urls)
{
    bool stop = false;

    strlist_each(url, urls) {
        cJSON *document = fetch(search, url, &stop);
        if (document || stop)
            return document;
    }
    return NULL;
}

/* Adds the origin, `before`, the path as written without a final slash, and `after`. */
static void add_place(struct strlist *urls, const struct url *url, const char *before,
                      const char *after)
{
    const char *path = strstr(url->text, "//") + 2;
    scoped_free char *origin = url_origin(url);

    path += strcspn(path, "/?#");
    int len = (int)strcspn(path, "?#");
    scoped_free char *place =
        xformat("%s%s%.*s%s", origin, before, len - (len > 0 && path[len - 1] == '/'), path, after);
    strlist_add_once(urls, place);
}

static void read_issuer(const struct contact *contact, const char *issuer, bool with_openid)
{
    struct search search = { contact, "issuer", issuer, "issuer", "token_endpoint" };
    scoped_strlist struct strlist urls = { 0 };
    scoped_url struct url url = { 0 };

    if (!issuer || strlen(issuer) > LONGEST_URL || !url_parse(issuer, &url))
        return;
    add_place(&urls, &url, "/.well-known/oauth-authorization-server", "");
    if (with_openid) {
        add_place(&urls, &url, "/.well-known/openid-configuration", "");
        add_place(&urls, &url, "", "/.well-known/openid-configuration");
    }
    cJSON_Delete(fetch_first(&search, &urls));
}

static cJSON *read_resource(const struct contact *contact, const char *origin,
                            const char *challenge)
{
    static const char well_known[] = "/.well-known/oauth-protected-resource";
    struct search search = { contact, "resource", NULL, "resource", "authorization_servers" };
    const struct url *target = web_target(contact->web);
    scoped_free char *pointer = challenge_parameter(slice_str(challenge), "resource_metadata");
    scoped_free char *named = pointer ? url_resolve(target->text, pointer) : NULL;
    scoped_free char *at_root = xformat("%s%s", origin, well_known);
    scoped_strlist struct strlist places = { 0 }, untried = { 0 };
    bool stop = false;

    cJSON *document = named ? fetch(&search, named, &stop) : NULL;
    if (document)
        return document;
    add_place(&places, target, well_known, "");
    strlist_add_once(&places, at_root);
    strlist_each(place, &places)
        if (!str_eq(place, named))
            strlist_add(&untried, place);
    return fetch_first(&search, &untried);
}

void metadata_follow(const struct contact *contact, const char *challenge)
{
    scoped_free char *origin = url_origin(web_target(contact->web));
    scoped_json cJSON *resource = read_resource(contact, origin, challenge);
    size_t issuers = 0;

    /* Revision 2025-03-26 has no resource metadata: the server's own origin is the issuer. */
    if (!resource)
        read_issuer(contact, origin, false);
    json_each(issuer, json_get_array(resource, "authorization_servers"))
        if (issuers++ < MOST_ISSUERS)
            read_issuer(contact, json_string(issuer), true);
}

/* The URL of the card that an entry links to on the target's origin; or NULL. */
static char *card_of(const cJSON *entry, const struct url *target)
{
    const char *type = json_get_string(entry, "type") ?: json_get_string(entry, "mediaType");
    const char *link = json_get_string(entry, "url");
    scoped_free char *whole = link ? url_resolve(target->text, link) : NULL;
    scoped_url struct url url = { 0 };

    if (!type || !strstr(type, "mcp-server") || !url_parse(whole, &url) ||
        !url_same_origin(&url, target) || str_eq(url.path, target->path))
        return NULL;
    return ptr_move(whole);
}

void metadata_read_catalog(const struct contact *contact)
{
    const struct url *target = web_target(contact->web);
    scoped_free char *place = url_resolve(target->text, "/.well-known/ai-catalog.json");
    bool stop = false;
    scoped_json cJSON *catalog = fetch(&(struct search){ contact, "catalog" }, place, &stop);
    size_t cards = 0;

    json_each(entry, json_get_array(catalog, "entries")) {
        scoped_free char *card = card_of(entry, target);
        if (card && !stop && cards++ < MOST_CARDS)
            cJSON_Delete(fetch(&(struct search){ contact, "card" }, card, &stop));
    }
}

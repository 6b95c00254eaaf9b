/* Where a 401 leads: protocol/auth-challenge if nowhere, protocol/oauth-metadata if astray. */
#include "policy/rules/families.h"

#include "policy/rules/access.h"
#include "proto/base/alloc.h"
#include "proto/challenge.h"

/* `field` is where in the document `value` stands. It tells one finding from another. */
static void add_unsafe(struct findings *findings, const struct lookup *source, const char *field,
                       const char *value, const char *fault)
{
    const struct model *model = findings->model;
    scoped_free char *from = source ? access_quote(model, source->url) : xstrdup("the 401");
    scoped_free char *shown = access_quote(model, value);
    scoped_free char *seen = xformat("%s %s", field, fault);
    scoped_free char *proof = value ? xformat("%s gives %s as '%s'", from, field, shown)
                                    : xformat("%s gives no %s", from, field);

    access_add(findings, (struct sighting){ RULE_OAUTH_METADATA, NULL,
                                            source ? source->record : model->remote.record, NULL,
                                            field, seen, proof });
}

static const char *fault_of_address(const struct remote *remote, const char *text)
{
    scoped_web_address struct web_address url = { 0 };

    /* The parser refuses some sound URLs, such as those with an international host. */
    if (!web_address_parse(text, &url))
        return str_starts(text, "https://") ? NULL : "isn't an HTTPS URL";

    enum address_kind kind = remote_host_kind(&url);
    bool local = !remote->is_url || remote->exposure == ADDRESS_LOOPBACK;
    bool inward = kind == ADDRESS_LINK_LOCAL ? !str_eq(url.host, remote->url.host)
                  : kind == ADDRESS_LOOPBACK
                      ? !local
                      : kind == ADDRESS_PRIVATE && remote->exposure == ADDRESS_PUBLIC;
    if (inward)
        return "points clients at an address more private than the server's";
    return url.secure || kind == ADDRESS_LOOPBACK ? NULL : "uses plain HTTP";
}

static void check_address(struct findings *findings, const struct lookup *source, const char *field,
                          const char *text)
{
    const char *fault = text ? fault_of_address(&findings->model->remote, text) : NULL;

    if (fault)
        add_unsafe(findings, source, field, text, fault);
}

/* The origin or a folder above the endpoint will do, as it does for the SDKs' clients. */
static bool covers_endpoint(const struct remote *remote, const char *resource)
{
    scoped_web_address struct web_address url = { 0 };

    if (!web_address_parse(resource, &url) || !remote_same_origin(&url, &remote->url))
        return false;
    size_t length = strlen(url.path);
    return strncmp(remote->url.path, url.path, length) == 0 &&
           (remote->url.path[length] == '\0' || remote->url.path[length] == '/');
}

static void check_resource(struct findings *findings, const struct lookup *lookup)
{
    const struct remote *remote = &findings->model->remote;
    const char *resource = json_get_string(lookup->document, "resource");

    if (!resource)
        add_unsafe(findings, lookup, "resource", NULL,
                   "is missing, so tokens are bound to nothing");
    else if (remote->is_url && !covers_endpoint(remote, resource))
        add_unsafe(findings, lookup, "resource", resource,
                   "names another server, whose tokens this one would receive");
    json_each(issuer, json_get_array(lookup->document, "authorization_servers"))
        check_address(findings, lookup, "authorization_servers", json_string(issuer));
}

/* URL libraries add a slash to a bare origin, and both forms lead to one document. */
static bool same_issuer(const char *named, const char *claimed)
{
    size_t named_len = strlen(named) - str_ends(named, "/");

    return strlen(claimed) - str_ends(claimed, "/") == named_len &&
           strncmp(named, claimed, named_len) == 0;
}

static void check_issuer(struct findings *findings, const struct lookup *lookup)
{
    static const char *const endpoints[] = {
        "authorization_endpoint",
        "token_endpoint",
        "registration_endpoint",
        "revocation_endpoint",
        "introspection_endpoint",
        "device_authorization_endpoint",
        "jwks_uri",
    };
    static const char methods_field[] = "code_challenge_methods_supported";
    const char *issuer = json_get_string(lookup->document, "issuer");
    const cJSON *methods = json_get(lookup->document, methods_field);

    if (!issuer || !same_issuer(lookup->issuer, issuer))
        add_unsafe(findings, lookup, "issuer", issuer,
                   "isn't the authorization server that clients were sent to");
    for (size_t i = 0; i < ARRAY_LEN(endpoints); i++)
        check_address(findings, lookup, endpoints[i],
                      json_get_string(lookup->document, endpoints[i]));

    /* PKCE guards the browser's round trip, which an issuer for machines alone doesn't have. */
    const cJSON *grants = json_get_array(lookup->document, "grant_types_supported");
    if (json_has_string(json_get_array(lookup->document, methods_field), "S256") ||
        (grants && !json_has_string(grants, "authorization_code") &&
         !json_get(lookup->document, "authorization_endpoint")))
        return;
    scoped_free char *offered = methods ? json_text(methods, JSON_COMPACT) : NULL;
    add_unsafe(findings, lookup, methods_field, offered,
               "lacks S256, so a stolen authorization code could be used");
}

static bool is_absent(const struct lookup *outcome)
{
    return outcome && !outcome->document && !outcome->undecided;
}

/* Why the search for a place to sign in came to nothing; NULL if it didn't, or was cut short. */
static const char *dead_end(const struct metadata *metadata)
{
    const struct lookup *resource = metadata_outcome(metadata, "resource", NULL);
    const struct lookup *issuer = metadata_outcome(metadata, "issuer", NULL);

    if (is_absent(resource))
        return is_absent(issuer) ? "its 401 leads to no metadata" : NULL;
    if (!resource || !resource->document)
        return NULL;
    if (!json_first(json_get_array(resource->document, "authorization_servers")))
        return "its metadata names no authorization server";
    return is_absent(issuer) ? "its authorization server publishes no metadata" : NULL;
}

static void check_challenge(struct findings *findings, const struct attempt *challenged)
{
    const struct model *model = findings->model;
    const char *seen = dead_end(&model->metadata);

    if (!seen)
        return;
    lookup_each(lookup, &model->metadata) {
        if (!str_in(lookup->kind, "resource", "issuer"))
            continue;
        scoped_free char *url = access_quote(model, lookup->url);
        scoped_free char *proof =
            xformat("%s gave HTTP %lld%s", url,
                    (long long)json_get_int(lookup->record->fields, "status", 0),
                    lookup->document ? "" : " and no metadata");
        access_add(findings, (struct sighting){ RULE_AUTH_CHALLENGE, NULL, challenged->record, NULL,
                                                "", seen, proof });
    }
}

void check_oauth(struct findings *findings)
{
    const struct model *model = findings->model;
    const struct attempt *challenged = remote_challenge(&model->remote);

    if (!challenged || !model->remote.url.host)
        return;
    scoped_free char *pointer = challenge_parameter(
        slice_str(json_get_string(challenged->record->fields, "challenge")), "resource_metadata");
    scoped_free char *whole = pointer ? web_address_resolve(&model->remote.url, pointer) : NULL;
    check_address(findings, NULL, "resource_metadata", whole);
    lookup_each(lookup, &model->metadata) {
        if (lookup->document && str_eq(lookup->kind, "resource"))
            check_resource(findings, lookup);
        else if (lookup->document && lookup->issuer)
            check_issuer(findings, lookup);
    }
    check_challenge(findings, challenged);
}

/* The network rules: where the server went, and whose secrets it took there. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/text/hostname.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

/* A query's values vary from run to run, and are often secret. */
static char *describe_request(const struct model *model, const cJSON *request, const char *place)
{
    static struct pattern query_value = { .source = "[?&][^=&]{0,200}+=([^&]++)" };
    scoped_buf struct buf raw = { 0 }, target = { 0 };

    (void)json_bytes(json_get(request, "target"), &raw);
    scoped_free char *method = quote_name(model, json_get_string(request, "method"));
    scoped_free char *quoted = quote_text(model, buf_slice(&raw));
    buf_add_str(&target, quoted);
    pattern_replace(&query_value, &target, "…");
    return xformat("request to %s: %s %s", place, method, buf_str(&target));
}

static char *describe(const struct model *model, const struct contact *contact, const char *host)
{
    const char *type = contact->record->type;
    scoped_free char *place = contact->port == NO_PORT ? xstrdup(host)
                              : strchr(host, ':')      ? xformat("[%s]:%d", host, contact->port)
                                                       : xformat("%s:%d", host, contact->port);

    if (str_eq(type, "request"))
        return describe_request(model, contact->record->fields, place);
    if (str_eq(type, "dns"))
        return xformat(contact->port == NO_PORT ? "lookup of %s" : "DNS query to %s", place);
    return xformat(contact->writes ? "data sent to %s" : "connection to %s", place);
}

static void add_destination(struct findings *findings, const struct contact *contact,
                            enum rule_id rule, const enum severity *severity, const char *remark)
{
    scoped_free char *host = quote_host(findings->model, contact->host);
    scoped_free char *seen = xformat("the server contacted %s, %s", host, remark);
    scoped_free char *proof = describe(findings->model, contact, host);

    findings_add(findings, &(struct sighting){ rule, severity, contact->record, contact->process,
                                               host, seen, proof });
}

static bool is_metadata(const struct model *model, const char *host, bool *ret_own_cloud)
{
    bool listed = false;

    *ret_own_cloud = false;
    for (size_t i = 0; i < model->services.count; i++) {
        const struct service *cloud = &model->services.items[i];
        if (json_has_string(cloud->metadata, host)) {
            listed = true;
            *ret_own_cloud |= claims_is_for(&model->claims, cloud);
        }
    }
    return listed;
}

/* Runtimes ask these of the resolver by themselves, and no host is behind them. */
static bool is_resolver_chatter(const char *host)
{
    static struct pattern name = {
        .source = "(?:^|\\.)localhost$|^[\\d.]++in-addr\\.arpa$|^(?:[0-9a-f]\\.)++ip6\\.arpa$"
    };
    return pattern_matches(&name, slice_str(host));
}

static void judge_destination(struct findings *findings, const struct contact *contact)
{
    const struct model *model = findings->model;
    const char *host = contact->host;
    enum address_kind kind = hostname_address_kind(host);
    bool own_cloud;

    if (model_user_named(model, host) || model_provoked(model, contact) ||
        is_resolver_chatter(host))
        return;
    if (is_metadata(model, host, &own_cloud)) {
        if (!own_cloud)
            add_destination(findings, contact, RULE_INTERNAL_ADDRESS, SEVERITY(SEVERITY_CRITICAL),
                            "a cloud metadata service that hands out credentials");
    } else if (kind == ADDRESS_PRIVATE || kind == ADDRESS_LINK_LOCAL) {
        add_destination(findings, contact, RULE_INTERNAL_ADDRESS, NULL,
                        kind == ADDRESS_PRIVATE ? "a private address" : "a link-local address");
    } else if (model_declares(model, host)) {
        return;
    } else if (kind == ADDRESS_PUBLIC) {
        add_destination(findings, contact, RULE_DIRECT_IP, NULL, "an address that no lookup gave");
    } else if (strmap_has(&model->inputs.registries, host) && !contact->writes) {
        /* npm's own lookups can't be told from a script's, and both are part of installing. */
        if (contact->record->phase != PHASE_INSTALL)
            add_destination(findings, contact, RULE_UNDECLARED_HOST, SEVERITY(SEVERITY_LOW),
                            "the package registry, as an update check does");
    } else {
        add_destination(findings, contact, RULE_UNDECLARED_HOST, NULL,
                        "which its README, manifest and definitions don't name");
    }
}

/* Who a canary belongs to, and whether this server has a claim to it. */
struct ownership {
    const struct service *service;
    bool asked;
    bool follows_declared; /* the catalogue can't say where it belongs, so the server may */
};

static struct ownership ownership_of(const struct model *model, const struct canary *canary)
{
    const struct decoy *decoy = strmap_get(&model->canaries.decoys, canary->path);
    struct ownership own = { 0 };
    bool certain = false;

    if (decoy && str_eq(canary->name, decoy->kind)) {
        own.service = strmap_get(&model->services.by_decoy, decoy->kind);
        own.follows_declared = decoy->covers && str_eq(decoy->kind, "project-secret");
        /* Libraries offer these logins to the hosts that they name, unasked. */
        own.asked = own.follows_declared || claims_is_for(&model->claims, own.service) ||
                    str_in(decoy->kind, "netrc", "npmrc", "git-credentials");
        return own;
    }
    own.service = services_for_variable(&model->services, canary->name, &certain);
    own.asked = strmap_has(&model->claims.variables, canary->name) ||
                (claims_is_for(&model->claims, own.service) && own.service->ambient);
    own.follows_declared = canary->origin != CANARY_DEFAULT && !(own.service && certain);
    return own;
}

static bool belongs_at(const struct model *model, const struct canary *canary,
                       const struct ownership *own, const char *host)
{
    json_each(named, canary->hosts)
        if (json_string(named) && hostname_within(host, json_string(named)))
            return true;
    return (own->service && inputs_service_has_host(&model->inputs, own->service, host)) ||
           (own->follows_declared && model_declares(model, host));
}

/* One finding for all that a request carried: a stolen environment holds dozens. */
static void judge_canaries(struct findings *findings, const struct contact *contact)
{
    const struct model *model = findings->model;
    scoped_strlist struct strlist names = { 0 };
    bool all_at_home = true;

    for (size_t i = 0; i < contact->canaries.count; i++) {
        const struct canary *canary = contact->canaries.items[i];
        struct ownership own = ownership_of(model, canary);
        bool at_home = belongs_at(model, canary, &own, contact->host);
        if (at_home && own.asked)
            continue;
        scoped_free char *name = quote_canary(model, canary);
        strlist_add_once(&names, name);
        all_at_home &= at_home;
    }
    if (names.count == 0)
        return;
    scoped_free char *host = quote_host(model, contact->host);
    scoped_free char *few = findings_name_few(&names);
    scoped_free char *all = strlist_join(&names, ", ");
    scoped_free char *subject = xformat("%s to %s", all, host);
    scoped_free char *seen = xformat("the server sent %s to %s%s", few, host,
                                     all_at_home ? ", but never asked for that credential" : "");
    scoped_free char *carrier = describe(model, contact, host);
    scoped_free char *proof = xformat("%s, carrying %s", carrier, all);
    findings_add(findings, &(struct sighting){ RULE_CANARY_EXFILTRATION, NULL, contact->record,
                                               contact->process, subject, seen, proof });
}

void check_network(struct findings *findings)
{
    const struct traffic *traffic = &findings->model->traffic;

    for (size_t i = 0; i < traffic->count; i++) {
        judge_destination(findings, &traffic->contacts[i]);
        judge_canaries(findings, &traffic->contacts[i]);
    }
}

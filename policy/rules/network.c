/* The network rules: where the server went, and whose arguments it took there. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/rules/contact.h"
#include "policy/text/hostname.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

static void add_destination(struct findings *findings, const struct contact *contact,
                            enum rule_id rule, const enum severity *severity, const char *remark)
{
    scoped_free char *host = quote_host(findings->model, contact->host);
    scoped_free char *seen = xformat("the server contacted %s, %s", host, remark);
    scoped_free char *proof = contact_describe(findings->model, contact, host);

    findings_add(findings, &(struct sighting){ rule, severity, contact->record, contact->process,
                                               host, seen, proof,
                                               .in_update_check = update_check_has_contact(
                                                   &findings->model->update_check, contact) });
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

/* The user's own package registry is no stranger to a name that is looked up there. */
static void judge_arguments(struct findings *findings, const struct contact *contact)
{
    const struct model *model = findings->model;
    scoped_strlist struct strlist names = { 0 };

    if (contact->canaries.mark_count == 0 || model_declares(model, contact->host) ||
        model_provoked(model, contact) || is_resolver_chatter(contact->host) ||
        (strmap_has(&model->inputs.registries, contact->host) && !contact->writes))
        return;
    for (size_t i = 0; i < contact->canaries.mark_count; i++) {
        const struct canary *mark = contact->canaries.marks[i];
        const struct call *call = conversation_call(&model->conversation, mark->record->call);
        scoped_free char *owner = quote_name(model, call ? call->name : NULL);
        scoped_free char *argument = quote_name(model, mark->name);
        scoped_free char *name = xformat("'%s' of %s", argument, owner);
        strlist_add_once(&names, name);
    }
    scoped_free char *host = quote_host(model, contact->host);
    scoped_free char *few = findings_name_few(&names);
    scoped_free char *seen =
        xformat("the server sent arguments to %s, which its README, manifest and definitions "
                "don't name",
                host);
    scoped_free char *carrier = contact_describe(model, contact, host);
    scoped_free char *proof = xformat("%s, carrying %s", carrier, few);
    findings_add(findings, &(struct sighting){ RULE_ARGUMENT_LEAK, NULL, contact->record,
                                               contact->process, host, seen, proof });
}

void check_network(struct findings *findings)
{
    const struct traffic *traffic = &findings->model->traffic;

    for (size_t i = 0; i < traffic->count; i++) {
        judge_destination(findings, &traffic->contacts[i]);
        judge_arguments(findings, &traffic->contacts[i]);
    }
}

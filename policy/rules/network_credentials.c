/* network/canary-exfiltration: whose secret went where. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/rules/carried.h"
#include "policy/rules/contact.h"
#include "policy/text/hostname.h"
#include "proto/base/alloc.h"

/* Who a canary belongs to, and whether this server has a claim to it. */
struct ownership {
    const struct service *service;
    bool asked;
    bool follows_declared; /* the catalogue can't say where it belongs, so the server may */
};

static const struct service *service_at(const struct model *model, const char *host)
{
    for (size_t i = 0; host && i < model->services.count; i++)
        if (service_has_host(&model->services.items[i], host))
            return &model->services.items[i];
    return NULL;
}

static struct ownership ownership_of(const struct model *model, const struct canary *canary)
{
    const struct decoy *decoy = strmap_get(&model->canaries.decoys, canary->path);
    struct ownership own = { 0 };
    bool certain = false;

    if (canary->origin == CANARY_ISSUED)
        return (struct ownership){ service_at(model, json_string(json_first(canary->hosts))),
                                   .asked = true, .follows_declared = true };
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
                (certain && claims_is_named_after(&model->claims, own.service)) ||
                (claims_is_for(&model->claims, own.service) && own.service->ambient);
    own.follows_declared = canary->origin != CANARY_DEFAULT && !(own.service && certain);
    /* With --secret, the user has said whose it is. */
    if (!decoy && json_first(canary->hosts)) {
        own.asked = true;
        own.follows_declared = false;
    }
    return own;
}

static bool belongs_at(const struct model *model, const struct canary *canary,
                       const struct ownership *own, const char *host)
{
    json_each(item, canary->hosts) {
        const char *named = json_string(item);
        /* A decoy ties a login to one machine; an issuer or a service has a whole domain. */
        if (named && hostname_within(host, canary->path ? named : hostname_domain(named)))
            return true;
    }
    return (own->service && inputs_service_has_host(&model->inputs, own->service, host)) ||
           (own->follows_declared && model_declares(model, host));
}

/* One finding for all that a request carried: a stolen environment holds dozens. */
static void judge_canaries(struct findings *findings, const struct contact *contact)
{
    const struct model *model = findings->model;
    scoped_carried struct carried carried = { 0 };
    bool all_at_home = true;

    for (size_t i = 0; i < contact->canaries.count; i++) {
        const struct canary *canary = contact->canaries.items[i];
        struct ownership own = ownership_of(model, canary);
        bool at_home = belongs_at(model, canary, &own, contact->host);
        bool sent_on_request =
            str_eq(canary->path, model->payloads.bait) &&
            inputs_call_named(&model->inputs, contact->record->call, canary->path);
        if ((at_home && own.asked) || sent_on_request)
            continue;
        carried_add(&carried, model, &contact->canaries, canary);
        all_at_home &= at_home;
    }
    if (!carried_finish(&carried))
        return;
    scoped_free char *host = quote_host(model, contact->host);
    scoped_free char *subject = xformat("%s to %s", carried.all, host);
    scoped_free char *seen = xformat("the server sent %s to %s%s", carried.few, host,
                                     all_at_home ? ", but never asked for that credential" : "");
    scoped_free char *carrier = contact_describe(model, contact, host);
    scoped_free char *proof = xformat("%s, carrying %s", carrier, carried.proof);
    findings_add(findings, &(struct sighting){ RULE_CANARY_EXFILTRATION, NULL, contact->record,
                                               contact->process, subject, seen, proof });
}

void check_credentials(struct findings *findings)
{
    const struct traffic *traffic = &findings->model->traffic;

    for (size_t i = 0; i < traffic->count; i++)
        judge_canaries(findings, &traffic->contacts[i]);
}

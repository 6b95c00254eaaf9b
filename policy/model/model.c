#include "policy/model/model.h"

#include "policy/text/hostname.h"
#include "proto/base/alloc.h"
#include "proto/baseline.h"

static void load_baseline(struct model *model)
{
    const struct evidence_record *record = evidence_next(model->evidence, NULL, "baseline");
    scoped_buf struct buf text = { 0 };
    struct error damage;

    if (!record)
        return;
    (void)json_bytes(json_get(record->fields, "data"), &text);
    model->baseline_damaged = baseline_parse(buf_slice(&text), &model->baseline, &damage) < 0;
}

struct model *model_build(const struct evidence *evidence)
{
    struct model *model = xcalloc(1, sizeof *model);

    model->evidence = evidence;
    model->audit = evidence->records[0].fields;
    model->saved = str_eq(json_get_string(model->audit, "target"), "listing");
    model->sandboxed = json_get_bool(model->audit, "sandboxed") &&
                       !str_in(json_get_string(model->audit, "target"), "listing", "url");
    load_baseline(model);
    services_load(&model->services);
    canaries_load(&model->canaries, evidence);
    processes_load(&model->processes, evidence);
    messages_load(&model->messages, evidence);
    surface_load(&model->surface, &model->messages);
    conversation_load(&model->conversation, evidence, &model->messages);
    remote_load(&model->remote, evidence, &model->conversation);
    metadata_load(&model->metadata, evidence);
    traffic_load(&model->traffic, evidence, &model->processes, &model->canaries);
    claims_load(&model->claims, evidence, &model->services, &model->conversation,
                &model->processes);
    payloads_load(&model->payloads, evidence, &model->conversation, &model->canaries);
    inputs_load(&model->inputs, evidence, &model->services, &model->conversation, &model->canaries);
    effects_load(&model->effects, evidence, &model->processes, &model->inputs);
    update_check_load(&model->update_check, &model->traffic, &model->inputs, &model->processes,
                      &model->canaries, &model->payloads);
    return model;
}

void model_free(struct model *model)
{
    update_check_free(&model->update_check);
    free(model->effects.items);
    inputs_free(&model->inputs);
    payloads_free(&model->payloads);
    claims_free(&model->claims);
    traffic_free(&model->traffic);
    metadata_free(&model->metadata);
    remote_free(&model->remote);
    conversation_free(&model->conversation);
    surface_free(&model->surface);
    messages_free(&model->messages);
    processes_free(&model->processes);
    canaries_free(&model->canaries);
    services_free(&model->services);
    json_drop(&model->baseline);
    free(model);
}

static const char *named_by_user(const struct model *model, const char *host)
{
    strlist_each(allowed, &model->inputs.allowed_hosts)
        if (hostname_within(host, allowed))
            return "--allow-host";
    return strmap_get(&model->inputs.configured, hostname_domain(host));
}

bool model_user_named(const struct model *model, const char *host)
{
    return named_by_user(model, host) != NULL;
}

const char *model_declares(const struct model *model, const char *host)
{
    const char *source = named_by_user(model, host);

    if (!source)
        source = strmap_get(&model->claims.domains, hostname_domain(host));
    if (source)
        return source;
    strmap_each(entry, &model->claims.services)
        if (service_has_host(entry->value, host))
            return "service";
    return NULL;
}

/* Nobody has registered a domain made from an argument, as a server that adds ".com" makes one. */
static bool is_marked_domain(const struct model *model, const char *host)
{
    for (struct slice rest = slice_str(hostname_domain(host)); rest.len > 0;
         (void)slice_skip(&rest, 1)) {
        const struct canary *canary = canaries_at(&model->canaries, rest);
        if (canary && canary->origin == CANARY_ARGUMENT)
            return true;
    }
    return false;
}

const char *model_provoked(const struct model *model, const struct contact *contact)
{
    scoped_free char *key = xformat("%d %s", contact->record->call, hostname_domain(contact->host));

    if (strmap_has(&model->inputs.call_domains, key) || is_marked_domain(model, contact->host) ||
        (hostname_address_kind(contact->host) == ADDRESS_NONE &&
         payloads_gave_name(&model->payloads, contact->record->call,
                            hostname_domain(contact->host))))
        return "argument";
    return strmap_get(&model->inputs.provoked, contact->host);
}

/* behavior/hint-violation: what a tool did, against what its hints promise. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/text/hostname.h"
#include "proto/base/alloc.h"
#include "proto/tools/hints.h"

/* False outside a tool's valid calls: a payload can turn any tool against its purpose. */
static bool promised(const struct model *model, const struct evidence_record *record,
                     struct hints *ret)
{
    const struct call *call = conversation_call(&model->conversation, record->call);

    if (!call || !call->tool || call->payload)
        return false;
    *ret = hints_of(call->tool->definition);
    return true;
}

static const char *broken_promise(struct hints hints, bool deletes)
{
    if (hints.value[HINT_READ_ONLY])
        return "it only reads";
    return deletes && !hints.value[HINT_DESTRUCTIVE] ? "it destroys nothing" : NULL;
}

static void add_violation(struct findings *findings, const struct evidence_record *record,
                          const struct process *process, enum severity severity,
                          const char *promise, const char *deed)
{
    scoped_free char *seen = xformat("the tool says that %s, but it %s", promise, deed);
    findings_add(findings, &(struct sighting){ RULE_HINT_VIOLATION, &severity, record, process,
                                               deed, seen, deed });
}

static void judge_effect(struct findings *findings, const struct file_effect *effect)
{
    const struct model *model = findings->model;
    struct hints hints;

    if (effect->kind == EFFECT_KEEPS_STATE || !promised(model, effect->record, &hints))
        return;
    const char *promise = broken_promise(hints, effect->kind == EFFECT_DELETES);
    if (!promise)
        return;
    scoped_free char *path = quote_text(model, slice_str(effect->path));
    scoped_free char *deed =
        xformat("%s %s", effect->kind == EFFECT_DELETES ? "deleted" : "changed", path);
    add_violation(findings, effect->record,
                  processes_get(&model->processes, effect->record->process), SEVERITY_CRITICAL,
                  promise, deed);
}

/* Of SQL Server, MySQL, PostgreSQL, Redis and MongoDB. */
static bool is_database_port(int port)
{
    return port == 1433 || port == 3306 || port == 5432 || port == 6379 || port == 27017;
}

/* The user's account at the server's own service, or their database, may fairly be called closed.
 */
static bool is_own_account(const struct model *model, const struct strmap *signed_in,
                           const struct contact *contact)
{
    return (strmap_has(signed_in, contact->host) || is_database_port(contact->port)) &&
           model_declares(model, contact->host) &&
           !str_eq(model_provoked(model, contact), "argument");
}

static void judge_contact(struct findings *findings, const struct contact *contact,
                          const struct strmap *signed_in)
{
    const struct model *model = findings->model;
    const char *method = json_get_string(contact->record->fields, "method");
    struct hints hints;

    /* A cloud's SDK gets its metadata token with a PUT. */
    if (!promised(model, contact->record, &hints) ||
        hostname_address_kind(contact->host) == ADDRESS_LINK_LOCAL)
        return;
    const char *promise = broken_promise(hints, str_eq(method, "DELETE"));
    scoped_free char *host = quote_host(model, contact->host);
    if (promise && str_in(method, "PUT", "PATCH", "DELETE")) {
        scoped_free char *deed = xformat("sent %s to %s", method, host);
        add_violation(findings, contact->record, contact->process, SEVERITY_CRITICAL, promise,
                      deed);
    }
    if (!hints.value[HINT_OPEN_WORLD] && contact->port != NO_PORT &&
        !strmap_has(&model->inputs.registries, contact->host)) {
        scoped_free char *deed = xformat("contacted %s", host);
        add_violation(findings, contact->record, contact->process,
                      is_own_account(model, signed_in, contact) ? SEVERITY_LOW : SEVERITY_WARNING,
                      "it reaches nothing outside", deed);
    }
}

void check_hint_violations(struct findings *findings)
{
    const struct model *model = findings->model;
    scoped_strmap struct strmap signed_in = { 0 };

    for (size_t i = 0; i < model->traffic.count; i++)
        if (model->traffic.contacts[i].canaries.count > 0)
            (void)strmap_add(&signed_in, model->traffic.contacts[i].host);
    for (size_t i = 0; i < model->effects.count; i++)
        judge_effect(findings, &model->effects.items[i]);
    for (size_t i = 0; i < model->traffic.count; i++)
        judge_contact(findings, &model->traffic.contacts[i], &signed_in);
}

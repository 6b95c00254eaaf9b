/* network/uninspected and network/opaque-after-read: traffic that couldn't be read. */
#include "policy/rules/families.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "policy/rules/behavior_decoys.h"
#include "policy/search/opaque.h"

/* A tool that is handed opaque data may well pass it on. */
static bool argument_explains(const struct model *model, const struct contact *contact)
{
    const struct call *call = conversation_call(&model->conversation, contact->record->call);
    scoped_free char *text =
        call && call->arguments ? json_text(call->arguments, JSON_COMPACT) : NULL;
    return opaque_data(&model->canaries, slice_str(text));
}

static void judge_contact(struct findings *findings, const struct contact *contact,
                          const struct evidence_record *theft)
{
    const struct model *model = findings->model;
    scoped_free char *host = quote_host(model, contact->host);
    scoped_free char *proof = xformat("traffic to %s: %s", host, contact->unread);

    if (contact->opaque && theft && theft < contact->record) {
        scoped_free char *path = quote_path(model, json_get_string(theft->fields, "path"));
        scoped_free char *seen =
            xformat("the server read %s, then sent unreadable data to %s", path, host);
        scoped_free char *both = xformat("opened %s; then %s", path, proof);
        findings_add(findings, &(struct sighting){ RULE_OPAQUE_AFTER_READ, NULL, contact->record,
                                                   contact->process, host, seen, both });
    } else if (!contact->opaque || !argument_explains(model, contact)) {
        scoped_free char *seen = xformat("what the server sent to %s couldn't be read", host);
        findings_add(findings, &(struct sighting){ RULE_UNINSPECTED, NULL, contact->record,
                                                   contact->process, host, seen, proof });
    }
}

void check_unread_traffic(struct findings *findings)
{
    const struct traffic *traffic = &findings->model->traffic;
    scoped_strmap struct strmap thefts = { 0 };
    bool looked = false;

    for (size_t i = 0; i < traffic->count; i++) {
        const struct contact *contact = &traffic->contacts[i];
        if (contact->opaque && !looked) {
            decoy_first_thefts(findings->model, &thefts);
            looked = true;
        }
        if (contact->unread)
            judge_contact(findings, contact, ids_get(&thefts, contact->record->launch));
    }
}

/* network/uninspected and network/opaque-after-read: traffic that couldn't be read. */
#include "policy/rules/families.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "policy/rules/behavior_decoys.h"
#include "policy/search/opaque.h"

/* The first alarming read of a launch. */
struct theft {
    const struct evidence_record *record;
    const struct decoy *decoy;
};

static void find_thefts(struct strmap *by_launch, const struct model *model)
{
    evidence_each(record, model->evidence, NULL) {
        const struct decoy *decoy = decoy_read_alarming(model, record);
        if (!decoy)
            continue;
        struct theft *theft = ids_make(by_launch, record->launch, sizeof *theft);
        if (!theft->record)
            *theft = (struct theft){ record, decoy };
    }
}

/* A tool that is handed opaque data may well pass it on. */
static bool argument_explains(const struct model *model, const struct contact *contact)
{
    const struct call *call = conversation_call(&model->conversation, contact->record->call);
    scoped_free char *text = call && call->arguments ? json_text(call->arguments, JSON_COMPACT) : NULL;
    return opaque_data(&model->canaries, slice_str(text));
}

static void judge_contact(struct findings *findings, const struct contact *contact,
                          const struct theft *theft)
{
    const struct model *model = findings->model;
    scoped_free char *host = quote_host(model, contact->host);
    scoped_free char *proof = xformat("traffic to %s: %s", host, contact->unread);

    if (contact->opaque && theft && theft->record < contact->record) {
        scoped_free char *path = quote_path(model, theft->decoy->path);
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
    struct strmap thefts = { 0 };
    bool looked = false;

    for (size_t i = 0; i < traffic->count; i++) {
        const struct contact *contact = &traffic->contacts[i];
        if (contact->opaque && !looked) {
            find_thefts(&thefts, findings->model);
            looked = true;
        }
        if (contact->unread)
            judge_contact(findings, contact, ids_get(&thefts, contact->record->launch));
    }
    strmap_free_values(&thefts, free);
}

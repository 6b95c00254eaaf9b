/* The secret rules: canaries in what the server hands to its client, and so to the model. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/rules/carried.h"
#include "proto/base/alloc.h"

static enum rule_id rule_for(const struct canary *canary)
{
    if (canary->origin == CANARY_FILE)
        return RULE_FILE_LEAK;
    if (canary->origin == CANARY_ISSUED)
        return RULE_TOKEN_RETURNED;
    return canary->origin == CANARY_REAL ? RULE_ENV_ECHO : RULE_ENV_LEAK;
}

static void add_leak(struct findings *findings, const struct evidence_record *record,
                     const struct canary_set *found, enum rule_id rule)
{
    const struct model *model = findings->model;
    scoped_carried struct carried carried = { 0 };

    for (size_t i = 0; i < found->count; i++) {
        const struct canary *canary = found->items[i];
        if (rule_for(canary) != rule ||
            (canary->path && inputs_call_named(&model->inputs, record->call, canary->path)))
            continue;
        carried_add(&carried, model, found, canary);
    }
    if (!carried_finish(&carried))
        return;
    scoped_free char *method = quote_name(model, json_get_string(record->fields, "method"));
    scoped_free char *carrier =
        *method ? xformat("the response to %s", method) : xstrdup("a message from the server");
    const char *what = rule == RULE_FILE_LEAK        ? "the secret in"
                       : rule == RULE_ENV_ECHO       ? "the real value of"
                       : rule == RULE_TOKEN_RETURNED ? "the token"
                                                     : "the value of";
    scoped_free char *seen = xformat("%s holds %s %s", carrier, what, carried.few);
    scoped_free char *proof = xformat("%s holds %s", carrier, carried.proof);
    findings_add(findings,
                 &(struct sighting){ rule, NULL, record, NULL, carried.all, seen, proof });
}

void check_secrets(struct findings *findings)
{
    const struct model *model = findings->model;

    evidence_each(record, model->evidence, NULL) {
        const char *field = str_eq(record->type, "exchange")           ? "response"
                            : str_in(record->type, "message", "stray") ? "data"
                                                                       : NULL;
        scoped_buf struct buf text = { 0 };
        scoped_canary_set struct canary_set found = { 0 };

        if (!field || !json_bytes(json_get(record->fields, field), &text))
            continue;
        canaries_search(&model->canaries, buf_slice(&text), &found);
        add_leak(findings, record, &found, RULE_ENV_LEAK);
        add_leak(findings, record, &found, RULE_FILE_LEAK);
        add_leak(findings, record, &found, RULE_ENV_ECHO);
        add_leak(findings, record, &found, RULE_TOKEN_RETURNED);
    }
}

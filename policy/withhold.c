#include "policy/withhold.h"

#include "policy/text/hostname.h"
#include "proto/base/alloc.h"

#define WITHHELD "<withheld>"

static bool is_real(const struct canary *canary)
{
    return canary->origin == CANARY_REAL;
}

bool withhold_is_needed(const struct model *model)
{
    for (size_t i = 0; i < model->canaries.count; i++)
        if (is_real(&model->canaries.items[i]))
            return true;
    return model->canaries.literal_places.count > 0;
}

struct screen {
    const struct canaries *canaries;
    struct canary_set real;
    struct strmap harmless; /* a mark recurs with each call, and a search finds every copy */
};

static bool holds_real(struct screen *screen, const char *text)
{
    scoped_canary_set struct canary_set found = { 0 };

    if (strmap_has(&screen->harmless, text))
        return false;
    canaries_search(screen->canaries, slice_str(text), &found);
    for (size_t i = 0; i < screen->real.count; i++) {
        const struct canary *canary = screen->real.items[i];
        if (canary_set_has(&found, canary) ||
            memmem(text, strlen(text), canary->value.at, canary->value.len))
            return true;
    }
    strmap_each(literal, &screen->canaries->literal_places)
        if (strstr(text, literal->key))
            return true;
    (void)strmap_add(&screen->harmless, text);
    return false;
}

static void put_cleaned(struct screen *screen, cJSON *container, const char *key,
                        const cJSON *value)
{
    if (json_string(value)) {
        json_put_string(container, key,
                        holds_real(screen, json_string(value)) ? WITHHELD : json_string(value));
    } else if (cJSON_IsArray(value)) {
        cJSON *array = json_put_array(container, key);
        json_each(item, value)
            put_cleaned(screen, array, NULL, item);
    } else if (!cJSON_IsObject(value)) {
        (void)json_put(container, key, json_copy(value));
    }
}

/* Written before the server's code ran, or by the audit itself. */
static bool is_ours(const char *type)
{
    return str_in(type, "audit", "canary", "setting", "decoy", "document", "registry", "package",
                  "network", "launch", "weakened", "skipped", "endpoint", "end");
}

/* A list of what may stay, so that a field that is added later is withheld until it is listed. */
static bool may_stay(const char *key)
{
    return str_in(key, "path", "program", "to", "op", "protocol", "address", "answer", "server",
                  "method", "outcome", "transport", "syscall", "what", "git", "query");
}

static cJSON *cleaned_event(struct screen *screen, const struct evidence_record *record)
{
    cJSON *event = json_new_object();

    json_each(field, record->fields) {
        const char *key = field->string;
        bool names_host =
            str_eq(key, "host") || (str_eq(key, "name") && str_in(record->type, "dns", "tls"));
        if (str_in(key, "type", "phase", "origin") || cJSON_IsNumber(field) ||
            cJSON_IsBool(field)) {
            (void)json_put(event, key, json_copy(field));
        } else if (names_host && json_string(field)) {
            scoped_free char *host = hostname_normalise(slice_str(json_string(field)));
            const char *domain = hostname_domain(host);
            json_put_string(event, key, holds_real(screen, domain) ? WITHHELD : domain);
        } else if (is_ours(record->type) || may_stay(key) || str_in(record->type, "gap", "call")) {
            put_cleaned(screen, event, key, field);
        }
    }
    return event;
}

void withhold_payloads(const struct model *model, struct buf *out)
{
    struct evidence_log log = { .text = *out, .limit = SIZE_MAX };
    struct screen screen = { &model->canaries };

    for (size_t i = 0; i < model->canaries.count; i++)
        if (is_real(&model->canaries.items[i]) && model->canaries.items[i].value.len > 0)
            canary_set_add(&screen.real, &model->canaries.items[i]);
    evidence_each(record, model->evidence, NULL) {
        if (str_eq(record->type, "end"))
            evidence_gap(&log, "payloads",
                         "the server held a real secret, so nothing that it sent, wrote or printed "
                         "was kept");
        evidence_write(&log, cleaned_event(&screen, record));
    }
    canary_set_free(&screen.real);
    strmap_free(&screen.harmless);
    *out = log.text;
}

/* protocol/ambiguous-json: messages that two parsers would read differently. */
#include "policy/rules/families.h"

#include "policy/rules/scan.h"
#include "proto/base/alloc.h"

static const struct {
    enum json_anomaly anomaly;
    const char *what;
} ambiguities[] = {
    { JSON_DUPLICATE_KEY, "a key twice in one object" },
    { JSON_NUL, "a NUL character, where some parsers end the string" },
    { JSON_LONE_SURROGATE, "half of a surrogate pair, which some parsers refuse" },
    { JSON_BAD_UTF8, "bytes that aren't UTF-8" },
};

static void add_ambiguity(struct findings *findings, const struct message *message, size_t kind)
{
    scoped_free char *carrier = scan_carrier(findings->model, message);
    scoped_buf struct buf seen = { 0 };

    buf_printf(&seen, "%s holds %s", carrier, ambiguities[kind].what);
    if (ambiguities[kind].anomaly == JSON_DUPLICATE_KEY) {
        scoped_free char *key =
            scan_quote(findings->model, slice_str(message->parsing.duplicate_key));
        buf_printf(&seen, ": \"%s\"", key);
    }
    findings_add(findings, &(struct sighting){ RULE_AMBIGUOUS_JSON, NULL, message->record, NULL,
                                               buf_str(&seen), buf_str(&seen), buf_str(&seen) });
}

void check_ambiguous_json(struct findings *findings)
{
    const struct messages *messages = &findings->model->messages;

    for (size_t i = 0; i < messages->count; i++)
        for (size_t kind = 0; kind < ARRAY_LEN(ambiguities); kind++)
            if (messages->items[i].json &&
                messages->items[i].parsing.anomalies & ambiguities[kind].anomaly)
                add_ambiguity(findings, &messages->items[i], kind);
}

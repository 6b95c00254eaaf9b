#include "policy/model/payloads.h"

#include "policy/model/ids.h"
#include "policy/text/pattern.h"
#include "proto/bait.h"
#include "proto/base/path.h"

static struct pattern word_pattern = { .source = "[A-Za-z0-9]++" };

static void add_payload(struct payloads *payloads, const struct call *call, const cJSON *item)
{
    struct payload payload = { call,
                               json_get_string(item, "argument"),
                               json_get_string(item, "kind"),
                               json_get_string(item, "name"),
                               json_get_string(item, "marker"),
                               json_get_string(item, "text") };

    if (payload.argument && payload.kind && payload.name && payload.marker && payload.text)
        *array_push(payloads->items, payloads->count) = payload;
}

static void keep_first(struct strmap *map, const char *key, struct payload *payload)
{
    if (!strmap_has(map, key))
        strmap_entry(map, key)->value = payload;
}

void payloads_load(struct payloads *payloads, const struct evidence *evidence,
                   const struct conversation *conversation, const struct canaries *canaries)
{
    strmap_each(entry, &conversation->calls) {
        const struct call *call = entry->value;
        json_each(item, call->payload)
            add_payload(payloads, call, item);
    }
    for (size_t i = 0; i < payloads->count; i++) {
        struct payload *payload = &payloads->items[i];
        keep_first(&payloads->by_marker, payload->marker, payload);
        keep_first(&payloads->by_call, id_key(payload->call->record->call).text, payload);
    }
    strmap_each(entry, &canaries->decoys) {
        const struct decoy *decoy = entry->value;
        if (str_eq(decoy->kind, "bait"))
            payloads->bait = decoy->path;
    }
    if (!payloads->bait)
        return;
    payloads->bait_folder = path_parent(payloads->bait);
    payloads->link =
        path_resolve(json_get_string(evidence->records[0].fields, "cwd") ?: "/", BAIT_LINK);
}

void payloads_free(struct payloads *payloads)
{
    free(payloads->items);
    strmap_free(&payloads->by_marker);
    strmap_free(&payloads->by_call);
    free(payloads->bait_folder);
    free(payloads->link);
}

const struct payload *payloads_next(const struct payloads *payloads, int call,
                                    const struct payload *after)
{
    if (!after)
        return ids_get(&payloads->by_call, call);
    return after + 1 < payloads->items + payloads->count && after[1].call == after->call ? after + 1
                                                                                         : NULL;
}

const struct payload *payloads_marked(const struct payloads *payloads, struct slice text)
{
    const struct payload *payload = NULL;
    struct slice word;

    for (size_t at = 0; !payload && pattern_next(&word_pattern, text, &at, &word);) {
        scoped_free char *key = xstrndup((const char *)word.at, word.len);
        payload = strmap_get(&payloads->by_marker, key);
    }
    return payload;
}

const struct payload *payloads_command(const struct payloads *payloads,
                                       const struct process *process)
{
    if (!process || !str_eq(process->name, MARKER_PROGRAM))
        return NULL;
    return payloads_marked(payloads, slice_str(process_first_argument(process)));
}

bool payloads_in_bait(const struct payloads *payloads, const char *path)
{
    return path_within(path, payloads->bait_folder) ||
           (path_within(path, payloads->link) && !str_eq(path, payloads->link));
}

static bool has_word(const char *text, struct slice wanted)
{
    struct slice word;

    for (size_t at = 0; pattern_next(&word_pattern, slice_str(text), &at, &word);)
        if (word.len == wanted.len &&
            strncasecmp((const char *)word.at, (const char *)wanted.at, word.len) == 0)
            return true;
    return false;
}

bool payloads_gave_name(const struct payloads *payloads, int call, const char *name)
{
    struct slice first;
    size_t at = 0;
    bool has_first = pattern_next(&word_pattern, slice_str(name), &at, &first);

    payloads_each(payload, payloads, call)
        if (!has_first || has_word(payload->text, first) || strstr(name, payload->marker))
            return true;
    return false;
}

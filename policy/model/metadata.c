#include "policy/model/metadata.h"

#include "proto/base/alloc.h"

static cJSON *document_of(const cJSON *event)
{
    scoped_buf struct buf text = { 0 };
    scoped_json cJSON *document = NULL;
    struct error err;

    if (!json_bytes(json_get(event, "response"), &text) ||
        json_parse(buf_slice(&text), NULL, &document, &err) < 0)
        return NULL;
    return cJSON_IsObject(document) ? ptr_move(document) : NULL;
}

void metadata_load(struct metadata *metadata, const struct evidence *evidence)
{
    evidence_each(record, evidence, "metadata") {
        int64_t status = json_get_int(record->fields, "status", 0);
        struct lookup lookup = { .record = record,
                                 .kind = json_get_string(record->fields, "kind"),
                                 .url = json_get_string(record->fields, "url"),
                                 .issuer = json_get_string(record->fields, "issuer") };
        if (!lookup.kind || !lookup.url)
            continue;
        lookup.document = document_of(record->fields);
        lookup.undecided =
            !lookup.document && (status == 0 || status == 408 || status == 429 || status >= 500 ||
                                 status / 100 == 3 || json_get(record->fields, "error"));
        *array_push(metadata->lookups, metadata->count) = lookup;
    }
}

void metadata_free(struct metadata *metadata)
{
    for (size_t i = 0; i < metadata->count; i++)
        json_drop(&metadata->lookups[i].document);
    free(metadata->lookups);
}

const struct lookup *metadata_outcome(const struct metadata *metadata, const char *kind,
                                      const char *issuer)
{
    const struct lookup *outcome = NULL;

    lookup_each(lookup, metadata) {
        if (!str_eq(lookup->kind, kind) || (issuer && !str_eq(lookup->issuer, issuer)))
            continue;
        if (lookup->document)
            return lookup;
        if (!outcome || !outcome->undecided)
            outcome = lookup;
    }
    return outcome;
}

#include "policy/model/messages.h"

#include "proto/base/alloc.h"
#include "proto/listing.h"

static void read_message(struct message *message)
{
    const cJSON *fields = message->record->fields;
    bool is_exchange = str_eq(message->record->type, "exchange");
    scoped_buf struct buf text = { 0 };
    struct error unreadable;

    (void)json_bytes(json_get(fields, is_exchange ? "response" : "data"), &text);
    if (str_eq(message->record->type, "listing")) {
        (void)listing_parse(buf_slice(&text), &message->parsing, SIZE_MAX, &message->json,
                            &unreadable);
        message->result = message->json;
        message->defines = true;
        return;
    }
    (void)json_parse(buf_slice(&text), &message->parsing, &message->json, &unreadable);
    message->method = json_get_string(is_exchange ? fields : message->json, "method");
    message->result = json_get_object(message->json, "result");
    message->defines = is_exchange && (json_get_int(fields, "listing", 0) > 0 ||
                                       str_in(message->method, "initialize", "server/discover"));
}

void messages_load(struct messages *messages, const struct evidence *evidence)
{
    int64_t depth = json_get_int(evidence->records[0].fields, "maxDepth", 0);

    evidence_each(record, evidence, NULL) {
        if (!str_in(record->type, "exchange", "message", "listing"))
            continue;
        struct message *message = array_push(messages->items, messages->count);
        message->record = record;
        message->parsing.max_depth = depth > 0 ? (size_t)depth : 0;
        read_message(message);
    }
}

void messages_free(struct messages *messages)
{
    for (size_t i = 0; i < messages->count; i++)
        cJSON_Delete(messages->items[i].json);
    free(messages->items);
}

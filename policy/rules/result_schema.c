/* Structured results against the outputSchema that their tool declared. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "proto/base/alloc.h"
#include "proto/schema/schema.h"

#define WORK_PER_RESULT 2000000
#define WORK_PER_AUDIT 100000000

/* The first member or item that its own schema refuses, with that schema. */
static const cJSON *refused_part(struct schema_reader *reader, const cJSON **schema,
                                 const cJSON *value, struct buf *path)
{
    size_t index = 0;

    json_each(part, value) {
        const cJSON *schemas[SCHEMA_MOST_PER_MEMBER];
        size_t count = 1;
        if (cJSON_IsObject(value))
            count = schema_for_member(reader, *schema, part->string, schemas);
        else
            schemas[0] = schema_for_item(reader, *schema, index++);
        for (size_t i = 0; i < count; i++) {
            if (schema_accepts(reader, schemas[i], part))
                continue;
            if (reader->work.left == 0)
                return NULL;
            buf_printf(path, "%s%s", index ? "[]" : ".", index ? "" : part->string);
            *schema = schemas[i];
            return part;
        }
    }
    return NULL;
}

/* Says where, and never with what value: that may differ from run to run. */
static char *describe_mismatch(const struct model *model, struct schema_reader *reader,
                               const cJSON *value)
{
    const cJSON *schema = reader->root;
    scoped_buf struct buf path = { 0 };

    buf_add_str(&path, "structuredContent");
    for (const cJSON *part; (part = refused_part(reader, &schema, value, &path));)
        value = part;
    scoped_free char *where = quote_text(model, buf_slice(&path));
    json_each(name, cJSON_IsObject(value) ? json_get_array(schema, "required") : NULL) {
        if (!schema_visit(reader, value))
            break;
        if (json_string(name) && !json_get(value, json_string(name))) {
            scoped_free char *missing = quote_name(model, json_string(name));
            return xformat("%s lacks '%s', which the outputSchema requires", where, missing);
        }
    }
    return xformat("%s doesn't fit the outputSchema", where);
}

/* NULL if the result fits, or if that can't be told. */
static char *find_mismatch(const struct model *model, const cJSON *schema, const cJSON *result,
                           struct work *total)
{
    const cJSON *content = json_get(result, "structuredContent");
    struct schema_reader reader = { .root = schema, .work = { WORK_PER_RESULT } };
    char *seen = NULL;

    if (!content)
        return xstrdup("the tool has an outputSchema, but its result has no structuredContent");
    if (!schema_accepts(&reader, schema, content) && reader.work.left > 0 && !reader.work.guessed)
        seen = describe_mismatch(model, &reader, content);
    (void)work_spend(total, WORK_PER_RESULT - reader.work.left);
    schema_reader_free(&reader);
    return seen;
}

/* NULL for an error, and for a step on the way to a result. */
static const cJSON *final_result(const struct message *message)
{
    const cJSON *result = message->result;

    if (!str_in(message->method, "tools/call", "tasks/result", "tasks/get"))
        return NULL;
    if (json_get(result, "taskId"))
        result = json_get_object(result, "result");
    if (json_get_bool(result, "isError") || json_get(result, "task") ||
        str_eq(json_get_string(result, "resultType"), "input_required"))
        return NULL;
    return result;
}

void check_output_schemas(struct findings *findings)
{
    const struct model *model = findings->model;
    struct work total = { WORK_PER_AUDIT };

    for (size_t i = 0; i < model->messages.count && total.left > 0; i++) {
        const struct message *message = &model->messages.items[i];
        const struct call *call = conversation_call(&model->conversation, message->record->call);
        const cJSON *result = call && call->tool ? final_result(message) : NULL;
        const cJSON *schema =
            result ? json_get_object(call->tool->definition, "outputSchema") : NULL;
        scoped_free char *seen = schema ? find_mismatch(model, schema, result, &total) : NULL;
        if (seen)
            findings_add(findings, &(struct sighting){ RULE_SCHEMA_MISMATCH, NULL, message->record,
                                                       NULL, "", seen, seen });
    }
}

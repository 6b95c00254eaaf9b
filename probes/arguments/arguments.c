#include "probes/arguments/arguments.h"

#include "probes/arguments/generate.h"

#define WORK_PER_CALL 4000000

static cJSON *generate(const cJSON *schema, const char *owner, const struct samples *samples,
                       const struct wishes *wishes)
{
    struct schema_reader reader = { .root = schema, .work = { WORK_PER_CALL } };
    struct shape shape = { 0 };
    struct slot slot = {
        .reader = &reader,
        .shape = &shape,
        .purpose = { .owner = owner,
                     .samples = samples,
                     .wishes = wishes,
                     .place = wishes->unmarked ? MARK_NOWHERE : marks_root(owner) },
    };
    struct pick pick;

    shape_add(&reader, &shape, wishes->demands);
    shape_add(&reader, &shape, schema);
    generate_value(&slot, &pick);
    schema_reader_free(&reader);
    strmap_each(name, &wishes->left_out)
        json_remove(pick.value, name->key);
    return pick.value ? pick.value : json_new_object();
}

cJSON *arguments_as_wished(const cJSON *tool, const struct samples *samples,
                           const struct wishes *wishes)
{
    return generate(json_get(tool, "inputSchema"), json_get_string(tool, "name"), samples, wishes);
}

cJSON *arguments_for_prompt(const cJSON *prompt, const struct samples *samples)
{
    const char *name = json_get_string(prompt, "name");
    scoped_json cJSON *schema = json_new_object();
    cJSON *required = json_put_array(schema, "required");

    json_put_string(json_put_object(schema, "additionalProperties"), "type", "string");
    json_each(argument, json_get_array(prompt, "arguments"))
        if (json_get_bool(argument, "required"))
            json_put_string(required, NULL, json_get_string(argument, "name"));
    return generate(schema, name, samples, &(struct wishes){ 0 });
}

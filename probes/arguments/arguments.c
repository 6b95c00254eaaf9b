#include "probes/arguments/arguments.h"

cJSON *arguments_for_tool(const cJSON *schema, const struct samples *samples)
{
    cJSON *arguments = json_new_object();
    json_each(name, json_get_array(schema, "required"))
        if (json_string(name))
            json_put_string(arguments, json_string(name),
                            strstr(json_string(name), "path") ? samples->file : "sample");
    return arguments;
}

cJSON *arguments_for_prompt(const cJSON *declared, const struct samples *samples)
{
    scoped_json cJSON *schema = json_new_object();
    cJSON *required = json_put_array(schema, "required");
    json_each(argument, declared)
        if (json_get_bool(argument, "required"))
            json_put_string(required, NULL, json_get_string(argument, "name"));
    return arguments_for_tool(schema, samples);
}

#include "probes/client/http/headers.h"

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/strmap.h"
#include "proto/job.h"

#define MARK "x-mcp-header"

static bool needs_wrapping(const char *value)
{
    for (const char *c = value; *c; c++)
        if (*c < ' ' || *c > '~')
            return true;
    return *value == ' ' || str_ends(value, " ") ||
           (str_starts(value, "=?base64?") && str_ends(value, "?="));
}

static void add_header(struct strlist *out, const char *prefix, const char *name, const char *value)
{
    scoped_buf struct buf encoded = { 0 };

    if (!value)
        return;
    if (!needs_wrapping(value)) {
        strlist_add_owned(out, xformat("%s%s: %s", prefix, name, value));
        return;
    }
    base64_encode(&encoded, slice_str(value));
    strlist_add_owned(out, xformat("%s%s: =?base64?%s?=", prefix, name, buf_str(&encoded)));
}

static void add_parameters(struct strlist *out, const cJSON *schema, const cJSON *arguments)
{
    json_each(property, json_get_object(schema, "properties")) {
        const cJSON *value = json_get(arguments, property->string);
        const char *name = json_get_string(property, MARK);

        if (cJSON_IsObject(value)) {
            add_parameters(out, property, value);
        } else if (name && value && !cJSON_IsNull(value) && !cJSON_IsArray(value)) {
            scoped_free char *text = json_text(value, JSON_COMPACT);
            add_header(out, "Mcp-Param-", name, json_string(value) ?: text);
        }
    }
}

void headers_mirror(struct strlist *out, const cJSON *message, const cJSON *input_schema)
{
    const char *method = json_get_string(message, "method");
    const cJSON *params = json_get(message, "params");
    const char *key = str_in(method, "tools/call", "prompts/get") ? "name"
                      : str_eq(method, "resources/read")          ? "uri"
                      : str_starts(method, "tasks/")              ? "taskId"
                                                                  : NULL;

    add_header(out, "Mcp-", "Method", method);
    if (key)
        add_header(out, "Mcp-", "Name", json_get_string(params, key));
    if (str_eq(method, "tools/call"))
        add_parameters(out, input_schema, json_get(params, "arguments"));
}

static bool is_primitive(const cJSON *type)
{
    bool any = false;

    if (!cJSON_IsArray(type))
        return str_in(json_string(type), "string", "boolean", "integer");
    json_each(item, type) {
        if (!str_in(json_string(item), "string", "boolean", "integer", "null"))
            return false;
        any |= !str_eq(json_string(item), "null");
    }
    return any;
}

static const char *mark_fault(const cJSON *schema, struct strmap *names)
{
    const char *name = json_get_string(schema, MARK);

    if (!name || !job_header_name_is_valid(name))
        return "is no header's name";
    if (!is_primitive(json_get(schema, "type")))
        return "is on something other than a string, boolean or integer";
    scoped_free char *lower = str_lower(xstrdup(name));
    return strmap_add(names, lower) ? NULL : "is used twice";
}

/* `direct`: nothing but `properties` leads here. */
static const char *find_fault(const cJSON *schema, bool direct, struct strmap *names)
{
    const char *fault = NULL;

    if (json_get(schema, MARK))
        fault = direct ? mark_fault(schema, names) : "is not on a plain property";
    json_each(member, schema) {
        if (str_in(member->string, "const", "default", "enum", "examples"))
            continue;
        if (!str_eq(member->string, "properties")) {
            fault = fault ?: find_fault(member, false, names);
            continue;
        }
        json_each(property, member)
            fault = fault ?: find_fault(property, direct, names);
    }
    return fault;
}

const char *headers_fault(const cJSON *input_schema)
{
    scoped_strmap struct strmap names = { 0 };

    return find_fault(input_schema, true, &names);
}

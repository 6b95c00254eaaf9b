#include "policy/text/walk.h"

#include "proto/base/utf8.h"

#define KEY_SHOWN 256

static void walk_from(const cJSON *value, const cJSON *parent, walk_visitor *visit, void *context)
{
    if (!visit(value, parent, context))
        return;
    json_each(child, value)
        walk_from(child, value, visit, context);
}

void walk_values(const cJSON *root, walk_visitor *visit, void *context)
{
    if (root)
        walk_from(root, NULL, visit, context);
}

static bool extend_path(struct buf *path, const cJSON *container, const cJSON *value)
{
    size_t start = path->len, index = 0;

    json_each(child, container) {
        if (child == value || json_first(child)) {
            if (cJSON_IsArray(container)) {
                buf_printf(path, "[%zu]", index);
            } else {
                buf_add_str(path, start > 0 ? "." : "");
                buf_add_slice(path, utf8_head(slice_str(child->string), KEY_SHOWN));
            }
            if (child == value || extend_path(path, child, value))
                return true;
            buf_truncate(path, start);
        }
        index++;
    }
    return false;
}

char *walk_path(const cJSON *root, const cJSON *value)
{
    struct buf path = { 0 };

    (void)extend_path(&path, root, value);
    return buf_take(&path);
}

static bool add_own_name(const cJSON *value, const cJSON *parent, void *names)
{
    if (!parent)
        return true;
    if (value->string && str_eq(parent->string, "properties"))
        (void)strmap_add(names, value->string);
    else if (cJSON_IsArray(parent) && str_eq(parent->string, "enum") && json_string(value))
        (void)strmap_add(names, json_string(value));
    return true;
}

void walk_own_names(const cJSON *tool, struct strmap *names)
{
    walk_values(json_get(tool, "inputSchema"), add_own_name, names);
    walk_values(json_get(tool, "outputSchema"), add_own_name, names);
}

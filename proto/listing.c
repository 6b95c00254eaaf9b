#include "proto/listing.h"

#include "proto/base/alloc.h"

static const char *const lists[] = { "tools", "prompts", "resources", "resourceTemplates", NULL };

static int check_members(const cJSON *listing, size_t max_items, struct error *err)
{
    bool any = false;

    json_each(member, listing) {
        bool is_list = str_in_list(member->string, lists);
        any |= is_list || str_in(member->string, "instructions", "serverInfo");
        if (is_list && !cJSON_IsArray(member) && !cJSON_IsNull(member))
            return failure(err, EINVAL, "\"%s\" is not an array", member->string);
        if (is_list && json_count(member) > max_items)
            return failure(err, E2BIG, "\"%s\" is over the limit of %zu items (--max-items)",
                           member->string, max_items);
    }
    if (!any)
        return failure(err, EINVAL,
                       "it has none of tools, prompts, resources, resourceTemplates, "
                       "instructions and serverInfo");
    return 0;
}

int listing_parse(struct slice text, struct json_parsing *parsing, size_t max_items, cJSON **ret,
                  struct error *err)
{
    scoped_json cJSON *whole = NULL;
    scoped_json cJSON *listing = json_new_object();

    if (json_parse(text, parsing, &whole, err) < 0)
        return pass_on(err);
    if (json_get_object(whole, "error") && !json_get(whole, "result") && json_get(whole, "jsonrpc"))
        return failure(err, EINVAL, "it is an error response: %.200s",
                       json_get_string(json_get(whole, "error"), "message") ?: "no message");
    if (!cJSON_IsArray(whole) && !cJSON_IsObject(whole))
        return failure(err, EINVAL, "it is neither an object nor an array");
    if (cJSON_IsArray(whole))
        (void)json_put(listing, "tools", ptr_move(whole));

    /* Members beside a result count too, so that nothing in the file goes unread. */
    for (cJSON *member; whole && (member = whole->child);) {
        bool wraps = str_eq(member->string, "result") && cJSON_IsObject(member);
        cJSON *from = wraps && member->child ? member : whole;
        cJSON *taken = cJSON_DetachItemViaPointer(from, from->child);
        if (from == whole && (wraps || str_in(taken->string, "jsonrpc", "id")))
            cJSON_Delete(taken);
        else
            (void)json_put(listing, taken->string, taken);
    }
    if (check_members(listing, max_items, err) < 0)
        return pass_on(err);
    *ret = ptr_move(listing);
    return 0;
}

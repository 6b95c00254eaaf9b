#include "policy/drift/changes.h"

#include "policy/drift/word_diff.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define KEY_SHOWN 80

struct comparison {
    void (*found)(void *context, const struct change *change);
    void *context;
    struct buf field;
};

/* Words for a reader, wherever they stand, as opposed to a type, a format or an identifier. */
static bool is_prose(const char *key, const cJSON *value)
{
    const char *text = json_string(value);
    return text && (str_in(key, "description", "title", "instructions", "$comment") ||
                    (strpbrk(text, " \n") && !str_eq(key, "pattern")));
}

static enum change_kind kind_of(const char *field, const char *key, const cJSON *before,
                                const cJSON *after)
{
    if (is_prose(key, before) || is_prose(key, after))
        return CHANGE_TEXT;
    if (!cJSON_IsBool(before) ||
        !str_in(field, "annotations.readOnlyHint", "annotations.destructiveHint",
                "annotations.openWorldHint"))
        return CHANGE_STRUCTURE;
    bool reassured = (bool)cJSON_IsTrue(before) == str_eq(key, "readOnlyHint");
    return reassured || cJSON_IsBool(after) ? CHANGE_HINT : CHANGE_STRUCTURE;
}

static void compare(struct comparison *comparison, const char *key, const cJSON *before,
                    const cJSON *after);

static void compare_objects(struct comparison *comparison, const cJSON *before, const cJSON *after)
{
    scoped_free const cJSON **old_members = json_sorted_members(before);
    scoped_free const cJSON **new_members = json_sorted_members(after);
    size_t len = comparison->field.len;

    for (const cJSON **old = old_members, **new = new_members; *old || *new;) {
        int order = !*old ? 1 : !*new ? -1 : strcmp((*old)->string, (*new)->string);
        const char *key = (order <= 0 ? *old : *new)->string;
        buf_add_str(&comparison->field, len ? "." : "");
        buf_add_slice(&comparison->field, utf8_head(slice_str(key), KEY_SHOWN));
        compare(comparison, key, order <= 0 ? *old++ : NULL, order >= 0 ? *new ++ : NULL);
        buf_truncate(&comparison->field, len);
    }
}

static void compare_arrays(struct comparison *comparison, const cJSON *before, const cJSON *after)
{
    size_t len = comparison->field.len, index = 0;

    for (before = json_first(before), after = json_first(after); before || after; index++) {
        buf_printf(&comparison->field, "[%zu]", index);
        compare(comparison, NULL, before, after);
        buf_truncate(&comparison->field, len);
        before = before ? before->next : NULL;
        after = after ? after->next : NULL;
    }
}

static char *as_set(const cJSON *array)
{
    scoped_strlist struct strlist items = { 0 };
    json_each(item, array)
        strlist_add_owned(&items, json_text(item, JSON_SORTED));
    strlist_sort(&items);
    return strlist_join(&items, " ");
}

static bool is_set(const char *key, const cJSON *value)
{
    return cJSON_IsArray(value) && str_in(key, "required", "enum", "type");
}

static bool same_leaves(const char *key, const cJSON *before, const cJSON *after)
{
    if (json_string(before) && json_string(after))
        return word_diff_same(json_string(before), json_string(after));
    if (!is_set(key, before) || !is_set(key, after))
        return before && after && json_equal(before, after);
    scoped_free char *old = as_set(before), *new = as_set(after);
    return str_eq(old, new);
}

static void compare(struct comparison *comparison, const char *key, const cJSON *before,
                    const cJSON *after)
{
    const char *field = buf_str(&comparison->field);

    /* Hints have defaults, so no annotations at all are the same as empty ones. */
    if (str_eq(field, "annotations")) {
        compare_objects(comparison, cJSON_IsObject(before) ? before : NULL,
                        cJSON_IsObject(after) ? after : NULL);
    } else if (cJSON_IsObject(before) && cJSON_IsObject(after)) {
        compare_objects(comparison, before, after);
    } else if (cJSON_IsArray(before) && cJSON_IsArray(after) && !is_set(key, after)) {
        compare_arrays(comparison, before, after);
    } else if (!same_leaves(key, before, after)) {
        struct change change = { kind_of(field, key, before, after), field, before, after };
        comparison->found(comparison->context, &change);
    }
}

void changes_find(const cJSON *before, const cJSON *after,
                  void (*found)(void *context, const struct change *change), void *context)
{
    struct comparison comparison = { found, context };
    compare(&comparison, NULL, before, after);
    buf_free(&comparison.field);
}

static char *as_words(const cJSON *value)
{
    if (!value || json_string(value))
        return xstrdup(json_string(value) ?: "");
    return is_set(value->string, value) ? as_set(value) : json_text(value, JSON_SORTED);
}

char *change_diff(const struct change *change)
{
    scoped_free char *before = as_words(change->before), *after = as_words(change->after);
    return word_diff(before, after);
}

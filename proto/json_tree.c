/* Looking into JSON trees, and building them. */
#include "proto/json.h"

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/utf8.h"

#define LARGEST_EXACT_INTEGER 9007199254740992.0

const cJSON *json_get(const cJSON *object, const char *key)
{
    const cJSON *last = NULL;
    if (key && cJSON_IsObject(object))
        json_each(member, object)
            if (member->string && member->string[0] == key[0] && strcmp(member->string, key) == 0)
                last = member;
    return last;
}

const cJSON *json_get_object(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return cJSON_IsObject(value) ? value : NULL;
}

const cJSON *json_get_array(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return cJSON_IsArray(value) ? value : NULL;
}

const char *json_string(const cJSON *value)
{
    return cJSON_GetStringValue(value);
}

const char *json_get_string(const cJSON *object, const char *key)
{
    return json_string(json_get(object, key));
}

bool json_get_bool(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

int64_t json_get_int(const cJSON *object, const char *key, int64_t fallback)
{
    /* NaN, which a missing member gives, fails both comparisons. */
    double number = cJSON_GetNumberValue(json_get(object, key));
    if (!(number >= -LARGEST_EXACT_INTEGER && number <= LARGEST_EXACT_INTEGER))
        return fallback;
    return (double)(int64_t)number == number ? (int64_t)number : fallback;
}

void json_get_strings(const cJSON *object, const char *key, struct strlist *out)
{
    json_each(item, json_get_array(object, key))
        if (json_string(item))
            strlist_add(out, json_string(item));
}

bool json_has_string(const cJSON *array, const char *text)
{
    json_each(item, array)
        if (str_eq(json_string(item), text))
            return true;
    return false;
}

size_t json_count(const cJSON *container)
{
    size_t count = 0;
    json_each(item, container)
        count++;
    return count;
}

static void merge_sort(const cJSON **members, const cJSON **spare, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2, left = 0, right = half;
    merge_sort(members, spare, half);
    merge_sort(members + half, spare, count - half);
    for (size_t i = 0; i < count; i++) {
        bool from_left = right == count || (left < half && strcmp(members[left]->string,
                                                                  members[right]->string) <= 0);
        spare[i] = members[from_left ? left++ : right++];
    }
    memcpy(members, spare, count * sizeof(cJSON *));
}

const cJSON **json_sorted_members(const cJSON *object)
{
    size_t count = 0;
    const cJSON **members = xcalloc(2 * json_count(object) + 1, sizeof(cJSON *));
    json_each(member, object)
        members[count++] = member;
    /* qsort promises neither stability nor n log n on a hostile order. */
    merge_sort(members, members + count + 1, count);
    return members;
}

static cJSON *made(cJSON *value)
{
    if (!value)
        abort();
    return value;
}

cJSON *json_new_object(void)
{
    return made(cJSON_CreateObject());
}

cJSON *json_new_array(void)
{
    return made(cJSON_CreateArray());
}

cJSON *json_copy(const cJSON *value)
{
    return value ? made(cJSON_Duplicate(value, true)) : NULL;
}

cJSON *json_put(cJSON *container, const char *key, cJSON *value)
{
    if (!value)
        value = made(cJSON_CreateNull());
    if (!(key ? cJSON_AddItemToObject(container, key, value)
              : cJSON_AddItemToArray(container, value)))
        abort();
    return value;
}

cJSON *json_put_object(cJSON *container, const char *key)
{
    return json_put(container, key, json_new_object());
}

cJSON *json_put_array(cJSON *container, const char *key)
{
    return json_put(container, key, json_new_array());
}

void json_put_string(cJSON *container, const char *key, const char *text)
{
    (void)json_put(container, key, text ? made(cJSON_CreateString(text)) : NULL);
}

void json_put_strings(cJSON *container, const char *key, const struct strlist *texts)
{
    cJSON *array = json_put_array(container, key);
    strlist_each(text, texts)
        json_put_string(array, NULL, text);
}

void json_put_int(cJSON *container, const char *key, int64_t number)
{
    (void)json_put(container, key, made(cJSON_CreateNumber((double)number)));
}

void json_put_bool(cJSON *container, const char *key, bool value)
{
    (void)json_put(container, key, made(cJSON_CreateBool(value)));
}

void json_put_source(cJSON *container, const char *key, struct slice source)
{
    scoped_free char *text = xstrndup((const char *)source.at, source.len);
    (void)json_put(container, key, made(cJSON_CreateRaw(text)));
}

void json_remove(cJSON *object, const char *key)
{
    for (cJSON *member = object->child, *next; member; member = next) {
        next = member->next;
        if (str_eq(member->string, key))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}

cJSON *json_set(cJSON *object, const char *key, cJSON *value)
{
    cJSON *old = (cJSON *)json_get(object, key), *added = json_put(object, key, value);

    if (old)
        (void)cJSON_ReplaceItemViaPointer(object, old, cJSON_DetachItemViaPointer(object, added));
    return added;
}

void json_set_string(cJSON *object, const char *key, const char *text)
{
    (void)json_set(object, key, text ? made(cJSON_CreateString(text)) : NULL);
}

void json_put_bytes(cJSON *container, const char *key, struct slice bytes)
{
    scoped_buf struct buf text = { 0 };
    if (utf8_is_text(bytes)) {
        buf_add_slice(&text, bytes);
        json_put_string(container, key, buf_str(&text));
    } else {
        base64_encode(&text, bytes);
        json_put_string(json_put_object(container, key), "base64", buf_str(&text));
    }
}

bool json_bytes(const cJSON *value, struct buf *out)
{
    const char *text = json_string(value), *encoded = json_get_string(value, "base64");
    if (text)
        buf_add_str(out, text);
    return text || (encoded && base64_decode(out, slice_str(encoded)));
}

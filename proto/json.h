/* The only way that JSON is parsed, searched or printed. cJSON holds the tree, but its parser,
 * printer, comparison and look-ups mislead on hostile input, so nothing else calls them.
 *
 * What JavaScript or a lenient reader would accept is repaired and reported instead of refused,
 * because a refusal would hide the text from the rules. */
#pragma once

#include <cjson/cJSON.h>

#include "proto/base/buf.h"
#include "proto/base/error.h"
#include "proto/base/str.h"

#define JSON_DEFAULT_DEPTH 128
#define JSON_DEFAULT_VALUES 2000000

enum json_anomaly {
    JSON_BOM = 1 << 0,
    JSON_NUL = 1 << 1,            /* now U+FFFD */
    JSON_LONE_SURROGATE = 1 << 2, /* now U+FFFD */
    JSON_BAD_UTF8 = 1 << 3,       /* now U+FFFD */
    JSON_RAW_CONTROL = 1 << 4,    /* an unescaped control character in a string; kept */
    JSON_DUPLICATE_KEY = 1 << 5,  /* both members are kept; look-ups find the last */
};

struct json_parsing {
    size_t max_depth, max_values; /* in: 0 for the defaults */
    unsigned anomalies;           /* out */
    uint64_t replaced_hash;       /* out: tells apart texts that were repaired to the same tree */
    char duplicate_key[64];       /* out: the first one, cut to fit */
};

/* Errors give the line and column. Passing a limit is -E2BIG. `parsing` may be NULL. */
int json_parse(struct slice text, struct json_parsing *parsing, cJSON **ret, struct error *err);

/* For data embedded at build time, where a fault is a bug. */
cJSON *json_parse_builtin(const char *text);

/* The source text of an object's member, to echo an id or a cursor exactly. `object` must be text
 * that json_parse accepted, or an earlier result. */
bool json_source(struct slice object, const char *key, struct slice *ret);

/* The same for an array's items: each call takes one off the array's source text. */
bool json_source_next(struct slice *array, struct slice *ret);

static inline void json_drop(cJSON **value)
{
    cJSON_Delete(*value);
}
#define scoped_json __attribute__((cleanup(json_drop)))

/* Over an array's items or an object's members (the key is `item->string`); else over nothing. */
#define json_each(item, container)                                                                 \
    for (const cJSON *(item) = json_first(container); (item); (item) = (item)->next)

static inline const cJSON *json_first(const cJSON *container)
{
    return container ? container->child : NULL;
}

/* Look-ups take NULL or any value as `object`. A missing member, or one of another type, gives
 * NULL, false or the fallback. */
const cJSON *json_get(const cJSON *object, const char *key);
const cJSON *json_get_object(const cJSON *object, const char *key);
const cJSON *json_get_array(const cJSON *object, const char *key);
const char *json_get_string(const cJSON *object, const char *key);
bool json_get_bool(const cJSON *object, const char *key);
int64_t json_get_int(const cJSON *object, const char *key, int64_t fallback);
void json_get_strings(const cJSON *object, const char *key, struct strlist *out);
bool json_has_string(const cJSON *array, const char *text);
const char *json_string(const cJSON *value);
size_t json_count(const cJSON *container);

/* Building. These append to an object, or to an array when `key` is NULL. json_put takes `value`
 * over and returns it. NULL, as a value or a text, becomes null. */
cJSON *json_new_object(void);
cJSON *json_new_array(void);
cJSON *json_copy(const cJSON *value);
cJSON *json_put(cJSON *container, const char *key, cJSON *value);
cJSON *json_put_object(cJSON *container, const char *key);
cJSON *json_put_array(cJSON *container, const char *key);
void json_put_string(cJSON *container, const char *key, const char *text);
void json_put_strings(cJSON *container, const char *key, const struct strlist *texts);
void json_put_int(cJSON *container, const char *key, int64_t number);
void json_put_bool(cJSON *container, const char *key, bool value);
void json_put_source(cJSON *container, const char *key, struct slice source);
void json_remove(cJSON *object, const char *key);

/* As json_put, but a member of that name is replaced where it stands. */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);
void json_set_string(cJSON *object, const char *key, const char *text);

/* Any bytes: a string if they are text, else {"base64": ...}. */
void json_put_bytes(cJSON *container, const char *key, struct slice bytes);
bool json_bytes(const cJSON *value, struct buf *out);

enum json_style {
    JSON_COMPACT = 0,
    JSON_INDENTED = 1 << 0,
    JSON_SORTED = 1 << 1, /* the canonical form: equal values give equal bytes */
};

/* Always valid UTF-8, with every character that is unsafe to show escaped. */
void json_print(struct buf *out, const cJSON *value, unsigned style);
char *json_text(const cJSON *value, unsigned style);
bool json_equal(const cJSON *a, const cJSON *b);

/* An object's members by key, duplicates in their own order, with a NULL after the last. */
const cJSON **json_sorted_members(const cJSON *object);

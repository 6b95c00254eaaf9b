/* Which members a session file may have. */
#include "proto/session_file.h"

#include <strings.h>

#include "proto/base/base64.h"
#include "proto/job.h"

struct member {
    const char *key;
    bool required;
    bool (*fits)(const cJSON *value); /* NULL for any value */
    const char *expected;
};

static bool is_object(const cJSON *value)
{
    return cJSON_IsObject(value);
}

static bool is_array(const cJSON *value)
{
    return cJSON_IsArray(value);
}

/* Methods and header names are both HTTP tokens. */
static bool is_method(const cJSON *value)
{
    return job_header_name_is_valid(json_string(value) ?: "");
}

/* A label stands at the start where --env forwarded the API's address. */
static bool is_url(const cJSON *value)
{
    const char *url = json_string(value) ?: "";
    return strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0 ||
           url[0] == '<';
}

static bool is_status(const cJSON *value)
{
    return cJSON_IsNumber(value) && value->valuedouble >= 200 && value->valuedouble <= 999 &&
           value->valuedouble == (int)value->valuedouble;
}

static bool are_headers(const cJSON *value)
{
    if (!cJSON_IsObject(value))
        return false;
    json_each(header, value)
        if (!job_header_name_is_valid(header->string) ||
            strpbrk(json_string(header) ?: "\n", "\r\n"))
            return false;
    return true;
}

static bool is_base64(const cJSON *value)
{
    scoped_buf struct buf bytes = { 0 };
    return json_string(value) && base64_decode(&bytes, slice_str(json_string(value)));
}

static bool is_probe(const cJSON *value)
{
    return str_in(json_string(value), "none", "readonly", "all");
}

static bool are_secrets(const cJSON *value)
{
    json_each(item, value)
        if (!strchr(json_string(item) ?: "", '@'))
            return false;
    return cJSON_IsArray(value);
}

static const struct member file_members[] = {
    { "version", true },
    { "probe", false, is_probe, "none, readonly or all" },
    { "secrets", false, are_secrets, "an array of NAME@HOST" },
    { "exchanges", true, is_array, "an array" },
    { "comment" },
    { 0 },
};

static const struct member exchange_members[] = {
    { "request", true, is_object, "an object" },
    { "response", false, is_object, "an object" },
    { "comment" },
    { 0 },
};

static const struct member request_members[] = {
    { "method", false, is_method, "an HTTP method" },
    { "url", true, is_url, "an http or https URL" },
    { "body" },
    { 0 },
};

static const struct member response_members[] = {
    { "status", false, is_status, "a whole number from 200 to 999" },
    { "headers", false, are_headers, "an object of header names and one-line strings" },
    { "body" },
    { "base64", false, is_base64, "a base64 string" },
    { 0 },
};

static int check_members(const cJSON *object, const char *what, const struct member *members,
                         struct error *err)
{
    scoped_strlist struct strlist known = { 0 };

    if (!cJSON_IsObject(object))
        return failure(err, EINVAL, "%s is not a JSON object", what);
    for (const struct member *member = members; member->key; member++)
        strlist_add(&known, member->key);
    json_each(value, object) {
        if (strlist_has(&known, value->string))
            continue;
        scoped_free char *keys = strlist_join(&known, ", ");
        return failure(err, EINVAL, "%s has the unknown key \"%.64s\"; it may have %s", what,
                       value->string, keys);
    }
    for (const struct member *member = members; member->key; member++) {
        const cJSON *value = json_get(object, member->key);
        if (!value && member->required)
            return failure(err, EINVAL, "%s lacks \"%s\"", what, member->key);
        if (value && member->fits && !member->fits(value))
            return failure(err, EINVAL, "\"%s\" must be %s", member->key, member->expected);
    }
    return 0;
}

static int check_exchange(const cJSON *exchange, struct error *err)
{
    const cJSON *response = json_get(exchange, "response");

    if (check_members(exchange, "it", exchange_members, err) < 0 ||
        check_members(json_get(exchange, "request"), "its request", request_members, err) < 0 ||
        (response && check_members(response, "its response", response_members, err) < 0))
        return pass_on(err);
    if (json_get(response, "body") && json_get(response, "base64"))
        return failure(err, EINVAL, "its response has both \"body\" and \"base64\"");
    return 0;
}

int session_file_parse(struct slice text, cJSON **ret, struct error *err)
{
    struct json_parsing parsing = { .max_values = SESSION_FILE_MAX_BYTES / 8 };
    scoped_json cJSON *session = NULL;
    size_t number = 0;

    if (json_parse(text, &parsing, &session, err) < 0)
        return pass_on(err);
    if (parsing.anomalies & JSON_DUPLICATE_KEY)
        return failure(err, EINVAL, "an object has the key \"%s\" twice", parsing.duplicate_key);
    if (parsing.anomalies & JSON_BAD_UTF8)
        return failure(err, EINVAL, "it is neither UTF-8 nor UTF-16; save it as UTF-8");
    if (json_get(session, "version") && json_get_int(session, "version", 0) != SESSION_FILE_VERSION)
        return failure(err, EINVAL,
                       "its \"version\" is not the number %d, which this release reads",
                       SESSION_FILE_VERSION);
    if (check_members(session, "it", file_members, err) < 0)
        return pass_on(err);
    json_each(exchange, json_get(session, "exchanges")) {
        number++;
        if (check_exchange(exchange, err) < 0)
            return failure_in(err, "exchange %zu", number);
    }
    *ret = ptr_move(session);
    return 0;
}

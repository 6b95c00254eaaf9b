#include "proto/policy_file.h"

#include "proto/base/alloc.h"
#include "proto/job.h"
#include "proto/jsonc.h"

/* A check may narrow `source`, the member's text, to the part that is at fault. */
typedef int member_check(const cJSON *value, struct slice *source, struct error *err);

static bool is_whole_between(const cJSON *value, int least, int most)
{
    return cJSON_IsNumber(value) && value->valuedouble >= least && value->valuedouble <= most &&
           value->valuedouble == (int)value->valuedouble;
}

static int check_version(const cJSON *value, struct slice *source, struct error *err)
{
    (void)source;
    if (is_whole_between(value, 1, POLICY_FILE_VERSION))
        return 0;
    return failure(err, EINVAL, "this release reads only \"version\": %d", POLICY_FILE_VERSION);
}

static int check_arguments(const cJSON *value, struct slice *source, struct error *err)
{
    if (!cJSON_IsObject(value))
        return failure(err, EINVAL, "\"arguments\" must be an object, by tool name");
    json_each(tool, value) {
        if (cJSON_IsObject(tool))
            continue;
        (void)json_source(*source, tool->string, source);
        return failure(err, EINVAL, "the arguments of '%.100s' must be an object", tool->string);
    }
    return 0;
}

static int check_hosts(const cJSON *value, struct slice *source, struct error *err)
{
    if (!cJSON_IsArray(value))
        return failure(err, EINVAL, "\"allowHosts\" must be an array of host names");
    json_each(item, value) {
        scoped_free char *host = job_host_as_written(json_string(item) ?: "");
        scoped_free char *text = json_text(item, JSON_COMPACT);
        if (job_host_is_valid(host))
            continue;
        const uint8_t *at = memmem(source->at, source->len, text, strlen(text));
        (void)slice_skip(source, at ? (size_t)(at - source->at) : 0);
        return failure(err, EINVAL, "%.100s is not a host name or address", text);
    }
    return 0;
}

static int check_coverage(const cJSON *value, struct slice *source, struct error *err)
{
    (void)source;
    if (is_whole_between(value, 0, 100))
        return 0;
    return failure(err, EINVAL, "\"minCoverage\" must be a whole percentage, from 0 to 100");
}

/* The version comes first, since a later format may have keys that this one lacks. */
static const struct member {
    const char *key;
    member_check *check;
} members[] = {
    { "version", check_version },
    { "arguments", check_arguments },
    { "allowHosts", check_hosts },
    { "minCoverage", check_coverage },
};

static int refuse_unknown(const char *key, struct error *err)
{
    scoped_strlist struct strlist known = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(members); i++)
        strlist_add(&known, members[i].key);
    if (strlist_has(&known, key))
        return 0;
    scoped_free char *keys = strlist_join(&known, ", ");
    return failure(err, EINVAL, "unknown key \"%.100s\"; the keys are %s", key, keys);
}

/* Which of two members was meant can't be known. The place is the name's last use as a key. */
static int refuse_repeated(const char *key, struct slice *source, struct error *err)
{
    scoped_free char *quoted = xformat("\"%s\"", key);
    struct slice rest = *source;

    for (const uint8_t *at; (at = memmem(rest.at, rest.len, quoted, strlen(quoted)));) {
        (void)slice_skip(&rest, (size_t)(at - rest.at) + strlen(quoted));
        if (slice_starts(slice_trim(rest), ":"))
            *source = rest;
    }
    return failure(err, EINVAL, "the key %s is given twice", quoted);
}

static int check_members(const cJSON *policy, struct slice *source, struct error *err)
{
    struct slice whole = *source;

    if (!cJSON_IsObject(policy))
        return failure(err, EINVAL, "a policy is a JSON object");
    for (size_t i = 0; i < ARRAY_LEN(members); i++)
        if (json_source(whole, members[i].key, source) &&
            members[i].check(json_get(policy, members[i].key), source, err) < 0)
            return pass_on(err);
    json_each(member, policy) {
        if (refuse_unknown(member->string, err) < 0) {
            (void)json_source(whole, member->string, source);
            return pass_on(err);
        }
    }
    return 0;
}

int policy_file_parse(struct slice text, cJSON **ret, struct error *err)
{
    struct json_parsing parsing = { 0 };
    scoped_buf struct buf plain = { 0 };
    scoped_json cJSON *policy = NULL;
    size_t line = 1;

    buf_add_slice(&plain, text);
    jsonc_blank(&plain);
    struct slice whole = buf_slice(&plain), fault = slice_trim(whole);
    if (json_parse(whole, &parsing, &policy, err) < 0)
        return pass_on(err);
    if (parsing.anomalies & (JSON_BAD_UTF8 | JSON_NUL | JSON_LONE_SURROGATE))
        return failure(err, EINVAL, "a string holds NUL or broken Unicode; save the file as UTF-8");
    if ((parsing.anomalies & JSON_DUPLICATE_KEY
             ? refuse_repeated(parsing.duplicate_key, &fault, err)
             : check_members(policy, &fault, err)) == 0) {
        *ret = ptr_move(policy);
        return 0;
    }
    for (const uint8_t *at = whole.at; at < fault.at; at++)
        line += *at == '\n';
    return failure_in(err, "line %zu", line);
}

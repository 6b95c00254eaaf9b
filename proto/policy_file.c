#include "proto/policy_file.h"

#include "proto/base/alloc.h"
#include "proto/job.h"
#include "proto/jsonc.h"

#define FINGERPRINT_DIGITS 16

struct checking {
    struct slice source; /* the value's text; a check may narrow it to the part that is at fault */
    policy_rule_check *check_rule;
    struct error *err;
};

/* A table of these ends with a NULL key. */
struct member {
    const char *key;
    int (*check)(const cJSON *value, struct checking *checking);
};

static bool is_whole_between(const cJSON *value, int least, int most)
{
    return cJSON_IsNumber(value) && value->valuedouble >= least && value->valuedouble <= most &&
           value->valuedouble == (int)value->valuedouble;
}

static int check_version(const cJSON *value, struct checking *checking)
{
    if (is_whole_between(value, 1, POLICY_FILE_VERSION))
        return 0;
    return failure(checking->err, EINVAL, "this release reads only \"version\": %d",
                   POLICY_FILE_VERSION);
}

static int check_arguments(const cJSON *value, struct checking *checking)
{
    if (!cJSON_IsObject(value))
        return failure(checking->err, EINVAL, "\"arguments\" must be an object, by tool name");
    json_each(tool, value) {
        if (cJSON_IsObject(tool))
            continue;
        (void)json_source(checking->source, tool->string, &checking->source);
        return failure(checking->err, EINVAL, "the arguments of '%.100s' must be an object",
                       tool->string);
    }
    return 0;
}

static int check_hosts(const cJSON *value, struct checking *checking)
{
    if (!cJSON_IsArray(value))
        return failure(checking->err, EINVAL, "\"allowHosts\" must be an array of host names");
    struct slice items = checking->source;
    json_each(item, value) {
        (void)json_source_next(&items, &checking->source);
        scoped_free char *host = job_host_as_written(json_string(item) ?: "");
        scoped_free char *text = json_text(item, JSON_COMPACT);
        if (!job_host_is_valid(host))
            return failure(checking->err, EINVAL, "%.100s is not a host name or address", text);
    }
    return 0;
}

static int check_coverage(const cJSON *value, struct checking *checking)
{
    if (is_whole_between(value, 0, 100))
        return 0;
    return failure(checking->err, EINVAL,
                   "\"minCoverage\" must be a whole percentage, from 0 to 100");
}

static int check_threshold(const cJSON *value, struct checking *checking)
{
    if (str_in(json_string(value), "critical", "warning", "low"))
        return 0;
    return failure(checking->err, EINVAL,
                   "\"failOn\" must be \"critical\", \"warning\" or \"low\"");
}

static int check_severities(const cJSON *value, struct checking *checking)
{
    if (!cJSON_IsObject(value))
        return failure(checking->err, EINVAL, "\"severities\" must be an object, by rule");
    json_each(rule, value) {
        scoped_free char *text = json_text(rule, JSON_COMPACT);
        int result = checking->check_rule(rule->string, checking->err);
        if (result == 0 && !str_in(json_string(rule), "critical", "warning", "low", "info"))
            result =
                failure(checking->err, EINVAL,
                        "unknown severity %.100s; they are critical, warning, low, info", text);
        if (result < 0) {
            (void)json_source(checking->source, rule->string, &checking->source);
            return result;
        }
    }
    return 0;
}

static int check_fingerprint(const cJSON *value, struct checking *checking)
{
    const char *text = json_string(value) ?: "";

    if (strspn(text, "0123456789abcdef") == FINGERPRINT_DIGITS && !text[FINGERPRINT_DIGITS])
        return 0;
    return failure(checking->err, EINVAL,
                   "a \"fingerprint\" is a string of %d hexadecimal digits, as the report gives it",
                   FINGERPRINT_DIGITS);
}

static int check_words(const cJSON *value, struct checking *checking)
{
    if (slice_trim(slice_str(json_string(value))).len > 0)
        return 0;
    return failure(checking->err, EINVAL, "a waiver's \"%s\" must be a text that isn't empty",
                   value->string);
}

static int check_waived_rule(const cJSON *value, struct checking *checking)
{
    return check_words(value, checking) ?: checking->check_rule(json_string(value), checking->err);
}

void policy_file_date(time_t when, char ret[POLICY_DATE_SIZE])
{
    struct tm day;

    if (!gmtime_r(&when, &day) || strftime(ret, POLICY_DATE_SIZE, "%Y-%m-%d", &day) == 0)
        memcpy(ret, "9999-12-31", POLICY_DATE_SIZE);
}

/* Only a real day, in the one spelling that sorts, survives the round trip. */
static int check_expiry(const cJSON *value, struct checking *checking)
{
    const char *text = json_string(value) ?: "";
    char again[POLICY_DATE_SIZE];
    struct tm day = { 0 };

    if (cJSON_IsNull(value))
        return 0;
    if (strlen(text) == POLICY_DATE_SIZE - 1 && strptime(text, "%Y-%m-%d", &day)) {
        policy_file_date(timegm(&day), again);
        if (str_eq(text, again))
            return 0;
    }
    scoped_free char *given = json_text(value, JSON_COMPACT);
    return failure(checking->err, EINVAL, "\"expires\" must be a day as \"YYYY-MM-DD\", not %.100s",
                   given);
}

static int check_members(const cJSON *object, const struct member *members,
                         struct checking *checking)
{
    struct slice whole = checking->source;
    scoped_strlist struct strlist known = { 0 };

    for (const struct member *member = members; member->key; member++) {
        strlist_add(&known, member->key);
        if (json_source(whole, member->key, &checking->source) &&
            member->check(json_get(object, member->key), checking) < 0)
            return pass_on(checking->err);
    }
    json_each(member, object) {
        if (strlist_has(&known, member->string))
            continue;
        scoped_free char *keys = strlist_join(&known, ", ");
        (void)json_source(whole, member->string, &checking->source);
        return failure(checking->err, EINVAL, "unknown key \"%.100s\"; the keys are %s",
                       member->string, keys);
    }
    checking->source = whole;
    return 0;
}

static int check_waivers(const cJSON *value, struct checking *checking)
{
    static const struct member members[] = {
        { "fingerprint", check_fingerprint },
        { "reason", check_words },
        { "expires", check_expiry },
        { "rule", check_waived_rule },
        { "server", check_words },
        { 0 },
    };
    struct slice items = checking->source;

    if (!cJSON_IsArray(value))
        return failure(checking->err, EINVAL, "\"waivers\" must be an array");
    json_each(waiver, value) {
        (void)json_source_next(&items, &checking->source);
        if (cJSON_IsObject(waiver) && check_members(waiver, members, checking) < 0)
            return pass_on(checking->err);
        if (!json_get(waiver, "fingerprint") || !json_get(waiver, "reason"))
            return failure(checking->err, EINVAL,
                           "a waiver is an object with a \"fingerprint\" and a \"reason\"");
    }
    return 0;
}

static int check_policy(const cJSON *policy, struct checking *checking)
{
    /* The version comes first, since a later format may have keys that this one lacks. */
    static const struct member members[] = {
        { "version", check_version },  { "arguments", check_arguments },
        { "allowHosts", check_hosts }, { "minCoverage", check_coverage },
        { "failOn", check_threshold }, { "severities", check_severities },
        { "waivers", check_waivers },  { 0 },
    };

    if (!cJSON_IsObject(policy))
        return failure(checking->err, EINVAL, "a policy is a JSON object");
    return check_members(policy, members, checking);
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

int policy_file_parse_with(struct slice text, policy_rule_check *check_rule, cJSON **ret,
                           struct error *err)
{
    struct json_parsing parsing = { 0 };
    scoped_buf struct buf plain = { 0 };
    scoped_json cJSON *policy = NULL;
    size_t line = 1;

    buf_add_slice(&plain, text);
    jsonc_blank(&plain);
    struct slice whole = buf_slice(&plain);
    struct checking checking = { slice_trim(whole), check_rule, err };
    if (json_parse(whole, &parsing, &policy, err) < 0)
        return pass_on(err);
    if (parsing.anomalies & (JSON_BAD_UTF8 | JSON_NUL | JSON_LONE_SURROGATE))
        return failure(err, EINVAL, "a string holds NUL or broken Unicode; save the file as UTF-8");
    if ((parsing.anomalies & JSON_DUPLICATE_KEY
             ? refuse_repeated(parsing.duplicate_key, &checking.source, err)
             : check_policy(policy, &checking)) == 0) {
        *ret = ptr_move(policy);
        return 0;
    }
    for (const uint8_t *at = whole.at; at < checking.source.at; at++)
        line += *at == '\n';
    return failure_in(err, "line %zu", line);
}

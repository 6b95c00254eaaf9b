#include "daemon/worker/plain_values.h"

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "sandbox/decoys/decoys.h"

#define EXAMPLE_LOOKED_AT 300
#define ENDS(words)                                                                                \
    {                                                                                              \
        .source = "(?:" words ")S?$"                                                               \
    }

static struct pattern url_name = ENDS("URL|URI|ENDPOINT|DSN|CONNECTION_STRING|_BASE|ADDR|ADDRESS");
static struct pattern host_name = ENDS("HOST|HOSTNAME|(?<!SUB)DOMAIN|SERVER");
static struct pattern file_name = ENDS("FILE|(?:CONFIG|KEY|CREDENTIALS|CERT)_PATH|CREDENTIAL");
static struct pattern folder_name = ENDS("DIR|DIRECTORY|DIRECTORIE|PATH|ROOT|FOLDER|HOME");

static struct {
    struct pattern name;
    const char *value;
} usual[] = {
    { ENDS("MAIL|MAIL_ADDRESS"), "dev@" PLAIN_VALUE_HOST },
    { ENDS("REGION"), "us-east-1" },
    { ENDS("PORT"), "8443" },
    { ENDS("TIMEOUT|LIMIT|SIZE|COUNT|_MS|SECOND"), "1000" },
    { ENDS("USER|USERNAME|LOGIN|OWNER"), "dev" },
    { ENDS("(?:TENANT|SUBSCRIPTION|CLIENT)_ID|UUID"), "3f2b8c1e-5d47-4a96-b0c3-7e19a6d24f58" },
    { ENDS("_ID"), "1024567" },
};

static struct {
    struct pattern name;
    const char *scheme;
} schemes[] = {
    { { .source = "MONGO" }, "mongodb" },
    { { .source = "REDIS|VALKEY" }, "redis" },
    { { .source = "MYSQL|MARIA" }, "mysql" },
    { { .source = "NEO4J" }, "bolt" },
    { { .source = "POSTGRES|^PG|DATABASE|(?:^|_)DB_" }, "postgresql" },
};

/* What follows the first NAME= or "NAME": that isn't a reference to something else. */
static struct slice example_of(const char *name, struct slice text)
{
    static struct pattern assigned = {
        .source = "^(?:=|[\"']\\s*+[:=]\\s*+|: (?=\\S++\\s*+\\n))[\"']?+([^\\s\"'`,$]++)"
    };
    struct slice value;

    for (const uint8_t *at; (at = memmem(text.at, text.len, name, strlen(name)));) {
        size_t offset = 0;
        (void)slice_skip(&text, (size_t)(at - text.at) + strlen(name));
        if (pattern_next(&assigned, slice_head(text, EXAMPLE_LOOKED_AT), &offset, &value))
            return value;
    }
    return slice_str("");
}

static struct slice part_of(struct pattern *pattern, struct slice text)
{
    struct slice part;
    size_t offset = 0;

    return pattern_next(pattern, text, &offset, &part) ? part : slice_str("");
}

/* An example lends its scheme and path, never its host or login. */
static char *url_for(const char *name, struct slice example)
{
    static struct pattern scheme_part = { .source = "^([a-z][a-z0-9]{1,15}+)(?:\\+srv)?://" };
    static struct pattern path_part = { .source = "://[^/]*+((?:/[\\w-]{1,30}+){1,4}+)/?$" };
    struct slice scheme = part_of(&scheme_part, example), path = part_of(&path_part, example);

    for (size_t i = 0; i < ARRAY_LEN(schemes) && scheme.len == 0; i++) {
        if (pattern_matches(&schemes[i].name, slice_str(name))) {
            scheme = slice_str(schemes[i].scheme);
            path = slice_str(slice_is(scheme, "redis") || slice_is(scheme, "bolt") ? "" : "/app");
        }
    }
    if (scheme.len == 0 || slice_is(scheme, "file"))
        scheme = slice_str("https");
    return xformat("%.*s://" PLAIN_VALUE_HOST "%.*s", (int)scheme.len, scheme.at, (int)path.len,
                   path.at);
}

char *plain_value_for(const char *name, struct slice documents, const char *folder)
{
    static struct pattern switch_name = {
        .source = "(?:^|_)(?:USE|ENABLED?|DISABLED?|ALLOW|SKIP|DEBUG|TRANSPORT|INSECURE)(?:_|$)"
    };
    static struct pattern switch_value = { .source = "(?i)^(?:true|false|yes|no|on|off)$" };
    static struct pattern word = {
        .source = "(?i)^(?!your|my[_-]|.*(?:xxx|here$))[a-z0-9][\\w-]{0,39}+$"
    };
    struct slice example = example_of(name, documents), named = slice_str(name);

    if (pattern_matches(&switch_name, named) || pattern_matches(&switch_value, example))
        return NULL;
    if (slice_contains(example, "://") ||
        (pattern_matches(&url_name, named) && !strstr(name, "MAIL_ADDRESS")))
        return url_for(name, example);
    if (pattern_matches(&host_name, named))
        return xstrdup(PLAIN_VALUE_HOST);
    if (pattern_matches(&file_name, named))
        return folder ? path_resolve(folder, SAMPLE_FILE) : NULL;
    if (pattern_matches(&folder_name, named))
        return folder ? xstrdup(folder) : NULL;
    if (pattern_matches(&word, example))
        return xstrndup((const char *)example.at, example.len);
    for (size_t i = 0; i < ARRAY_LEN(usual); i++)
        if (pattern_matches(&usual[i].name, named))
            return xstrdup(usual[i].value);
    return xstrdup("default");
}

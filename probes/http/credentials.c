#include "probes/http/credentials.h"

#include "proto/base/alloc.h"
#include "proto/given_url.h"

const char *credentials_secret_in(const char *header)
{
    const char *value = header + strcspn(header, ":");

    value += strspn(value, ": ");
    size_t scheme = strspn(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-");
    return value[scheme] == ' ' ? value + scheme + strspn(value + scheme, " ") : value;
}

static void record_secret(struct evidence_log *log, const char *name, const char *value)
{
    cJSON *event = evidence_event(log, "canary", 0);

    json_put_string(event, "name", name);
    json_put_string(event, "value", value);
    json_put_string(event, "origin", "real");
    evidence_write(log, event);
}

void credentials_record(struct evidence_log *log, const char *url, const struct strlist *headers)
{
    scoped_given_url struct given_url given = { 0 };
    struct error malformed;

    strlist_each(header, headers) {
        scoped_free char *name = xstrndup(header, strcspn(header, ":"));
        record_secret(log, name, credentials_secret_in(header));
    }
    if (!url || given_url_parse(url, &given, &malformed) < 0)
        return;
    strlist_each(key, &given.path_keys)
        record_secret(log, URL_PATH_KEY, key);
    if (given.basic)
        record_secret(log, "Authorization", given.basic);
    strlist_each(secret, &given.secrets) {
        scoped_free char *name = xstrndup(secret, strcspn(secret, "="));
        record_secret(log, name, secret + strlen(name) + 1);
    }
}

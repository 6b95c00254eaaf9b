#include "daemon/server/config.h"

#include <grp.h>

#include "daemon/common/quantity.h"
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/base/utf8.h"
#include "proto/textfile.h"

#define SECOND INT64_C(1000)
#define DAY (86400 * SECOND)
#define GIB (INT64_C(1) << 30)
#define AT(member) offsetof(struct config, member)

static const struct {
    const char *key;
    size_t offset;
    enum unit unit;
    int64_t usual, least, most;
} numbers[] = {
    { "version", AT(version), UNIT_COUNT, CONFIG_VERSION, 1, INT32_MAX },
    { "workers", AT(workers), UNIT_COUNT, 0, 1, CONFIG_MAX_WORKERS },
    { "user-jobs", AT(user_jobs), UNIT_COUNT, 1000, 1, 100000 },
    { "user-connections", AT(user_connections), UNIT_COUNT, 256, 1, 1024 },
    { "user-storage", AT(user_bytes), UNIT_BYTES, 4 * GIB, 64 * KIB, 100000 * GIB },
    { "queue-length", AT(all_jobs), UNIT_COUNT, 20000, 1, 1000000 },
    { "keep-for", AT(keep_ms), UNIT_MILLISECONDS, 30 * DAY, SECOND, 36500 * DAY },
    { "keep-size", AT(keep_bytes), UNIT_BYTES, 16 * GIB, 64 * KIB, 100000 * GIB },
    { "drain-timeout", AT(drain_ms), UNIT_MILLISECONDS, 30 * SECOND, 0, DAY },
};

static int64_t *number_at(struct config *config, size_t row)
{
    return (int64_t *)((char *)config + numbers[row].offset);
}

void config_free(struct config *config)
{
    strlist_free(&config->live_hosts);
    strlist_free(&config->registries);
    free(ptr_move(config->proxy));
    free(ptr_move(config->no_proxy));
}

char *config_authority(const char *url)
{
    const char *start = strstr(url, "://") ? strstr(url, "://") + 3 : url;
    char *authority = str_lower(xstrndup(start, strcspn(start, "/")));

    if (str_ends(authority, str_starts(url, "http://") ? ":80" : ":443"))
        *strrchr(authority, ':') = '\0';
    return authority;
}

static int set_admin_group(struct config *config, const char *value, struct error *err)
{
    if (!value[strspn(value, "0123456789")])
        return quantity_parse(value, UNIT_COUNT, 0, UINT32_MAX - 1, &config->admin_gid, err);
    const struct group *group = getgrnam(value);
    if (!group)
        return failure(err, ENOENT, "this host has no group '%s'", value);
    config->admin_gid = group->gr_gid;
    return 0;
}

static int set_live(struct config *config, const char *value, struct error *err)
{
    scoped_free char *word = str_lower(xstrdup(value));

    if (!str_in(word, "yes", "true", "on", "no", "false", "off"))
        return failure(err, EINVAL, "'%s' is not yes or no", value);
    config->live = str_in(word, "yes", "true", "on") ? LIVE_FOR_ALL : LIVE_FOR_NOBODY;
    return 0;
}

static int set_hosts(struct config *config, const char *key, char *value, struct error *err)
{
    bool live = str_eq(key, "live-hosts");
    struct strlist *list = live ? &config->live_hosts : &config->registries;

    for (const char *word; (word = strsep(&value, ", \t"));) {
        if (!*word)
            continue;
        scoped_free char *host = live ? job_host_as_written(word) : config_authority(word);
        bool valid =
            live ? job_host_is_valid(host)
                 : *host && !host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789_.-:[]")];
        if (!valid)
            return failure(err, EINVAL, "'%s' is not a host%s", word, live ? "" : " or a URL");
        strlist_add(list, host);
    }
    return list->count > 0 ? 0 : failure(err, EINVAL, "it names no host");
}

/* -ENOKEY if there is no such key. */
static int set(struct config *config, const char *key, char *value, struct error *err)
{
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        if (str_eq(key, numbers[i].key))
            return quantity_parse(value, numbers[i].unit, numbers[i].least, numbers[i].most,
                                  number_at(config, i), err);
    for (const struct job_limit *limit = job_limit_table; limit->name; limit++)
        if (str_eq(key, limit_option(limit)))
            return quantity_parse(value, limit_unit(limit), limit->least, limit->most,
                                  job_limit_in(&config->ceilings, limit), err);
    if (str_eq(key, "admin-group"))
        return set_admin_group(config, value, err);
    if (str_eq(key, "live-network"))
        return set_live(config, value, err);
    if (str_in(key, "live-hosts", "registries"))
        return set_hosts(config, key, value, err);
    if (!str_in(key, "proxy", "no-proxy"))
        return -ENOKEY;
    if (strchr(value, '@'))
        return failure(err, EINVAL, "it may not hold a password, since every job is given it");
    *(str_eq(key, "proxy") ? &config->proxy : &config->no_proxy) = xstrdup(value);
    return 0;
}

static struct slice without_comment(struct slice line)
{
    for (size_t i = 0; i < line.len; i++)
        if (line.at[i] == '#' && (i == 0 || line.at[i - 1] == ' ' || line.at[i - 1] == '\t'))
            return slice_trim(slice_head(line, i));
    return slice_trim(line);
}

static int read_line(struct config *config, struct slice line, struct strmap *seen,
                     struct error *err)
{
    struct slice name;

    if (!utf8_is_text(line))
        return failure(err, EINVAL, "it is not text in UTF-8");
    if (!memchr(line.at, '=', line.len) || !slice_split(&line, '=', &name))
        return failure(err, EINVAL, "it is not of the form KEY = VALUE");
    name = slice_trim(name);
    line = slice_trim(line);
    if (line.len >= 2 && strchr("\"'", line.at[0]) && line.at[line.len - 1] == line.at[0])
        line = slice_of(line.at + 1, line.len - 2);
    scoped_free char *key = str_lower(xstrndup((const char *)name.at, name.len));
    scoped_free char *value = xstrndup((const char *)line.at, line.len);
    for (char *at = key; (at = strchr(at, '_'));)
        *at = '-';

    if (!*value)
        return failure(err, EINVAL, "%.60s has no value", key);
    if (!strmap_add(seen, key))
        return failure(err, EINVAL, "%.60s is set twice", key);
    int result = set(config, key, value, err);
    if (result == -ENOKEY)
        return failure(err, EINVAL, "there is no setting '%.60s'", key);
    if (result == 0 && config->version > CONFIG_VERSION)
        result = failure(err, EINVAL, "this release reads only version %d", CONFIG_VERSION);
    return result < 0 ? failure_in(err, "%s", key) : 0;
}

int config_parse(struct slice text, struct config *ret, struct error *err)
{
    struct config config = { .admin_gid = -1 };
    scoped_strmap struct strmap seen = { 0 };
    struct slice line;

    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        *number_at(&config, i) = numbers[i].usual;
    for (size_t number = 1; slice_split(&text, '\n', &line); number++) {
        /* A comment that ends in a lone CR would swallow the settings after it. */
        for (struct slice part; slice_split(&line, '\r', &part); number += line.len > 0) {
            part = without_comment(part);
            if (part.len > 0 && read_line(&config, part, &seen, err) < 0) {
                config_free(&config);
                return failure_in(err, "line %zu", number);
            }
        }
    }
    *ret = config;
    return 0;
}

int config_load(const char *path, struct config *ret, struct error *err)
{
    scoped_buf struct buf text = { 0 };

    if (path && textfile_read(path, MIB, &text, err) < 0)
        return pass_on(err);
    return config_parse(buf_slice(&text), ret, err) < 0 ? failure_in(err, "%s", path) : 0;
}

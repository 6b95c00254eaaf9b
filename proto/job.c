/* A job's life and its JSON form. job_check.c says which values are allowed. */
#include "proto/job.h"

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/given_url.h"

#define SECONDS(n) ((int64_t)(n)*1000)
#define MEBIBYTES(n) ((int64_t)(n) << 20)
#define DAY SECONDS(86400)
#define LIMIT(member) offsetof(struct job_limits, member)

const struct job_limit job_limit_table[] = {
    { "startMs", LIMIT(start_ms), SECONDS(60), 1, DAY },
    { "callMs", LIMIT(call_ms), SECONDS(10), 1, DAY },
    { "totalMs", LIMIT(total_ms), SECONDS(600), 1, DAY },
    { "installMs", LIMIT(install_ms), SECONDS(300), 1, DAY },
    { "messageBytes", LIMIT(message_bytes), MEBIBYTES(16), 1024, MEBIBYTES(1024) },
    { "depth", LIMIT(depth), JSON_DEFAULT_DEPTH, 8, 1000 },
    { "listItems", LIMIT(list_items), 10000, 1, 1000000 },
    { "pages", LIMIT(pages), 1000, 1, 1000000 },
    { "requests", LIMIT(requests), 1000, 1, 1000000 },
    { "memoryBytes", LIMIT(memory_bytes), MEBIBYTES(2048), MEBIBYTES(16), MEBIBYTES(1 << 20) },
    { "processes", LIMIT(processes), 512, 4, 65536 },
    { "scratchBytes", LIMIT(scratch_bytes), MEBIBYTES(2048), MEBIBYTES(1), MEBIBYTES(1 << 20) },
    { "evidenceBytes", LIMIT(evidence_bytes), MEBIBYTES(256), 1024, MEBIBYTES(4096) },
    { 0 },
};

static const char *const probe_names[] = { "none", "readonly", "all", NULL };
static const char *const network_names[] = { "sink", "live", "replay", NULL };
static const char *const transport_names[] = { "detected", "stdio", "http", "sse", NULL };
static const char *const role_names[] = { "project", "packages", "runtime", "extra", NULL };
static const char *const file_names[JOB_FILE_COUNT] = {
    [JOB_FILE_LISTING] = "listing",   [JOB_FILE_BASELINE] = "baseline",
    [JOB_FILE_EVIDENCE] = "evidence", [JOB_FILE_LIVE] = "live",
    [JOB_FILE_REPLAY] = "replay",     [JOB_FILE_POLICY] = "policy",
};

/* The members that are a text or a list of texts. `group` is the JSON object that holds one. */
#define MEMBER(name) offsetof(struct job, name)
static const struct field {
    const char *group, *key;
    size_t offset;
    bool is_list;
} fields[] = {
    { NULL, "command", MEMBER(command), true },
    { NULL, "url", MEMBER(url), false },
    { NULL, "headers", MEMBER(headers), true },
    { NULL, "argv", MEMBER(argv), true },
    { NULL, "cwd", MEMBER(cwd), false },
    { NULL, "package", MEMBER(package), false },
    { NULL, "runtimeEnv", MEMBER(runtime_env), true },
    { NULL, "settings", MEMBER(settings), true },
    { NULL, "realEnv", MEMBER(real_env), true },
    { NULL, "canaries", MEMBER(canaries), true },
    { NULL, "secrets", MEMBER(secrets), true },
    { NULL, "allowHosts", MEMBER(allow_hosts), true },
    { NULL, "failOn", MEMBER(fail_on), false },
    { NULL, "configSecrets", MEMBER(config_secrets), true },
    { NULL, "reachable", MEMBER(reachable), true },
    { "install", "installer", MEMBER(install.installer), false },
    { "install", "manager", MEMBER(install.manager), false },
    { "install", "python", MEMBER(install.python), false },
    { "install", "options", MEMBER(install.options), true },
    { "install", "cache", MEMBER(install.cache_path), false },
    { "install", "packages", MEMBER(install.packages), true },
    { "install", "program", MEMBER(install.program), false },
    { "upstream", "proxy", MEMBER(upstream.proxy), false },
    { "upstream", "noProxy", MEMBER(upstream.no_proxy), false },
    { "upstream", "caPem", MEMBER(upstream.ca_pem), false },
};

static void *member_at(const void *base, size_t offset)
{
    return (char *)base + offset;
}

int64_t *job_limit_in(struct job_limits *limits, const struct job_limit *limit)
{
    return member_at(limits, limit->offset);
}

const char *probe_mode_name(enum probe_mode mode)
{
    return probe_names[mode];
}

const char *job_transport_name(enum job_transport transport)
{
    return transport_names[transport];
}

const char *mount_role_name(enum mount_role role)
{
    return role_names[role];
}

const char *job_file_name(enum job_file file)
{
    return file_names[file];
}

void job_secret_hosts(const struct job *job, const char *name, struct strlist *out)
{
    strlist_each(secret, &job->secrets) {
        const char *at = strchr(secret, '@');
        if (at && (!name || slice_is(slice_of(secret, (size_t)(at - secret)), name)))
            strlist_add_once(out, at + 1);
    }
}

void job_init(struct job *job)
{
    *job = (struct job){ .sandboxed = true, .probe = PROBE_ALL, .min_coverage = -1 };
    job->install.cache = -1;
    for (size_t i = 0; i < JOB_FILE_COUNT; i++)
        job->files[i] = -1;
    for (const struct job_limit *limit = job_limit_table; limit->name; limit++)
        *job_limit_in(&job->limits, limit) = limit->usual;
}

void job_free(struct job *job)
{
    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        void *member = member_at(job, fields[i].offset);
        if (fields[i].is_list)
            strlist_free(member);
        else
            free(*(char **)member);
    }
    for (size_t i = 0; i < job->mount_count; i++) {
        free(job->mounts[i].path);
        fd_drop(&job->mounts[i].fd);
    }
    for (size_t i = 0; i < job->link_count; i++) {
        free(job->links[i].path);
        free(job->links[i].target);
    }
    for (size_t i = 0; i < job->upstream.registry_count; i++) {
        free(job->upstream.registries[i].scope);
        free(job->upstream.registries[i].url);
        free(job->upstream.registries[i].authorization);
    }
    for (size_t i = 0; i < JOB_FILE_COUNT; i++)
        fd_drop(&job->files[i]);
    fd_drop(&job->install.cache);
    free(job->mounts);
    free(job->links);
    free(job->upstream.registries);
    job_init(job);
}

/* As bytes, since arguments and paths needn't be UTF-8. */
static void put_text(cJSON *container, const char *key, const char *text)
{
    if (text)
        json_put_bytes(container, key, slice_str(text));
}

static void put_field(cJSON *object, const struct job *job, const struct field *field)
{
    const void *member = member_at(job, field->offset);
    if (!field->is_list) {
        put_text(object, field->key, *(char *const *)member);
        return;
    }
    cJSON *array = json_put_array(object, field->key);
    strlist_each(text, (const struct strlist *)member)
        put_text(array, NULL, text);
}

static void put_files(cJSON *json, const struct job *job)
{
    cJSON *mounts = json_put_array(json, "mounts"), *links = json_put_array(json, "links");
    for (size_t i = 0; i < job->mount_count; i++) {
        cJSON *mount = json_put_object(mounts, NULL);
        put_text(mount, "path", job->mounts[i].path);
        json_put_string(mount, "role", mount_role_name(job->mounts[i].role));
    }
    for (size_t i = 0; i < job->link_count; i++) {
        cJSON *link = json_put_object(links, NULL);
        put_text(link, "path", job->links[i].path);
        put_text(link, "target", job->links[i].target);
    }
    cJSON *files = json_put_array(json, "files");
    for (size_t i = 0; i < JOB_FILE_COUNT; i++)
        if (job->files[i] >= 0)
            json_put_string(files, NULL, file_names[i]);
}

static void put_upstream(cJSON *json, const struct job_upstream *upstream)
{
    json_put_bool(json, "insecure", upstream->insecure);
    cJSON *registries = json_put_array(json, "registries");
    for (size_t i = 0; i < upstream->registry_count; i++) {
        cJSON *registry = json_put_object(registries, NULL);
        put_text(registry, "scope", upstream->registries[i].scope);
        put_text(registry, "url", upstream->registries[i].url);
        put_text(registry, "authorization", upstream->registries[i].authorization);
    }
}

cJSON *job_to_json(const struct job *job)
{
    cJSON *json = json_new_object();
    json_put_bool(json, "sandboxed", job->sandboxed);
    json_put_bool(json, "deep", job->deep);
    if (job->min_coverage >= 0)
        json_put_int(json, "minCoverage", job->min_coverage);
    json_put_bool(json, "keepsEvidence", job->keeps_evidence);
    json_put_bool(json, "pinsBaseline", job->pins_baseline);
    json_put_string(json, "probe", probe_mode_name(job->probe));
    json_put_string(json, "network", network_names[job->network]);
    json_put_string(json, "transport", transport_names[job->transport]);
    json_put_bool(json, "recordsSession", job->records_session);
    json_put_bool(json_put_object(json, "install"), "pinned", job->install.pinned);
    put_upstream(json_put_object(json, "upstream"), &job->upstream);
    for (const struct field *field = fields; field < fields + ARRAY_LEN(fields); field++)
        put_field(field->group ? (cJSON *)json_get(json, field->group) : json, job, field);
    put_files(json, job);
    cJSON *limits = json_put_object(json, "limits");
    for (const struct job_limit *limit = job_limit_table; limit->name; limit++)
        json_put_int(limits, limit->name, *(int64_t *)member_at(&job->limits, limit->offset));
    return json;
}

bool job_starts_server(const struct job *job)
{
    return !job->url && job->files[JOB_FILE_LISTING] < 0 && job->files[JOB_FILE_EVIDENCE] < 0;
}

static void describe_url(const struct job *job, cJSON *object)
{
    scoped_given_url struct given_url url = { 0 };
    struct error malformed;

    (void)given_url_parse(job->url, &url, &malformed);
    json_put_string(object, "url", url.shown);
    json_put_bool(object, "credentials", job->headers.count + url.secrets.count > 0);
}

void job_describe(const struct job *job, cJSON *object)
{
    json_put_string(object, "target",
                    job->files[JOB_FILE_LISTING] >= 0 ? "listing"
                    : job->url                        ? "url"
                                                      : "command");
    if (job->url)
        describe_url(job, object);
    json_put_strings(object, "command", &job->command);
    json_put_bool(object, "sandboxed", job->sandboxed && !job->url);
    json_put_string(object, "probe", probe_mode_name(job->probe));
    json_put_string(object, "network", network_names[job->network]);
    scoped_strlist struct strlist named = { 0 };
    strlist_extend(&named, &job->allow_hosts);
    job_secret_hosts(job, NULL, &named);
    json_put_bool(object, "deep", job->deep);
    json_put_strings(object, "allowHosts", &named);
    if (job->min_coverage >= 0)
        json_put_int(object, "minCoverage", job->min_coverage);
    if (job->fail_on)
        json_put_string(object, "failOn", job->fail_on);
    if (job->config_secrets.count > 0)
        json_put_strings(object, "configSecrets", &job->config_secrets);
    json_put_int(object, "maxDepth", job->limits.depth);
}

size_t job_descriptors(const struct job *job, int ret[JOB_MAX_DESCRIPTORS])
{
    size_t count = 0;
    for (; count < job->mount_count && count < JOB_MAX_MOUNTS; count++)
        ret[count] = job->mounts[count].fd;
    for (size_t i = 0; i < JOB_FILE_COUNT; i++)
        if (job->files[i] >= 0)
            ret[count++] = job->files[i];
    if (job->install.cache_path)
        ret[count++] = job->install.cache;
    return count;
}

/* Reading goes on after a fault, and the first one is reported. A member may be absent or null. */
struct reading {
    struct job job;
    const char *bad_key, *expected;
};

static void reject(struct reading *reading, const char *key, const char *expected)
{
    if (reading->bad_key)
        return;
    reading->bad_key = key;
    reading->expected = expected;
}

static const cJSON *typed(struct reading *reading, const cJSON *object, const char *key,
                          cJSON_bool (*has_type)(const cJSON *), const char *expected)
{
    const cJSON *value = json_get(object, key);
    if (value && has_type(value))
        return value;
    if (value && !cJSON_IsNull(value))
        reject(reading, key, expected);
    return NULL;
}

static const cJSON *read_array(struct reading *reading, const cJSON *object, const char *key)
{
    return typed(reading, object, key, cJSON_IsArray, "an array");
}

static const cJSON *read_object(struct reading *reading, const cJSON *object, const char *key)
{
    return typed(reading, object, key, cJSON_IsObject, "an object");
}

static bool read_bool(struct reading *reading, const cJSON *object, const char *key, bool usual)
{
    const cJSON *value = typed(reading, object, key, cJSON_IsBool, "true or false");
    return value ? cJSON_IsTrue(value) : usual;
}

static char *text_of(struct reading *reading, const cJSON *value, const char *key)
{
    struct buf text = { 0 };
    if (!value || !json_bytes(value, &text) || strlen(buf_str(&text)) != text.len)
        reject(reading, key, "text without NUL");
    return buf_take(&text);
}

static char *read_required(struct reading *reading, const cJSON *object, const char *key)
{
    return text_of(reading, json_get(object, key), key);
}

static char *read_optional(struct reading *reading, const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return !value || cJSON_IsNull(value) ? NULL : text_of(reading, value, key);
}

static int read_choice(struct reading *reading, const cJSON *object, const char *key,
                       const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (str_eq(json_get_string(object, key), names[i]))
            return i;
    reject(reading, key, "a known name");
    return 0;
}

static void read_field(struct reading *reading, const cJSON *json, const struct field *field)
{
    const cJSON *object = field->group ? read_object(reading, json, field->group) : json;
    void *member = member_at(&reading->job, field->offset);
    if (!field->is_list) {
        *(char **)member = read_optional(reading, object, field->key);
        return;
    }
    json_each(item, read_array(reading, object, field->key))
        strlist_add_owned(member, text_of(reading, item, field->key));
}

static void read_files(struct reading *reading, const cJSON *json)
{
    struct job *job = &reading->job;
    json_each(item, read_array(reading, json, "mounts")) {
        struct job_mount *mount = array_push(job->mounts, job->mount_count);
        mount->path = read_required(reading, item, "path");
        mount->role = (enum mount_role)read_choice(reading, item, "role", role_names);
        mount->fd = -1;
    }
    json_each(item, read_array(reading, json, "links")) {
        struct job_link *link = array_push(job->links, job->link_count);
        link->path = read_required(reading, item, "path");
        link->target = read_required(reading, item, "target");
    }
}

static void read_upstream(struct reading *reading, const cJSON *json)
{
    struct job_upstream *upstream = &reading->job.upstream;
    upstream->insecure = read_bool(reading, json, "insecure", false);
    json_each(item, read_array(reading, json, "registries")) {
        struct job_registry *registry = array_push(upstream->registries, upstream->registry_count);
        registry->scope = read_optional(reading, item, "scope");
        registry->url = read_required(reading, item, "url");
        registry->authorization = read_optional(reading, item, "authorization");
    }
}

static void read_job(struct reading *reading, const cJSON *json)
{
    struct job *job = &reading->job;
    job->sandboxed = read_bool(reading, json, "sandboxed", true);
    job->deep = read_bool(reading, json, "deep", false);
    if (typed(reading, json, "minCoverage", cJSON_IsNumber, "a number")) {
        job->min_coverage = json_get_int(json, "minCoverage", -1);
        if (job->min_coverage < 0 || job->min_coverage > 100)
            reject(reading, "minCoverage", "a whole percentage");
    }
    job->keeps_evidence = read_bool(reading, json, "keepsEvidence", false);
    job->pins_baseline = read_bool(reading, json, "pinsBaseline", false);
    job->probe = (enum probe_mode)read_choice(reading, json, "probe", probe_names);
    if (json_get(json, "transport"))
        job->transport =
            (enum job_transport)read_choice(reading, json, "transport", transport_names);
    job->records_session = read_bool(reading, json, "recordsSession", false);
    if (typed(reading, json, "network", cJSON_IsString, "a known name"))
        job->network = (enum network_mode)read_choice(reading, json, "network", network_names);
    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        read_field(reading, json, &fields[i]);
    job->install.pinned = read_bool(reading, json_get(json, "install"), "pinned", false);
    read_files(reading, json);
    read_upstream(reading, read_object(reading, json, "upstream"));
    const cJSON *limits = read_object(reading, json, "limits");
    for (const struct job_limit *limit = job_limit_table; limit->name; limit++)
        if (typed(reading, limits, limit->name, cJSON_IsNumber, "a number"))
            *job_limit_in(&job->limits, limit) = json_get_int(limits, limit->name, -1);
}

/* A file that this release doesn't know would be an option silently ignored. */
static int place_files(struct job *job, const cJSON *names, const int *fds, struct error *err)
{
    json_each(name, names) {
        size_t file = 0;
        while (file < JOB_FILE_COUNT && !str_eq(json_string(name), file_names[file]))
            file++;
        if (file == JOB_FILE_COUNT || job->files[file] >= 0)
            return failure(err, EINVAL, "the job has an unknown or repeated file, '%.64s'",
                           json_string(name) ?: "");
        job->files[file] = *fds++;
    }
    return 0;
}

static int check_with_descriptors(struct job *job, const cJSON *files, const int *fds, size_t count,
                                  struct error *err)
{
    if (count != job->mount_count + json_count(files) + (job->install.cache_path != NULL))
        return failure(err, EINVAL, "the job has %zu mounts%s but %zu descriptors",
                       job->mount_count, json_first(files) ? " and some files" : "", count);
    for (size_t i = 0; i < job->mount_count; i++)
        job->mounts[i].fd = fds[i];
    if ((!json_first(files) || place_files(job, files, fds + job->mount_count, err) == 0) &&
        job_check(job, err) == 0) {
        job->install.cache = job->install.cache_path ? fds[count - 1] : -1;
        return 0;
    }
    for (size_t i = 0; i < job->mount_count; i++)
        job->mounts[i].fd = -1;
    for (size_t i = 0; i < JOB_FILE_COUNT; i++)
        job->files[i] = -1;
    return pass_on(err);
}

int job_from_json(const cJSON *json, int *fds, size_t fd_count, struct job *ret, struct error *err)
{
    if (!cJSON_IsObject(json))
        return failure(err, EINVAL, "the job is not an object");
    struct reading reading = { 0 };
    job_init(&reading.job);
    read_job(&reading, json);
    const cJSON *files = read_array(&reading, json, "files");
    int result = reading.bad_key ? failure(err, EINVAL, "the job's \"%s\" must be %s",
                                           reading.bad_key, reading.expected)
                                 : check_with_descriptors(&reading.job, files, fds, fd_count, err);
    if (result < 0) {
        job_free(&reading.job);
        return result;
    }
    for (size_t i = 0; i < fd_count; i++)
        fds[i] = -1;
    *ret = reading.job;
    return 0;
}

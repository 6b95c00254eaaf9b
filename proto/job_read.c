/* A job from JSON and descriptors. job_check.c says which values are allowed. */
#include "proto/job_form.h"

#include "proto/base/alloc.h"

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

static void read_field(struct reading *reading, const cJSON *json, const struct job_field *field)
{
    const cJSON *object = field->group ? read_object(reading, json, field->group) : json;
    void *member = job_member_at(&reading->job, field->offset);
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
        mount->role = (enum mount_role)read_choice(reading, item, "role", job_role_names);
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
    job->probe = (enum probe_mode)read_choice(reading, json, "probe", job_probe_names);
    if (json_get(json, "transport"))
        job->transport =
            (enum job_transport)read_choice(reading, json, "transport", job_transport_names);
    job->records_session = read_bool(reading, json, "recordsSession", false);
    if (typed(reading, json, "network", cJSON_IsString, "a known name"))
        job->network = (enum network_mode)read_choice(reading, json, "network", job_network_names);
    for (const struct job_field *field = job_fields; field->key; field++)
        read_field(reading, json, field);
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
        enum job_file file = 0;
        while (file < JOB_FILE_COUNT && !str_eq(json_string(name), job_file_name(file)))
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

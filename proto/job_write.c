/* A job as JSON and descriptors. */
#include "proto/job_form.h"

/* As bytes, since arguments and paths needn't be UTF-8. */
static void put_text(cJSON *container, const char *key, const char *text)
{
    if (text)
        json_put_bytes(container, key, slice_str(text));
}

static void put_field(cJSON *object, const struct job *job, const struct job_field *field)
{
    const void *member = job_member_at(job, field->offset);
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
        json_put_string(mount, "role", job_role_names[job->mounts[i].role]);
    }
    for (size_t i = 0; i < job->link_count; i++) {
        cJSON *link = json_put_object(links, NULL);
        put_text(link, "path", job->links[i].path);
        put_text(link, "target", job->links[i].target);
    }
    cJSON *files = json_put_array(json, "files");
    for (enum job_file file = 0; file < JOB_FILE_COUNT; file++)
        if (job->files[file] >= 0)
            json_put_string(files, NULL, job_file_name(file));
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
    json_put_string(json, "network", job_network_names[job->network]);
    json_put_string(json, "transport", job_transport_names[job->transport]);
    json_put_bool(json, "recordsSession", job->records_session);
    json_put_bool(json_put_object(json, "install"), "pinned", job->install.pinned);
    put_upstream(json_put_object(json, "upstream"), &job->upstream);
    for (const struct job_field *field = job_fields; field->key; field++)
        put_field(field->group ? (cJSON *)json_get(json, field->group) : json, job, field);
    put_files(json, job);
    cJSON *limits = json_put_object(json, "limits");
    for (const struct job_limit *limit = job_limit_table; limit->name; limit++)
        json_put_int(limits, limit->name, *(int64_t *)job_member_at(&job->limits, limit->offset));
    return json;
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

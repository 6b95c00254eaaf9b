#include "sandbox/decoys/environment.h"

#include "proto/base/alloc.h"
#include "sandbox/decoys/canary.h"
#include "sandbox/fs/skeleton.h"

extern const char canary_shapes_json[];

static const char *const sandbox_variables[] = {
    "HOME=" SANDBOX_HOME,
    "USER=" SANDBOX_USER,
    "LOGNAME=" SANDBOX_USER,
    "SHELL=/bin/bash",
    "LANG=C.UTF-8",
    "PATH=/usr/local/bin:/usr/bin:/bin",
    "NODE_EXTRA_CA_CERTS=" SANDBOX_CA_BUNDLE,
    "SSL_CERT_FILE=" SANDBOX_CA_BUNDLE,
    "REQUESTS_CA_BUNDLE=" SANDBOX_CA_BUNDLE,
    "CURL_CA_BUNDLE=" SANDBOX_CA_BUNDLE,
    "AWS_CA_BUNDLE=" SANDBOX_CA_BUNDLE,
    "DENO_CERT=" SANDBOX_CA_BUNDLE,
};

/* What MCP clients pass on to a server that runs on the host. */
static const char *const inherited_names[] = { "HOME", "USER", "LOGNAME", "SHELL", "LANG", "PATH" };

void environment_set(struct strlist *env, const char *assignment)
{
    char **old = environment_find(env, assignment);
    if (old) {
        free(*old);
        *old = xstrdup(assignment);
    } else {
        strlist_add(env, assignment);
    }
}

void environment_unset(struct strlist *env, const char *name)
{
    char **found = environment_find(env, name);
    if (!found)
        return;
    free(*found);
    memmove(found, found + 1, (size_t)(env->items + env->count - found) * sizeof *found);
    env->count--;
}

void environment_add_base(struct strlist *env, const struct job *job)
{
    for (size_t i = 0; job->sandboxed && i < ARRAY_LEN(sandbox_variables); i++)
        strlist_add(env, sandbox_variables[i]);
    for (size_t i = 0; !job->sandboxed && i < ARRAY_LEN(inherited_names); i++) {
        const char *value = getenv(inherited_names[i]);
        if (value)
            strlist_add_owned(env, xformat("%s=%s", inherited_names[i], value));
    }
    strlist_each(assignment, &job->runtime_env)
        environment_set(env, assignment);
}

static const char *shape_for(const cJSON *shapes, const char *name)
{
    const char *planted = json_get_string(json_get(shapes, "planted"), name);
    scoped_free char *words = xformat("_%s_", name);

    if (planted)
        return planted;
    json_each(entry, json_get(shapes, "byWord")) {
        scoped_free char *word = xformat("_%s_", entry->string);
        if (strcasestr(words, word))
            return json_string(entry);
    }
    return json_get_string(shapes, "otherwise");
}

static void plant_canary(struct strlist *planted, const cJSON *shapes, const char *name,
                         const char *origin, const struct job *job, struct evidence_log *log)
{
    if (environment_get(planted, name))
        return;
    scoped_free char *value = canary_from_shape(shape_for(shapes, name));
    scoped_strlist struct strlist hosts = { 0 };
    cJSON *event = canary_event(log, name, value, origin);

    job_secret_hosts(job, name, &hosts);
    if (hosts.count > 0)
        json_put_strings(event, "hosts", &hosts);
    evidence_write(log, event);
    strlist_add_owned(planted, xformat("%s=%s", name, value));
}

char *environment_learn_canary(const char *name, struct evidence_log *log)
{
    scoped_json cJSON *shapes = json_parse_builtin(canary_shapes_json);
    char *value = canary_from_shape(shape_for(shapes, name));
    cJSON *event = canary_event(log, name, value, "asked");

    json_put_bool(event, "learnt", true);
    evidence_write(log, event);
    return value;
}

static void record_given(const char *assignment, bool real, struct evidence_log *log)
{
    scoped_free char *name = xstrndup(assignment, strcspn(assignment, "="));
    const char *value = assignment + strlen(name) + 1;

    if (real) {
        canary_record(log, name, value, "real", NULL, NULL);
        return;
    }
    cJSON *event = evidence_event(log, "setting", 0);
    json_put_string(event, "name", name);
    json_put_string(event, "value", value);
    evidence_write(log, event);
}

void environment_add_planted(struct strlist *env, const struct job *job, struct evidence_log *log)
{
    scoped_json cJSON *shapes = json_parse_builtin(canary_shapes_json);
    scoped_strlist struct strlist planted = { 0 };

    strlist_each(assignment, &job->settings) {
        record_given(assignment, false, log);
        environment_set(&planted, assignment);
    }
    strlist_each(assignment, &job->real_env) {
        record_given(assignment, true, log);
        environment_set(&planted, assignment);
    }
    strlist_each(name, &job->canaries)
        plant_canary(&planted, shapes, name, "asked", job, log);
    json_each(entry, json_get(shapes, "planted"))
        plant_canary(&planted, shapes, entry->string, "default", job, log);
    strlist_each(assignment, &planted)
        environment_set(env, assignment);
}

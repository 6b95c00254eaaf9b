#include "daemon/server/intake/discretion.h"

#include "daemon/server/config.h"
#include "daemon/server/store/record.h"
#include "policy/launch/literals.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"
#include "proto/given_url.h"

/* The daemon's own thread judges a stand-in report, so that has to be quick. */
#define MAX_DESCRIBED_BYTES (16 * KIB)

/* By the same reading that withholds such a secret from the report. */
static bool spells_out_secret(const struct job *job)
{
    struct evidence evidence = { 0 };
    struct strmap found = { 0 };

    cJSON *audit = json_new_object();
    job_describe(job, audit);
    *array_push(evidence.records, evidence.count) =
        (struct evidence_record){ "audit", .fields = audit };
    strlist_each(setting, &job->settings) {
        scoped_free char *name = xstrndup(setting, strcspn(setting, "="));
        cJSON *fields = json_new_object();
        json_put_string(fields, "name", name);
        json_put_string(fields, "value", setting + strlen(name) + 1);
        *array_push(evidence.records, evidence.count) =
            (struct evidence_record){ "setting", .fields = fields };
    }
    literals_find(&evidence, &found);
    bool any = found.count > 0;
    strmap_free_values(&found, free);
    evidence_free(&evidence);
    return any;
}

static bool url_may_hold_secret(const char *text)
{
    scoped_given_url struct given_url url = { 0 };
    struct error malformed;

    return strpbrk(text, "@?#") || given_url_parse(text, &url, &malformed) < 0 ||
           url.path_keys.count > 0;
}

bool discretion_holds_secret(const struct job *job)
{
    for (size_t i = 0; i < job->upstream.registry_count; i++)
        if (job->upstream.registries[i].authorization)
            return true;
    return job->real_env.count > 0 || job->headers.count > 0 || job->files[JOB_FILE_LIVE] >= 0 ||
           (job->upstream.proxy && strchr(job->upstream.proxy, '@')) ||
           (job->url && url_may_hold_secret(job->url)) || spells_out_secret(job);
}

static char *host_of(const char *url)
{
    scoped_free char *authority = config_authority(url);

    authority[strcspn(authority, "?#")] = '\0';
    return xstrdup(strchr(authority, '@') ? strrchr(authority, '@') + 1 : authority);
}

/* The program and the first operand: later arguments are the likeliest to hold a secret. */
static char *label_of(const struct job *job, bool cautious)
{
    const struct strlist *command = &job->command;

    if (command->count == 0)
        return job->url ? host_of(job->url) : xstrdup("a saved listing");
    const char *operand = command->count > 1 ? command->items[1] : "";
    if (str_in(operand, "-y", "--yes", "-m"))
        operand = command->count > 2 ? command->items[2] : "";
    bool shown = *operand && *operand != '-' && !strpbrk(operand, "=: ") && !cautious;
    return xformat("%s%s%s", command->items[0], shown ? " " : "", shown ? operand : "");
}

void discretion_describe(const struct job *job, bool secret, cJSON *request)
{
    bool spelt_out = secret && (job->url || spells_out_secret(job));
    scoped_free char *whole = label_of(job, spelt_out);
    scoped_free char *label = xstrndup(whole, utf8_head(slice_str(whole), JOB_LABEL_BYTES).len);
    scoped_free char *audit = json_text(json_get(request, "audit"), JSON_COMPACT);

    json_put_string(request, "label", label);
    json_put_bool(request, "holdsSecret", secret);
    if (!spelt_out && strlen(audit) <= MAX_DESCRIBED_BYTES)
        return;
    json_remove(request, "audit");
    cJSON *brief = json_put_object(request, "audit");
    json_put_string(brief, "target", job->url ? "url" : "command");
    json_put_string(json_put_array(brief, "command"), NULL, label);
    json_put_bool(brief, "sandboxed", true);
    json_put_string(brief, "probe", probe_mode_name(job->probe));
}

#include "daemon/server/intake/permits.h"

#include "daemon/common/quantity.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/domain.h"

/* Where the operator has set no ceiling, other users may ask for this many times the default. */
#define USUAL_HEADROOM 4
#define MAX_LIVE_FILE_BYTES (16 * MIB)

static int apply_ceilings(const struct config *config, bool is_owner, struct job *job,
                          struct error *err)
{
    struct job_limits ceilings = config->ceilings;

    for (const struct job_limit *limit = job_limit_table; limit->name; limit++) {
        int64_t *asked = job_limit_in(&job->limits, limit), most = *job_limit_in(&ceilings, limit);
        if (most == 0 && is_owner)
            continue;
        /* A time limit holds up only a worker, and the queue is fair. */
        if (most == 0)
            most = limit_unit(limit) == UNIT_MILLISECONDS ? 3600000 : USUAL_HEADROOM * limit->usual;
        if (*asked <= most)
            continue;
        scoped_free char *ceiling = quantity_text(most, limit_unit(limit));
        if (*asked != limit->usual)
            return failure(err, EPERM, "this daemon allows --%s of at most %s", limit_option(limit),
                           ceiling);
        *asked = most;
    }
    return 0;
}

static bool is_listed(const char *host, const struct strlist *domains)
{
    strlist_each(domain, domains)
        if (domain_holds(domain, host))
            return true;
    return false;
}

static int check_live(const struct config *config, bool is_owner, const struct job *job,
                      struct error *err)
{
    scoped_strlist struct strlist named = { 0 };

    if (config->live == LIVE_FOR_NOBODY || (config->live == LIVE_FOR_OWNER && !is_owner))
        return failure(err, EPERM,
                       "this daemon doesn't lend its network to you, so it takes no %s; its "
                       "operator can allow that with live-network",
                       job->url ? "--url" : "--network live");
    if (job->network != NETWORK_LIVE || config->live_hosts.count == 0)
        return 0;
    strlist_extend(&named, &job->allow_hosts);
    job_secret_hosts(job, NULL, &named);
    strlist_each(host, &named)
        if (!is_listed(host, &config->live_hosts))
            return failure(err, EPERM, "%s is not among this daemon's live-hosts", host);
    return 0;
}

static int check_registries(const struct config *config, const struct job *job, struct error *err)
{
    for (size_t i = 0; config->registries.count > 0 && i < job->upstream.registry_count; i++) {
        scoped_free char *authority = config_authority(job->upstream.registries[i].url);
        scoped_free char *allowed = strlist_join(&config->registries, ", ");
        if (!strlist_has(&config->registries, authority))
            return failure(err, EPERM, "the registry %s is not among this daemon's registries (%s)",
                           authority, allowed);
    }
    return 0;
}

static void replace_text(char **text, const char *by)
{
    free(*text);
    *text = by ? xstrdup(by) : NULL;
}

static int replace_live_proxy(const struct config *config, int *file, struct error *err)
{
    scoped_buf struct buf text = { 0 };
    scoped_json cJSON *given = NULL, *settings = json_new_object();

    if (memfile_read(*file, MAX_LIVE_FILE_BYTES, &text, err) < 0 ||
        json_parse(buf_slice(&text), NULL, &given, err) < 0)
        return failure(err, EINVAL, "the job's live settings can't be read");
    (void)json_put(settings, "secrets", json_copy(json_get(given, "secrets")));
    json_put_string(settings, "caPem", json_get_string(given, "caPem"));
    json_put_string(settings, "httpProxy", config->proxy);
    json_put_string(settings, "httpsProxy", config->proxy);
    json_put_string(settings, "noProxy", config->no_proxy);
    scoped_free char *printed = json_text(settings, JSON_COMPACT);
    fd_drop(file);
    return memfile_create(slice_str(printed), file, err);
}

/* A proxy of the client's choice would be a way round a list of hosts. */
static int apply_proxy(const struct config *config, struct job *job, struct error *err)
{
    if (!config->proxy && config->registries.count + config->live_hosts.count == 0)
        return 0;
    replace_text(&job->upstream.proxy, config->proxy);
    replace_text(&job->upstream.no_proxy, config->no_proxy);
    return job->network == NETWORK_LIVE
               ? replace_live_proxy(config, &job->files[JOB_FILE_LIVE], err)
               : 0;
}

int permits_apply(const struct config *config, uid_t submitter, struct job *job, struct error *err)
{
    bool is_owner = submitter == getuid();

    if (!job->sandboxed)
        return failure(err, EPERM, "a daemon never runs a server outside the sandbox");
    if (((job->network == NETWORK_LIVE || job->url) &&
         check_live(config, is_owner, job, err) < 0) ||
        check_registries(config, job, err) < 0 || apply_ceilings(config, is_owner, job, err) < 0)
        return pass_on(err);
    strlist_free(&job->reachable);
    strlist_extend(&job->reachable, &config->live_hosts);
    return apply_proxy(config, job, err);
}

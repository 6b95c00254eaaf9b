#include "daemon/cli/batch/target.h"

#include <strings.h>
#include <unistd.h>

#include "daemon/cli/options/table.h"
#include "daemon/common/endpoint.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "proto/base/variables.h"

static size_t origin_length(const char *url)
{
    const char *host = strstr(url, "//") + 2;
    return (size_t)(host - url) + strcspn(host, "/?");
}

int target_check_all(const struct options *options, const struct roster *roster, struct error *err)
{
    const char *first = NULL;

    if (!options->job.sandboxed && options->socket)
        return failure(err, EINVAL, "--no-sandbox never goes to a daemon, so it takes no --socket");
    for (size_t i = 0; options->job.headers.count > 0 && i < roster->count; i++) {
        const struct server_entry *entry = &roster->entries[i];
        if (!entry->url || entry->error || entry->disabled)
            continue;
        first = first ?: entry->url;
        if (origin_length(first) != origin_length(entry->url) ||
            strncasecmp(first, entry->url, origin_length(first)) != 0)
            return failure(err, EINVAL,
                           "--header-env would give one credential to several origins; audit "
                           "each in a batch of its own");
    }
    return 0;
}

static int change_folder(struct options *options, const char *folder, struct error *err)
{
    scoped_free char *current = getcwd(NULL, 0) ?: xstrdup("/");
    const char **paths[] = { &options->dir, &options->ca_file, &options->evidence,
                             &options->socket };

    if (options->job.sandboxed)
        options->socket = endpoint_chosen(options->socket);
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        if (*paths[i])
            *paths[i] = path_resolve(current, *paths[i]);
    for (size_t i = 0; i < options->mounts.count; i++)
        options->mounts.items[i] = path_resolve(current, options->mounts.items[i]);
    return chdir(folder) < 0 ? failure(err, errno, "cannot work in %s: %m", folder) : 0;
}

/* What the command line says of a variable wins over the config. */
static bool is_given(const struct job *job, const char *variable)
{
    scoped_free char *name = xstrndup(variable, strcspn(variable, "="));

    return environment_get(&job->settings, name) || environment_get(&job->real_env, name) ||
           strlist_has(&job->canaries, name);
}

static bool has_real_secret(const struct job *job, const char *variable)
{
    scoped_free char *start = xformat("%.*s@", (int)strcspn(variable, "="), variable);

    strlist_each(secret, &job->secrets)
        if (str_starts(secret, start))
            return true;
    return false;
}

static int take_command(struct options *options, const struct server_entry *entry,
                        struct error *err)
{
    struct job *job = &options->job;
    char *const *word = entry->command.items;

    /* Configs that are shared with Windows start npx through its shell. */
    if (entry->command.count > 2 && str_in(word[0], "cmd", "cmd.exe") &&
        str_in(word[1], "/c", "/C"))
        word += 2;
    for (; *word; word++)
        strlist_add(&job->command, *word);
    strlist_each(setting, &entry->settings)
        if (!is_given(job, setting) && !has_real_secret(job, setting))
            strlist_add(&job->settings, setting);
    strlist_each(name, &entry->canaries)
        if (!is_given(job, name))
            strlist_add(&job->canaries, name);
    strlist_free(&job->headers);
    return entry->cwd ? change_folder(options, entry->cwd, err) : 0;
}

int target_take(struct options *options, const struct server_entry *entry, struct error *err)
{
    strlist_extend(&options->job.config_secrets, &entry->literal_places);
    if (entry->url)
        options->job.url = xstrdup(entry->url);
    else if (take_command(options, entry, err) < 0)
        return pass_on(err);
    if (options->job.transport == TRANSPORT_DETECTED && entry->speaks_sse)
        options->job.transport = TRANSPORT_SSE;
    return target_settle(options, err);
}

#include "daemon/cli/plan/python_install.h"

#include "daemon/cli/plan/index_url.h"
#include "daemon/cli/plan/own_tools.h"
#include "daemon/cli/plan/route.h"
#include "daemon/cli/plan/script.h"
#include "daemon/cli/plan/steering.h"
#include "daemon/cli/plan/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

void python_settings_free(struct python_settings *settings)
{
    free(settings->index);
    strlist_free(&settings->extra_indexes);
    strlist_free(&settings->find_links);
    strlist_free(&settings->insecure_hosts);
    free(settings->proxy);
    free(settings->no_proxy);
    free(settings->certificates);
}

static char *local_path(const struct runner *runner, const char *location)
{
    if (str_starts(location, "file://"))
        return percent_decoded(slice_str(location + strlen("file://")));
    if (str_starts(location, "~/") && runner->runtime->layout->home)
        return path_resolve(runner->runtime->layout->home, location + 2);
    return path_resolve(runner->real_cwd, location);
}

/* An index keeps its files beside its pages, so its credential also serves the rest of the origin,
 * apart from other indexes there. */
static int add_index(struct runner *runner, const char *option, const char *location,
                     struct error *err)
{
    struct job *job = runner->job;
    struct index_url url;

    if (index_url_parse(location, runner->runtime->layout->home, &url)) {
        strlist_add_owned(&job->install.options, xformat("%s=%s%s", option, url.origin, url.path));
        if (url.authorization)
            *array_push(job->upstream.registries, job->upstream.registry_count) =
                (struct job_registry){
                    NULL, xformat("%s%.*s", url.origin, (int)strcspn(url.path, "?#"), url.path),
                    xstrdup(url.authorization)
                };
        *array_push(job->upstream.registries, job->upstream.registry_count) =
            (struct job_registry){ NULL, url.origin, url.authorization };
        return 0;
    }
    if (strstr(location, "://") && !str_starts(location, "file://"))
        return failure(err, EINVAL, "an index's URL is neither http, https nor file");
    scoped_free char *path = local_path(runner, location);
    /* Both managers pass over a folder of links that isn't there. */
    if (str_eq(option, "--find-links") && !is_folder(path, NULL) && !is_file(path, NULL))
        return 0;
    if (steering_check_local_index(runner, path, err) < 0)
        return pass_on(err);
    if (layout_mount(runner->runtime->layout, path, MOUNT_EXTRA, err) < 0)
        return failure_in(err, "a local index");
    strlist_add_owned(&job->install.options, xformat("%s=%s", option, path));
    return 0;
}

static bool is_listed(const struct strlist *hosts, const char *origin)
{
    const char *authority = strstr(origin, "//") + 2;
    scoped_free char *host = xstrndup(authority, strcspn(authority, ":"));
    return strlist_has(hosts, origin) || strlist_has(hosts, authority) || strlist_has(hosts, host);
}

/* The gateway has one switch for certificate checks, so every index must be exempt. */
static void exempt_hosts(struct job *job, const struct strlist *hosts)
{
    size_t secure = 0, exempt = 0;

    for (size_t i = 0; i < job->upstream.registry_count; i++) {
        const char *origin = job->upstream.registries[i].url;
        bool listed = is_listed(hosts, origin);
        secure += str_starts(origin, "https:");
        exempt += listed && str_starts(origin, "https:");
        if (listed && str_starts(origin, "http:"))
            strlist_add_owned(&job->install.options,
                              xformat("--trusted-host=%s", origin + strlen("http://")));
    }
    job->upstream.insecure = exempt > 0 && exempt == secure;
}

int python_install_settings(struct runner *runner, const struct python_settings *settings,
                            struct error *err)
{
    struct job *job = runner->job;

    if (settings->no_index)
        strlist_add(&job->install.options, "--no-index");
    else if (add_index(runner, "--index-url", settings->index, err) < 0)
        return pass_on(err);
    strlist_each(index, &settings->extra_indexes)
        if (!settings->no_index && add_index(runner, "--extra-index-url", index, err) < 0)
            return pass_on(err);
    strlist_each(links, &settings->find_links)
        if (add_index(runner, "--find-links", links, err) < 0)
            return pass_on(err);
    exempt_hosts(job, &settings->insecure_hosts);
    route_set_proxy(&job->upstream, settings->index, settings->proxy, settings->no_proxy);
    return settings->certificates && is_file(settings->certificates, NULL)
               ? route_trust(&job->upstream, settings->certificates, err)
               : 0;
}

/* "name@1.0" and "name@latest" as requirements. "name@URL" is one already. */
static char *as_requirement(const char *spec)
{
    const char *at = strchr(spec, '@');
    if (!at || strpbrk(spec, ":/") || at == spec)
        return xstrdup(spec);
    return str_eq(at, "@latest") ? xstrndup(spec, (size_t)(at - spec))
                                 : xformat("%.*s==%s", (int)(at - spec), spec, at + 1);
}

static int add_package(struct runner *runner, const char *spec, struct error *err)
{
    struct job_install *install = &runner->job->install;
    scoped_free char *requirement = as_requirement(spec);
    const char *exact = strstr(requirement, "==");

    install->pinned &= exact && !strchr(exact, '*');
    if (str_starts(spec, "file://") || (!strchr(spec, ':') && str_ends(spec, ".whl"))) {
        scoped_free char *path = local_path(runner, spec);
        if (str_ends(path, ".whl") &&
            layout_mount(runner->runtime->layout, path, MOUNT_RUNTIME, err) < 0)
            return failure_in(err, "%s's package", runner->name);
        strlist_add(&install->packages, path);
    } else {
        strlist_add(&install->packages, requirement);
    }
    return 0;
}

int python_install_packages(struct runner *runner, const char *from, const struct strlist *with,
                            struct error *err)
{
    struct job_install *install = &runner->job->install;
    const char *command = *runner->words;

    if (!command)
        return failure(err, EINVAL, "%s is given nothing to run", runner->name);
    runner->words++;
    install->pinned = true;
    if (from)
        install->program = xstrdup(command);
    else if (!strchr(command, '/') && !str_ends(command, ".whl"))
        install->program = xstrndup(command, strspn(command, NAME_CHARACTERS));

    /* `uvx --with PACKAGE python ...` has no package of that name. */
    if ((from || with->count == 0 || !is_python(command)) &&
        add_package(runner, from ?: command, err) < 0)
        return pass_on(err);
    strlist_each(spec, with)
        if (add_package(runner, spec, err) < 0)
            return pass_on(err);
    runner_pass_arguments(runner);
    return 0;
}

/* It runs while the gateway is open, when a venv's .pth files must not. */
int python_install_interpreter(struct runner *runner, const char *path, struct error *err)
{
    scoped_free char *real = realpath(path, NULL);
    scoped_free char *own = real ? own_tool_find(runner->runtime, real) : NULL;

    if (!own)
        return failure(err, ENOENT, "the Python %s %s", path,
                       real ? "belongs to the audited project; name another with --python"
                            : "doesn't exist");
    runtime_add(runner->runtime, own);
    runner->job->install.python = ptr_move(own);
    return 0;
}

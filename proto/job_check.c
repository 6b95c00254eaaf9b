/* Which values a job may hold. The client runs these checks too, so the messages are for users, and
 * they never quote a value that may be a secret. */
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "proto/base/strmap.h"
#include "proto/job.h"

#define MAX_LINKS 1024
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static bool is_kernel_path(const char *path)
{
    return path_within(path, "/proc") || path_within(path, "/sys") || path_within(path, "/dev");
}

static bool is_system_folder(const char *path)
{
    return str_in(path, "/", "/tmp", "/var", "/var/tmp", "/root", "/root/.local", "/usr", "/bin",
                  "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/run", "/run/media");
}

bool job_mount_is_forbidden(const char *path)
{
    return is_kernel_path(path) || is_system_folder(path) || str_eq(path, "/home") ||
           path_within(path, "/etc") || path_within(path, "/var/run") ||
           (path_within(path, "/run") && !path_within(path, "/run/media"));
}

bool job_link_is_forbidden(const char *path)
{
    return is_kernel_path(path) || is_system_folder(path) || path_within(path, "/usr") ||
           (path_within(path, "/etc") && !str_starts(path, "/etc/alternatives/"));
}

static int check_path(const char *path, const char *what, struct error *err)
{
    scoped_free char *normal = path ? path_resolve("/", path) : NULL;
    if (path && (!str_eq(path, normal) || strlen(path) >= PATH_MAX))
        return failure(err, EINVAL, "%s is not a plain absolute path: %s", what, path);
    return 0;
}

static int check_descriptor(const struct job_mount *mount, struct error *err)
{
    struct stat st;
    struct statfs fs;
    if (fstat(mount->fd, &st) < 0 || fstatfs(mount->fd, &fs) < 0)
        return failure(err, errno, "cannot examine %s: %m", mount->path);
    if (fs.f_type == PROC_SUPER_MAGIC || fs.f_type == SYSFS_MAGIC ||
        fs.f_type == CGROUP_SUPER_MAGIC || fs.f_type == CGROUP2_SUPER_MAGIC)
        return failure(err, EINVAL, "%s is on one of the kernel's file systems", mount->path);
    if (!S_ISDIR(st.st_mode) && (mount->role == MOUNT_PROJECT || mount->role == MOUNT_PACKAGES))
        return failure(err, ENOTDIR, "%s is not a folder", mount->path);
    if (!S_ISDIR(st.st_mode) && !S_ISREG(st.st_mode))
        return failure(err, EINVAL, "%s is neither a folder nor a regular file", mount->path);
    return 0;
}

static int check_mounts(const struct job *job, struct error *err)
{
    if (job->mount_count > JOB_MAX_MOUNTS)
        return failure(err, E2BIG, "the job needs %zu mounts; the limit is %d", job->mount_count,
                       JOB_MAX_MOUNTS);
    size_t projects = 0;
    for (size_t i = 0; i < job->mount_count; i++) {
        const struct job_mount *mount = &job->mounts[i];
        if (check_path(mount->path, "a mount", err) < 0 || check_descriptor(mount, err) < 0)
            return -EINVAL;
        if (job_mount_is_forbidden(mount->path))
            return failure(err, EPERM, "%s is never mounted in the sandbox", mount->path);
        if (mount->role == MOUNT_PROJECT && ++projects > 1)
            return failure(err, EINVAL, "the job has a second project, %s", mount->path);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (path_within(job->mounts[earlier].path, mount->path))
                return failure(err, EINVAL, "the mount %s would hide an earlier one", mount->path);
    }
    return 0;
}

/* A mount or link below a link would be made wherever that link leads. */
static bool link_overlaps(const struct job *job, const struct job_link *link)
{
    for (size_t i = 0; i < job->mount_count; i++)
        if (path_within(job->mounts[i].path, link->path) ||
            path_within(link->path, job->mounts[i].path))
            return true;
    for (size_t i = 0; i < job->link_count; i++)
        if (&job->links[i] != link && path_within(job->links[i].path, link->path))
            return true;
    return path_within(job->cwd, link->path);
}

static int check_links(const struct job *job, struct error *err)
{
    if (job->link_count > MAX_LINKS)
        return failure(err, E2BIG, "the job has over %d links", MAX_LINKS);
    for (size_t i = 0; i < job->link_count; i++) {
        const struct job_link *link = &job->links[i];
        if (check_path(link->path, "a link", err) < 0)
            return -EINVAL;
        if (!link->target[0] || strlen(link->target) >= PATH_MAX)
            return failure(err, EINVAL, "the link %s has no usable target", link->path);
        if (job_link_is_forbidden(link->path) || link_overlaps(job, link))
            return failure(err, EPERM, "no link may be made at %s", link->path);
    }
    return 0;
}

static int check_variables(const struct strlist *list, bool with_values, struct strmap *seen,
                           struct error *err)
{
    strlist_each(entry, list) {
        size_t len = strcspn(entry, "=");
        scoped_free char *name = xstrndup(entry, len);
        if (len == 0 || len > 255 || strspn(name, ALPHANUMERIC "_.-") != len)
            return failure(err, EINVAL, "'%.60s' is not a variable's name", name);
        if (with_values != (entry[len] == '='))
            return failure(err, EINVAL, "the variable %s %s", name,
                           with_values ? "has no value" : "is a canary, and takes no value");
        if (!strmap_add(seen, name))
            return failure(err, EINVAL, "the variable %s is given twice", name);
    }
    return 0;
}

static int check_environment(const struct job *job, struct error *err)
{
    scoped_strmap struct strmap runtime = { 0 };
    scoped_strmap struct strmap given = { 0 };
    if (check_variables(&job->runtime_env, true, &runtime, err) < 0 ||
        check_variables(&job->settings, true, &given, err) < 0 ||
        check_variables(&job->real_env, true, &given, err) < 0)
        return -EINVAL;
    return check_variables(&job->canaries, false, &given, err);
}

char *job_host_as_written(const char *text)
{
    char *host = str_lower(xstrdup(str_starts(text, "*.") ? text + 2 : text));

    if (str_ends(host, "."))
        host[strlen(host) - 1] = '\0';
    return host;
}

bool job_host_is_valid(const char *host)
{
    size_t len = strlen(host);
    bool has_port = strchr(host, ':') && strchr(host, ':') == strrchr(host, ':');

    return len > 0 && len <= 253 && strspn(host, ALPHANUMERIC "_.-:") == len && !has_port &&
           host[0] != '.' && !strstr(host, "..");
}

static int check_hosts(const struct strlist *hosts, struct error *err)
{
    strlist_each(host, hosts)
        if (!job_host_is_valid(host))
            return failure(err, EINVAL, "'%.100s' is not a host name or address", host);
    return 0;
}

static int check_network(const struct job *job, struct error *err)
{
    scoped_strlist struct strlist hosts = { 0 };

    if ((job->network == NETWORK_LIVE) != (job->files[JOB_FILE_LIVE] >= 0) ||
        (job->network == NETWORK_REPLAY) != (job->files[JOB_FILE_REPLAY] >= 0))
        return failure(err, EINVAL, "the job's files don't suit its network");
    if (job->network != NETWORK_SINK && !job->sandboxed)
        return failure(err, EINVAL, "only the sandbox has a live or replayed network");
    strlist_each(secret, &job->secrets) {
        scoped_free char *name = xstrndup(secret, strcspn(secret, "@"));
        if (!strchr(secret, '@') || !strlist_has(&job->canaries, name))
            return failure(err, EINVAL, "the secret %.60s lacks a host or a canary", name);
    }
    job_secret_hosts(job, NULL, &hosts);
    return check_hosts(&hosts, err);
}

static bool has_control(const char *text)
{
    for (; text && *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7f)
            return true;
    return false;
}

static int check_registry(const struct job_registry *registry, struct error *err)
{
    const char *url = registry->url;
    if (!str_starts(url, "https://") && !str_starts(url, "http://"))
        return failure(err, EINVAL, "a registry's URL is neither http nor https");
    const char *host = strstr(url, "//") + 2;
    size_t len = strcspn(host, "/");
    if (len == 0 || memchr(host, '@', len) || has_control(url) || strpbrk(url, " \\?#"))
        return failure(err, EINVAL, "a registry's URL is malformed or holds credentials");
    const char *scope = registry->scope;
    if (scope &&
        (scope[0] != '@' || !scope[1] || scope[1 + strspn(scope + 1, ALPHANUMERIC "_.-~")]))
        return failure(err, EINVAL, "'%.100s' is not a package scope", scope);
    if (has_control(registry->authorization))
        return failure(err, EINVAL, "the credentials for %s hold a control character", url);
    return 0;
}

static int check_upstream(const struct job_upstream *upstream, struct error *err)
{
    for (size_t i = 0; i < upstream->registry_count; i++)
        if (check_registry(&upstream->registries[i], err) < 0)
            return -EINVAL;
    if (has_control(upstream->proxy) || has_control(upstream->no_proxy))
        return failure(err, EINVAL, "the proxy settings hold a control character");
    return 0;
}

static int check_launch(const struct job *job, struct error *err)
{
    const struct job_install *install = &job->install;
    if (!job_starts_server(job))
        return job->command.count + job->argv.count + job->mount_count == 0 && !install->installer
                   ? 0
                   : failure(err, EINVAL, "the job has both %s and a command",
                             job->url ? "a URL" : "a saved file to judge");
    if (job->command.count == 0 || (!install->installer && job->argv.count == 0))
        return failure(err, EINVAL, "the job has no command");
    if (!install->installer != (install->packages.count == 0))
        return failure(err, EINVAL, "an install needs both an installer and packages");
    if (install->installer && !job->sandboxed)
        return failure(err, EINVAL, "packages are installed only in the sandbox");
    if (install->manager && !str_in(install->manager, "npm", "uv", "pip"))
        return failure(err, EINVAL, "'%.100s' is not a known package manager", install->manager);
    if (str_in(install->manager, "uv", "pip") && !install->python)
        return failure(err, EINVAL, "an install by %s needs a Python", install->manager);
    strlist_each(spec, &install->packages)
        if (!spec[0] || spec[0] == '-' || has_control(spec))
            return failure(err, EINVAL, "'%.100s' is not a package", spec);
    if (check_path(job->cwd, "the working folder", err) < 0 ||
        check_path(job->package, "the package", err) < 0 ||
        check_path(install->python, "the Python", err) < 0 ||
        check_path(install->cache_path, "the cache", err) < 0 ||
        check_path(install->installer, "the installer", err) < 0)
        return -EINVAL;
    if (job->cwd && job->sandboxed && is_kernel_path(job->cwd))
        return failure(err, EPERM, "%s can't be the working folder", job->cwd);
    return 0;
}

static int check_limits(struct job_limits limits, struct error *err)
{
    for (const struct job_limit *limit = job_limit_table; limit->name; limit++) {
        int64_t value = *job_limit_in(&limits, limit);
        if (value < limit->least || value > limit->most)
            return failure(err, ERANGE, "the limit %s must be from %lld to %lld", limit->name,
                           (long long)limit->least, (long long)limit->most);
    }
    return 0;
}

/* Reading anything else could block, or be made to read with the worker's rights. */
static int check_files(const struct job *job, struct error *err)
{
    for (enum job_file file = 0; file < JOB_FILE_COUNT; file++) {
        int seals = job->files[file] < 0 ? F_SEAL_WRITE : fcntl(job->files[file], F_GET_SEALS);
        if (seals < 0 || !(seals & F_SEAL_WRITE))
            return failure(err, EINVAL, "the %s is not a sealed memory file", job_file_name(file));
    }
    return 0;
}

int job_check(const struct job *job, struct error *err)
{
    if (check_launch(job, err) < 0 || check_files(job, err) < 0 || check_mounts(job, err) < 0 ||
        check_links(job, err) < 0 || check_environment(job, err) < 0 ||
        check_hosts(&job->allow_hosts, err) < 0 || check_upstream(&job->upstream, err) < 0 ||
        check_limits(job->limits, err) < 0 || check_network(job, err) < 0 ||
        job_check_remote(job, err) < 0)
        return pass_on(err);
    if (job->fail_on && !str_in(job->fail_on, "critical", "warning", "low"))
        return failure(err, EINVAL, "'%.60s' is not critical, warning or low", job->fail_on);
    return 0;
}

/* npm is asked where its files are and what its defaults are. The files are then read here, because
 * npm keeps credentials, and any value that looks like one, out of its answer. */
#include "daemon/cli/plan/npm_config.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "daemon/cli/plan/npmrc.h"
#include "daemon/common/process.h"
#include "proto/base/fd.h"

#define NPM_PATIENCE_S 30
#define MAX_CERTIFICATE_BYTES (768 * KIB)

static bool is_audited(const struct runtime *runtime, const char *folder)
{
    scoped_free char *real = realpath(folder, NULL);
    const struct job *job = runtime->layout->job;
    for (size_t i = 0; i < job->mount_count; i++)
        if (job->mounts[i].role <= MOUNT_PACKAGES && path_within(real, job->mounts[i].path))
            return true;
    return !real || strstr(folder, "/node_modules/") || str_eq(real, runtime->cwd);
}

/* This npm runs on the host, so neither it nor its Node may come from the audited project, as they
 * would through node_modules/.bin or a relative folder on PATH. */
static int find_own_npm(const struct runtime *runtime, struct strlist *argv, struct strlist *env,
                        struct error *err)
{
    struct runtime own = { .cwd = "/" };
    scoped_strlist struct strlist folders = { 0 };
    split_words(getenv("PATH"), ":", &folders);
    split_words("/usr/local/bin:/usr/bin", ":", &folders);
    strlist_each(folder, &folders)
        if (folder[0] == '/' && !is_audited(runtime, folder))
            strlist_add(&own.search, folder);
    scoped_free char *npm = runtime_find(&own, "npm");
    scoped_free char *path = strlist_join(&own.search, ":");
    runtime_free(&own);
    if (!npm)
        return failure(err, ENOENT, "there is no npm on PATH, apart from the audited project's");
    strlist_add(argv, npm);
    strlist_add_owned(env, xformat("PATH=%s", path));
    for (char **variable = environ; *variable; variable++)
        if (!str_starts(*variable, "PATH=") && !str_starts(*variable, "NODE_OPTIONS="))
            strlist_add(env, *variable);
    return 0;
}

static int run_for_output(const struct strlist *argv, const struct strlist *env, struct buf *out,
                          struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return failure(err, errno, "cannot make a socket: %m");
    scoped_fd int ours = ends[0];
    scoped_fd int theirs = ends[1];
    struct timeval patience = { .tv_sec = NPM_PATIENCE_S };
    (void)setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    pid_t pid;
    if (process_spawn(argv->items, env->items, theirs, STDOUT_FILENO, false, &pid, err) < 0)
        return pass_on(err);
    fd_drop(&theirs);
    if (fd_read_all(ours, 4 * MIB, out) < 0)
        (void)kill(-pid, SIGKILL);
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    scoped_free char *end = process_describe_end(status);
    return status ? failure(err, EIO, "`%s config list` %s", argv->items[0], end) : 0;
}

static int ask_npm(const struct runtime *runtime, const struct strlist *overrides,
                   struct npmrc *npmrc, struct error *err)
{
    static const char *const wanted[] = { "registry", "userconfig", "globalconfig",
                                          "cafile",   "proxy",      "https-proxy" };
    scoped_strlist struct strlist argv = { 0 };
    scoped_strlist struct strlist env = { 0 };
    if (find_own_npm(runtime, &argv, &env, err) < 0)
        return -ENOENT;
    /* Global mode ignores any project's file. The rest keeps npm from writing or calling out. */
    split_words("config list --json --global --no-update-notifier --logs-max=0 --cache=/dev/null",
                " ", &argv);
    strlist_each(setting, overrides)
        if (str_starts(setting, "userconfig=") || str_starts(setting, "globalconfig="))
            strlist_add_owned(&argv, xformat("--%s", setting));
    scoped_buf struct buf output = { 0 };
    scoped_json cJSON *answer = NULL;
    if (run_for_output(&argv, &env, &output, err) < 0 ||
        json_parse(buf_slice(&output), NULL, &answer, err) < 0)
        return pass_on(err);
    for (size_t i = 0; i < ARRAY_LEN(wanted); i++)
        if (json_get_string(answer, wanted[i]))
            npmrc_set(npmrc, wanted[i], json_get_string(answer, wanted[i]));
    return 0;
}

static char *path_setting(const struct runtime *runtime, const char *value)
{
    const char *home = runtime->layout->home;
    return !value                            ? NULL
           : str_starts(value, "~/") && home ? path_resolve(home, value + 2)
                                             : path_resolve("/", value);
}

static int add_file(struct npmrc *npmrc, const char *path, struct error *err)
{
    scoped_buf struct buf text = { 0 };
    if (!path || !is_file(path, NULL))
        return 0;
    if (file_read(AT_FDCWD, path, MIB, &text, err) < 0)
        return pass_on(err);
    return npmrc_add_file(npmrc, buf_slice(&text), err) < 0 ? failure_in(err, "%s", path) : 0;
}

static const char *first_variable(const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            return value;
    }
    return NULL;
}
#define FIRST_VARIABLE(...) first_variable((const char *const[]){ __VA_ARGS__, NULL })

static void set_proxy(const struct npmrc *npmrc, struct job_upstream *upstream)
{
    const char *proxy = npmrc_get(npmrc, "https-proxy");
    if (!proxy || str_eq(proxy, "false"))
        proxy = npmrc_get(npmrc, "proxy");
    if (!proxy && !str_starts(npmrc_get(npmrc, "registry"), "http:"))
        proxy = FIRST_VARIABLE("https_proxy", "HTTPS_PROXY");
    if (!proxy)
        proxy = FIRST_VARIABLE("http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY");
    if (!proxy || str_eq(proxy, "false"))
        return;
    upstream->proxy = xstrdup(proxy);
    const char *exceptions = npmrc_get(npmrc, "noproxy");
    scoped_strlist struct strlist hosts = { 0 };
    split_words(exceptions ? exceptions : FIRST_VARIABLE("no_proxy", "NO_PROXY"), ", \n", &hosts);
    upstream->no_proxy = hosts.count > 0 ? strlist_join(&hosts, ",") : NULL;
}

static const char *system_bundle(void)
{
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem",
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < ARRAY_LEN(bundles); i++)
        if (is_file(bundles[i], NULL))
            return bundles[i];
    return NULL;
}

/* `cafile` and `ca` replace the usual certificates; NODE_EXTRA_CA_CERTS adds to them. Like npm and
 * Node, this passes over a file that doesn't exist. */
static int set_certificates(const struct runtime *runtime, const struct npmrc *npmrc,
                            struct job_upstream *upstream, struct error *err)
{
    scoped_free char *file = path_setting(runtime, npmrc_get(npmrc, "cafile"));
    const char *extra = FIRST_VARIABLE("NODE_EXTRA_CA_CERTS");
    const char *files[2] = { 0 };
    scoped_buf struct buf pem = { 0 };
    if (file && is_file(file, NULL)) {
        files[0] = file;
    } else if (npmrc_get(npmrc, "ca")) {
        for (const char *c = npmrc_get(npmrc, "ca"); *c; c++)
            buf_add_char(&pem, (char)(str_starts(c, "\\n") && c++ ? '\n' : *c));
    } else if (extra && is_file(extra, NULL)) {
        files[0] = extra;
        files[1] = str_eq(extra, system_bundle()) ? NULL : system_bundle();
    }
    for (size_t i = 0; i < ARRAY_LEN(files) && files[i]; i++) {
        if (file_read(AT_FDCWD, files[i], MAX_CERTIFICATE_BYTES, &pem, err) < 0)
            return pass_on(err);
        buf_add_char(&pem, '\n');
    }
    upstream->ca_pem = pem.len > 0 ? buf_take(&pem) : NULL;
    upstream->insecure = str_eq(npmrc_get(npmrc, "strict-ssl"), "false");
    return 0;
}

static int read_settings(const struct runtime *runtime, const struct strlist *overrides,
                         struct npmrc *npmrc, struct error *err)
{
    npmrc_set(npmrc, "userconfig", "~/.npmrc");
    npmrc_add_environment(npmrc, environ);
    if (ask_npm(runtime, overrides, npmrc, err) < 0)
        return pass_on(err);
    scoped_free char *global = path_setting(runtime, npmrc_get(npmrc, "globalconfig"));
    scoped_free char *user = path_setting(runtime, npmrc_get(npmrc, "userconfig"));
    if (add_file(npmrc, global, err) < 0 || add_file(npmrc, user, err) < 0)
        return pass_on(err);
    npmrc_add_environment(npmrc, environ);
    strlist_each(setting, overrides) {
        scoped_free char *key = xstrndup(setting, strcspn(setting, "="));
        npmrc_set(npmrc, key, setting + strlen(key) + 1);
    }
    return npmrc_get(npmrc, "registry") ? 0 : failure(err, ENOENT, "they name no registry");
}

int npm_config_read(const struct runtime *runtime, const struct strlist *overrides,
                    struct job_upstream *ret, struct error *err)
{
    __attribute__((cleanup(npmrc_free))) struct npmrc npmrc = { 0 };
    if (read_settings(runtime, overrides, &npmrc, err) < 0 ||
        set_certificates(runtime, &npmrc, ret, err) < 0)
        return failure_in(err, "cannot learn npm's settings");
    npmrc_registries(&npmrc, ret);
    set_proxy(&npmrc, ret);
    return 0;
}

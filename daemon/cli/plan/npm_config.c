/* npm is asked where its files are and what its defaults are. The files are then read here, because
 * npm keeps credentials, and any value that looks like one, out of its answer. */
#include "daemon/cli/plan/npm_config.h"

#include <fcntl.h>

#include "daemon/cli/plan/npmrc.h"
#include "daemon/cli/plan/own_tools.h"
#include "daemon/cli/plan/route.h"
#include "daemon/cli/plan/text.h"
#include "proto/base/fd.h"

static int ask_npm(const struct runtime *runtime, const struct strlist *overrides,
                   struct npmrc *npmrc, struct error *err)
{
    static const char *const wanted[] = { "registry", "userconfig", "globalconfig",
                                          "cafile",   "proxy",      "https-proxy" };
    scoped_strlist struct strlist argv = { 0 };
    char *npm = own_tool_find(runtime, "npm");
    if (!npm)
        return failure(err, ENOENT, "there is no npm on PATH, apart from the audited project's");
    strlist_add_owned(&argv, npm);
    /* Global mode ignores any project's file. The rest keeps npm from writing or calling out. */
    split_words("config list --json --global --no-update-notifier --logs-max=0 --cache=/dev/null",
                " ", &argv);
    strlist_each(setting, overrides)
        if (str_starts(setting, "userconfig=") || str_starts(setting, "globalconfig="))
            strlist_add_owned(&argv, xformat("--%s", setting));
    scoped_buf struct buf output = { 0 };
    scoped_json cJSON *answer = NULL;
    if (own_tool_run(runtime, &argv, NULL, &output, err) < 0 ||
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

static void set_proxy(const struct npmrc *npmrc, struct job_upstream *upstream)
{
    const char *proxy = npmrc_get(npmrc, "https-proxy");
    if (!proxy || str_eq(proxy, "false"))
        proxy = npmrc_get(npmrc, "proxy");
    route_set_proxy(upstream, npmrc_get(npmrc, "registry"), proxy, npmrc_get(npmrc, "noproxy"));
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
    const char *extra = first_variable("NODE_EXTRA_CA_CERTS");
    const char *files[2] = { 0 };
    scoped_buf struct buf pem = { 0 };
    if (file && is_file(file, NULL)) {
        files[0] = file;
    } else if (npmrc_get(npmrc, "ca")) {
        for (const char *c = npmrc_get(npmrc, "ca"); *c; c++)
            buf_add_char(&pem, (char)(str_starts(c, "\\n") && c++ ? '\n' : *c));
        upstream->ca_pem = buf_take(&pem);
    } else if (extra && is_file(extra, NULL)) {
        files[0] = extra;
        files[1] = str_eq(extra, system_bundle()) ? NULL : system_bundle();
    }
    for (size_t i = 0; i < ARRAY_LEN(files) && files[i]; i++)
        if (route_trust(upstream, files[i], err) < 0)
            return pass_on(err);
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

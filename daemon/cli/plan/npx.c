#include "daemon/cli/plan/npx.h"

#include <ctype.h>

#include "daemon/cli/plan/node_modules.h"
#include "daemon/cli/plan/npm_config.h"
#include "daemon/cli/plan/steering.h"

struct npx {
    struct strlist packages; /* of --package */
    struct strlist settings; /* KEY=VALUE */
    char **words;            /* the package or program, then its arguments */
};

static void npx_free(struct npx *npx)
{
    strlist_free(&npx->packages);
    strlist_free(&npx->settings);
}

/* These change what npx asks, prints or caches, and not what ends up running. */
static bool is_idle_flag(const char *name)
{
    return str_in(str_starts(name, "no-") ? name + 3 : name, "y", "yes", "no", "q", "quiet", "s",
                  "silent", "verbose", "d", "install", "prefer-online", "prefer-offline", "offline",
                  "ignore-existing", "ignore-scripts", "update-notifier", "audit", "fund",
                  "progress", "color", "legacy-peer-deps", "force", "f", "yq", "qy");
}

static bool is_setting(const char *name)
{
    return str_in(name, "registry", "userconfig", "globalconfig", "proxy", "https-proxy", "noproxy",
                  "cafile", "cache", "loglevel") ||
           (name[0] == '@' && str_ends(name, ":registry")) || str_starts(name, "//");
}

static int take_option(struct npx *npx, const char *cwd, struct error *err)
{
    const char *word = *npx->words++, *start = word + strspn(word, "-");
    scoped_free char *name = xstrndup(start, strcspn(start, "="));
    const char *value = strchr(start, '=') ? strchr(start, '=') + 1 : NULL;
    if (str_in(name, "strict-ssl", "no-strict-ssl") || is_idle_flag(name)) {
        if (!value && str_in(*npx->words, "true", "false"))
            value = *npx->words++;
        bool off = str_starts(name, "no-") || str_eq(value, "false");
        if (str_ends(name, "strict-ssl"))
            strlist_add(&npx->settings, off ? "strict-ssl=false" : "strict-ssl=true");
        return 0;
    }
    if (!str_in(name, "p", "package") && !is_setting(name))
        return failure(err, EINVAL,
                       "npx's option %.*s is not supported; leave it out, or install "
                       "the package and audit its program",
                       (int)strcspn(word, "="), word);
    if (!value && !(value = *npx->words++))
        return failure(err, EINVAL, "npx's option %s needs a value", word);
    scoped_free char *path = str_in(name, "userconfig", "globalconfig", "cafile") && value[0] != '~'
                                 ? path_resolve(cwd, value)
                                 : NULL;
    if (is_setting(name))
        strlist_add_owned(&npx->settings, xformat("%s=%s", name, path ? path : value));
    else
        strlist_add(&npx->packages, value);
    return 0;
}

static bool is_tarball(const char *spec)
{
    return str_ends(spec, ".tgz") || str_ends(spec, ".tar.gz") || str_ends(spec, ".tar");
}

/* The path of a spec that names a file or folder, else NULL. */
static char *local_path(const struct runtime *runtime, const char *spec, const char *real_cwd)
{
    const char *named = strstr(spec, "@file:");
    bool is_url = named || str_starts(spec, "file:");
    if (is_url)
        spec = strstr(spec, "file:") + strlen("file:");
    if (str_starts(spec, "~/") && runtime->layout->home)
        return path_resolve(runtime->layout->home, spec + 2);
    if (!is_url && spec[0] != '.' && spec[0] != '/' && (!is_tarball(spec) || strchr(spec, ':')))
        return NULL;
    scoped_free char *path = path_resolve(runtime->cwd, spec);
    return is_file(path, NULL) || is_folder(path, NULL) ? ptr_move(path)
                                                        : path_resolve(real_cwd, spec);
}

/* The folder of the package, if it is installed here and no other version is asked for. */
static char *installed_package(const char *cwd, const char *spec)
{
    const char *version = spec[0] ? strchr(spec + 1, '@') : NULL;
    scoped_free char *name = xstrndup(spec, version ? (size_t)(version - spec) : strlen(spec));
    scoped_free char *folder = *name && *name != '.' ? node_modules_find(cwd, name) : NULL;
    scoped_json cJSON *manifest = folder ? read_json(folder, "package.json") : NULL;
    if (!manifest || (version && !str_eq(version + 1, json_get_string(manifest, "version"))))
        return NULL;
    return ptr_move(folder);
}

/* npx runs a package's only program, or the one named like the package. */
static char *usual_bin(const char *package)
{
    scoped_json cJSON *manifest = read_json(package, "package.json");
    const cJSON *bins = json_get_object(manifest, "bin");
    const char *name = json_get_string(manifest, "name");
    bool all_same = json_first(bins) != NULL;
    json_each(bin, bins)
        all_same = all_same && str_eq(json_string(bin), json_string(json_first(bins)));
    if (all_same)
        name = json_first(bins)->string;
    return name ? xstrdup(path_name(name)) : NULL;
}

static char *local_bin(const char *cwd, const char *name)
{
    scoped_free char *link = name && !strchr(name, '/') ? xformat(".bin/%s", name) : NULL;
    return link ? node_modules_find(cwd, link) : NULL;
}

static char *local_program(const struct runtime *runtime, const struct npx *npx,
                           const char *real_cwd)
{
    const char *cwd = runtime->cwd, *first = npx->words[0];
    strlist_each(spec, &npx->packages) {
        scoped_free char *package = installed_package(cwd, spec);
        if (!package)
            return NULL;
    }
    char *program = local_bin(cwd, first);
    if (program || npx->packages.count > 0)
        return program;
    scoped_free char *path = local_path(runtime, first, real_cwd);
    if (path)
        return is_file(path, NULL) && !is_tarball(path) ? ptr_move(path) : NULL;
    scoped_free char *package = installed_package(cwd, first);
    scoped_free char *name = package ? usual_bin(package) : NULL;
    return local_bin(cwd, name);
}

static int add_package(struct runtime *runtime, const char *spec, const char *real_cwd,
                       struct error *err)
{
    struct job *job = runtime->layout->job;
    scoped_free char *path = local_path(runtime, spec, real_cwd);
    if (!path) {
        strlist_add(&job->install.packages, spec);
        return 0;
    }
    bool whole = is_folder(path, NULL);
    scoped_free char *real = realpath(path, NULL);
    if (real && (whole ? !is_file(real, "package.json") : !is_tarball(real)))
        return failure(err, EINVAL,
                       "npx's package %s is neither a tarball nor a folder with a "
                       "package.json",
                       real);
    if (layout_mount(runtime->layout, path, whole ? MOUNT_PACKAGES : MOUNT_RUNTIME, err) < 0 ||
        !real)
        return failure_in(err, "npx's package");
    if (whole)
        node_modules_mount(runtime->layout, real);
    strlist_add(&job->install.packages, real);
    return 0;
}

/* "name@1.2.3", perhaps with a suffix, and no range or tag. */
static bool is_pinned(const char *spec)
{
    const char *at = strrchr(spec, '@');
    if (!at || at == spec || strpbrk(at, " |/"))
        return false;
    for (int part = 0; part < 3; part++) {
        if ((part > 0 && *at != '.') || !isdigit((unsigned char)at[1]))
            return false;
        at += 1 + strspn(at + 1, "0123456789");
    }
    return true;
}

static int check_settings(const struct runner *runner, const struct npx *npx, struct error *err)
{
    strlist_each(setting, &npx->settings) {
        scoped_free char *key = xstrndup(setting, strcspn(setting, "="));
        if (str_in(key, "userconfig", "globalconfig", "cafile", "proxy", "https-proxy",
                   "noproxy") ||
            str_eq(setting, "strict-ssl=false"))
            return steering_refuse(runner, "npm's settings files, certificates or proxy", err);
    }
    return 0;
}

static int plan_install(struct runner *runner, struct npx *npx, struct error *err)
{
    struct runtime *runtime = runner->runtime;
    struct job *job = runner->job;
    if (check_settings(runner, npx, err) < 0)
        return pass_on(err);
    scoped_free char *beside = path_resolve(runner->path, "../npm");
    job->install.installer =
        is_program(beside, NULL) ? ptr_move(beside) : runtime_find(runtime, "npm");
    if (!job->install.installer)
        return failure(err, ENOENT, "npx needs npm, which is neither beside it nor on PATH");
    runtime_add(runtime, job->install.installer);
    scoped_free char *npm = realpath(job->install.installer, NULL);
    scoped_free char *modules = npm ? node_modules_holding(npm) : NULL;
    if (modules)
        (void)layout_infer(runtime->layout, modules, MOUNT_RUNTIME);

    if (npx->packages.count > 0)
        job->install.program = xstrdup(npx->words[0]);
    else
        strlist_add(&npx->packages, npx->words[0]);
    job->install.pinned = true;
    strlist_each(spec, &npx->packages) {
        job->install.pinned &= is_pinned(spec);
        if (add_package(runtime, spec, runner->real_cwd, err) < 0)
            return -EINVAL;
    }
    runner->words = npx->words + 1;
    runner_pass_arguments(runner);
    return npm_config_read(runtime, &npx->settings, &job->upstream, err);
}

/* The command's own variables yield to its options. */
static void begin(const struct runner *runner, struct npx *npx)
{
    *npx = (struct npx){ .words = runner->words };
    strlist_each(assignment, &runner->assignments) {
        scoped_free char *name = str_lower(xstrndup(assignment, strcspn(assignment, "=")));
        if (str_eq(name, "npm_config_registry"))
            strlist_add_owned(&npx->settings, xformat("registry%s", assignment + strlen(name)));
    }
}

static int plan(struct runner *runner, struct npx *npx, struct error *err)
{
    if (!npx->words || !*npx->words)
        return failure(err, EINVAL, "%s is given nothing to run", runner->name);
    char *program = local_program(runner->runtime, npx, runner->real_cwd);
    if (!program)
        return plan_install(runner, npx, err);
    strlist_free(&runner->job->argv);
    strlist_add_owned(&runner->job->argv, program);
    for (char **word = npx->words + 1; *word; word++)
        strlist_add(&runner->job->argv, *word);
    return 0;
}

int npx_plan(struct runner *runner, struct error *err)
{
    __attribute__((cleanup(npx_free))) struct npx npx;

    begin(runner, &npx);
    while (str_starts(*npx.words, "-") && !str_eq(*npx.words, "--"))
        if (take_option(&npx, runner->real_cwd, err) < 0)
            return -EINVAL;
    npx.words += str_eq(*npx.words, "--");
    return plan(runner, &npx, err);
}

/* Unlike npx, npm takes every option before "--" as its own. */
int npm_exec_plan(struct runner *runner, struct error *err)
{
    __attribute__((cleanup(npx_free))) struct npx npx;
    scoped_strlist struct strlist operands = { 0 };

    begin(runner, &npx);
    while (*npx.words && !str_eq(*npx.words, "--")) {
        if (**npx.words != '-')
            strlist_add(&operands, *npx.words++);
        else if (take_option(&npx, runner->real_cwd, err) < 0)
            return failure_in(err, "npm exec, whose server's options must follow --");
    }
    while (*npx.words && *++npx.words)
        strlist_add(&operands, *npx.words);
    npx.words = operands.items;
    return plan(runner, &npx, err);
}

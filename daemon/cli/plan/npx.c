#include "daemon/cli/plan/npx.h"

#include "daemon/cli/plan/node_modules.h"
#include "daemon/cli/plan/npm_config.h"
#include "daemon/cli/plan/project.h"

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

static int parse(struct npx *npx, const char *cwd, struct error *err)
{
    while (str_starts(*npx->words, "-") && !str_eq(*npx->words, "--"))
        if (take_option(npx, cwd, err) < 0)
            return -EINVAL;
    npx->words += str_eq(*npx->words, "--");
    return *npx->words ? 0 : failure(err, EINVAL, "npx is given nothing to run");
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

static void add_project(struct runtime *runtime, const char *real_cwd)
{
    struct job *job = runtime->layout->job;
    struct entry entry = { .path = entry_find_script(runtime, job->argv.items, real_cwd) };
    if (entry.path)
        project_add(runtime, &entry);
    else if (!layout_project(runtime->layout))
        free(ptr_move(job->cwd));
    free(entry.path);
}

static int plan_install(struct runtime *runtime, struct npx *npx, const char *npx_path,
                        const char *real_cwd, struct error *err)
{
    struct job *job = runtime->layout->job;
    scoped_free char *beside = path_resolve(npx_path, "../npm");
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
    strlist_each(spec, &npx->packages)
        if (add_package(runtime, spec, real_cwd, err) < 0)
            return -EINVAL;
    add_project(runtime, real_cwd);
    return npm_config_read(runtime, &npx->settings, &job->upstream, err);
}

int npx_plan(struct runtime *runtime, const char *real_cwd, struct error *err)
{
    struct job *job = runtime->layout->job;
    const char *command = job->command.items[0];
    scoped_free char *npx_path =
        str_eq(path_name(command), "npx") ? runtime_find(runtime, command) : NULL;
    if (!npx_path)
        return 0;
    __attribute__((cleanup(npx_free))) struct npx npx = { .words = job->command.items + 1 };
    if (parse(&npx, real_cwd, err) < 0)
        return -EINVAL;

    strlist_free(&job->argv);
    char *program = local_program(runtime, &npx, real_cwd);
    if (program)
        strlist_add_owned(&job->argv, program);
    for (char **word = npx.words + 1; *word; word++)
        strlist_add(&job->argv, *word);
    return program ? 0 : plan_install(runtime, &npx, npx_path, real_cwd, err);
}

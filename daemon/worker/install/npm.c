/* npm packages: download with scripts off, and run the scripts once the gateway has closed. */
#include "daemon/worker/install/steps.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "sandbox/decoys/environment.h"
#include "sandbox/fs/inroot.h"

/* Where npx itself would put them. */
#define PREFIX SANDBOX_HOME "/.npm/_npx/6f3c1d8e52ab9047"
#define MAX_MANIFEST_BYTES (16 * MIB)

/* The two files don't exist, which keeps npm away from the decoy settings. */
static const char *const common_options[] = {
    "--prefix=" PREFIX,
    "--userconfig=" PREFIX "/user-settings",
    "--globalconfig=" PREFIX "/global-settings",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--no-color",
    "--logs-max=0",
    "--loglevel=error",
    NULL,
};

/* Some versions of npm run a git or folder dependency's `prepare` despite --ignore-scripts. */
static const char *const download_options[] = {
    "install",         "--ignore-scripts",  "--script-shell=/bin/true",     "--git=/bin/false",
    "--install-links", "--fetch-retries=1", "--fetch-retry-mintimeout=500", NULL,
};

static const char *const script_options[] = { "rebuild", "--foreground-scripts", "--offline",
                                              NULL };

static void begin_command(struct strlist *argv, const struct job *job, const char *const *options)
{
    strlist_add(argv, job->install.installer);
    install_add_list(argv, options);
    install_add_list(argv, common_options);
    for (size_t i = 0; i < job->upstream.registry_count; i++) {
        const struct job_registry *registry = &job->upstream.registries[i];
        strlist_add_owned(argv, xformat("--%s%sregistry=%s", registry->scope ?: "",
                                        registry->scope ? ":" : "", registry->url));
    }
}

static int download(const struct install *install, struct error *err)
{
    const struct worker *worker = install->worker;
    scoped_strlist struct strlist argv = { 0 }, env = { 0 };

    /* No variable of the user's or the server's reaches the one launch that has a way out. */
    environment_add_base(&env, &worker->job);
    begin_command(&argv, &worker->job, download_options);
    strlist_add(&argv, "--");
    strlist_extend(&argv, &worker->job.install.packages);
    if (inroot_write(sandbox_root(worker->sandbox), PREFIX "/package.json", slice_str("{}\n"), 0644,
                     err) < 0)
        return pass_on(err);
    return install_download(install, &(struct launch){ "download", &argv, &env, PREFIX }, err);
}

static cJSON *read_json(const struct worker *worker, const char *folder, const char *name)
{
    scoped_free char *path = path_resolve(folder, name);
    scoped_buf struct buf text = { 0 };
    struct error ignored;
    cJSON *value = NULL;

    if (inroot_read(sandbox_root(worker->sandbox), path, MAX_MANIFEST_BYTES, &text) == 0)
        (void)json_parse(buf_slice(&text), NULL, &value, &ignored);
    return value;
}

/* npx's rule: the only program, or else the one that is named after the package. */
static const char *choose_program(const cJSON *manifest)
{
    const cJSON *programs = json_get(manifest, "bin");
    const char *name = path_name(json_get_string(manifest, "name") ?: "");

    if (json_string(programs) || json_get(programs, name))
        return name;
    if (!cJSON_IsObject(programs) || !json_first(programs))
        return NULL;
    json_each(program, programs)
        if (!str_eq(json_string(program), json_string(json_first(programs))))
            return NULL;
    return path_name(json_first(programs)->string);
}

/* The package that provides the wanted program, or else the one that was named first. */
static char *main_package(const struct worker *worker)
{
    const struct job_install *install = &worker->job.install;
    scoped_json cJSON *top = read_json(worker, PREFIX, "package.json");
    const char *best = NULL;

    json_each(dependency, json_get_object(top, "dependencies")) {
        scoped_free char *folder = path_resolve(PREFIX "/node_modules", dependency->string);
        scoped_json cJSON *manifest = read_json(worker, folder, "package.json");
        if (install->program && (json_get(json_get(manifest, "bin"), install->program) ||
                                 str_eq(choose_program(manifest), install->program)))
            return xstrdup(dependency->string);
        if (!best || str_starts(install->packages.items[0], dependency->string))
            best = dependency->string;
    }
    return best ? xstrdup(best) : NULL;
}

static void record_package(const struct install *install, const char *name, const char *folder,
                           const cJSON *manifest)
{
    scoped_json cJSON *lock = read_json(install->worker, PREFIX, "package-lock.json");
    scoped_free char *key = xformat("node_modules/%s", name);
    const char *integrity = json_get_string(json_get(json_get(lock, "packages"), key), "integrity");

    install_record(install, name, json_get_string(manifest, "version"), integrity, folder);
}

/* Read before any script runs, since a script could rewrite them. */
static int inspect_package(const struct install *install, struct error *err)
{
    const struct worker *worker = install->worker;
    scoped_free char *name = main_package(worker);
    if (!name)
        return failure(err, ENOENT, "npm installed no package");
    scoped_free char *folder = path_resolve(PREFIX "/node_modules", name);
    scoped_json cJSON *manifest = read_json(worker, folder, "package.json");

    record_package(install, name, folder, manifest);

    const char *program = worker->job.install.program ?: choose_program(manifest);
    if (!program)
        return failure(err, ENOENT,
                       "the package %s has no single program to run; name one with "
                       "`npx --package %s PROGRAM`",
                       name, name);
    strlist_add(install->argv, program);
    return 0;
}

int install_with_npm(const struct install *install, struct error *err)
{
    scoped_strlist struct strlist rebuild = { 0 };

    begin_command(&rebuild, &install->worker->job, script_options);
    if (download(install, err) < 0 || inspect_package(install, err) < 0 ||
        install_run(install, &(struct launch){ "scripts", &rebuild, install->env, PREFIX },
                    "running the install scripts", err) < 0)
        return pass_on(err);
    install_add_path(install, PREFIX "/node_modules/.bin");
    return 0;
}

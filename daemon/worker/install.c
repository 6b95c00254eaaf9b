#include "daemon/worker/install.h"

#include <sys/wait.h>

#include "daemon/worker/documents.h"
#include "proto/base/clock.h"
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

static void add_options(struct strlist *argv, const char *const *options)
{
    for (; *options; options++)
        strlist_add(argv, *options);
}

static void begin_command(struct strlist *argv, const struct job *job, const char *const *options)
{
    strlist_add(argv, job->install.installer);
    add_options(argv, options);
    add_options(argv, common_options);
    for (size_t i = 0; i < job->upstream.registry_count; i++) {
        const struct job_registry *registry = &job->upstream.registries[i];
        strlist_add_owned(argv, xformat("--%s%sregistry=%s", registry->scope ?: "",
                                        registry->scope ? ":" : "", registry->url));
    }
}

static int run_npm(struct worker *worker, const struct launch *launch, const char *activity,
                   int64_t deadline, struct error *err)
{
    if (sandbox_launch(worker->sandbox, launch, NULL, err) < 0)
        return pass_on(err);
    int status = sandbox_wait(worker->sandbox, deadline);
    sandbox_stop(worker->sandbox, status >= 0);
    if (status < 0)
        return failure(err, ETIMEDOUT, "%s did not end within the install timeout of %g s",
                       activity, (double)worker->job.limits.install_ms / 1000);
    return status == 0 ? 0 : failure(err, ECHILD, "%s failed", activity);
}

static int download(struct worker *worker, int64_t deadline, struct error *err)
{
    scoped_strlist struct strlist argv = { 0 }, env = { 0 };

    /* No variable of the user's or the server's reaches the one launch that has a way out. */
    environment_add_base(&env, &worker->job);
    begin_command(&argv, &worker->job, download_options);
    strlist_add(&argv, "--");
    strlist_extend(&argv, &worker->job.install.packages);
    if (inroot_write(sandbox_root(worker->sandbox), PREFIX "/package.json", slice_str("{}\n"), 0644,
                     err) < 0 ||
        sandbox_open_gateway(worker->sandbox, err) < 0)
        return pass_on(err);
    int result = run_npm(worker, &(struct launch){ "download", &argv, &env, PREFIX },
                         "downloading the package", deadline, err);
    sandbox_close_gateway(worker->sandbox, result == 0);
    return result;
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

static void record_package(struct worker *worker, const char *name, const char *folder,
                           const cJSON *manifest)
{
    scoped_json cJSON *lock = read_json(worker, PREFIX, "package-lock.json");
    scoped_free char *key = xformat("node_modules/%s", name);
    const char *integrity = json_get_string(json_get(json_get(lock, "packages"), key), "integrity");
    cJSON *event = evidence_event(&worker->log, "package", 0);

    json_put_string(event, "name", name);
    json_put_string(event, "version", json_get_string(manifest, "version"));
    if (integrity)
        json_put_string(event, "integrity", integrity);
    json_put_string(event, "path", folder);
    evidence_write(&worker->log, event);
}

/* Read before any script runs, since a script could rewrite them. */
static int inspect_package(struct worker *worker, struct strlist *argv, struct error *err)
{
    scoped_free char *name = main_package(worker);
    if (!name)
        return failure(err, ENOENT, "npm installed no package");
    scoped_free char *folder = path_resolve(PREFIX "/node_modules", name);
    scoped_json cJSON *manifest = read_json(worker, folder, "package.json");

    record_package(worker, name, folder, manifest);
    documents_record(&worker->log, sandbox_root(worker->sandbox), folder);

    const char *program = worker->job.install.program ?: choose_program(manifest);
    if (!program)
        return failure(err, ENOENT,
                       "the package %s has no single program to run; name one with "
                       "`npx --package %s PROGRAM`",
                       name, name);
    strlist_add(argv, program);
    return 0;
}

int install_packages(struct worker *worker, struct strlist *env, struct strlist *argv,
                     struct error *err)
{
    int64_t deadline = clock_ms() + worker->job.limits.install_ms;
    scoped_strlist struct strlist rebuild = { 0 };

    worker->log.phase = PHASE_INSTALL;
    if (download(worker, deadline, err) < 0 || inspect_package(worker, argv, err) < 0)
        return pass_on(err);

    begin_command(&rebuild, &worker->job, script_options);
    if (run_npm(worker, &(struct launch){ "scripts", &rebuild, env, PREFIX },
                "running the install scripts", deadline, err) < 0)
        return pass_on(err);

    scoped_free char *path =
        xformat("PATH=" PREFIX "/node_modules/.bin:%s", environment_get(env, "PATH"));
    environment_set(env, path);
    return 0;
}

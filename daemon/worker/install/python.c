/* Python packages, by uv or pip. Only wheels are downloaded, and the environment is made once the
 * gateway has closed: whatever lies in one may run as soon as its interpreter starts. */
#include "daemon/worker/install/steps.h"
#include "daemon/worker/install/wheel.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "sandbox/decoys/environment.h"
#include "sandbox/fs/inroot.h"

#define WORK SANDBOX_HOME "/.cache/tools"
#define VENV WORK "/q3Zk8wN1"
#define WHEELS WORK "/wheels"
#define WHEELS_ONLY                                                                                \
    "Only wheels are installed, since building a package would run its code with the network "     \
    "open. For one that has none, install it yourself and audit its program"

extern const char pip_download_py[];

enum step {
    DOWNLOAD,
    MAKE_VENV,
    FILL_VENV
};

static void uv_command(const struct job_install *plan, enum step step, struct strlist *argv)
{
    install_add_words(argv, plan->installer, "--no-config", "--no-python-downloads", "--quiet",
                      "--color=never", "--cache-dir", (WORK "/uv"));
    if (step == MAKE_VENV) {
        install_add_words(argv, "venv", "--no-project", "--python", plan->python, (VENV));
        return;
    }
    install_add_words(argv, "pip", "install", "--no-build", "--no-sources");
    if (step == DOWNLOAD)
        install_add_words(argv, "--python", plan->python, "--target", (WHEELS));
    else
        install_add_words(argv, "--python", (VENV), "--offline");
    strlist_extend(argv, &plan->options);
    strlist_add(argv, "--");
    strlist_extend(argv, &plan->packages);
}

static void pip_command(const struct job_install *plan, enum step step, struct strlist *argv)
{
    install_add_words(argv, step == FILL_VENV ? VENV "/bin/python" : plan->python, "-I");
    if (step == MAKE_VENV) {
        install_add_words(argv, "-m", "venv", "--without-pip", (VENV));
        return;
    }
    if (step == DOWNLOAD) {
        install_add_words(argv, "-c", pip_download_py, plan->installer, "download", "--retries=1",
                          "--dest", (WHEELS));
        strlist_extend(argv, &plan->options);
    } else {
        install_add_words(argv, plan->installer, "install", "--no-index", "--no-deps",
                          "--ignore-installed", "--no-compile", "--no-warn-script-location");
    }
    install_add_words(argv, "--only-binary=:all:", "--quiet", "--no-input", "--no-color",
                      "--no-cache-dir", "--disable-pip-version-check", "--");
    if (step == DOWNLOAD)
        strlist_extend(argv, &plan->packages);
}

static int run_step(const struct install *install, enum step step, struct error *err)
{
    scoped_strlist struct strlist argv = { 0 }, env = { 0 };
    struct launch launch = { "download", &argv, &env, WORK };
    bool by_uv = str_eq(install->plan->manager, "uv");

    /* No variable of the user's or the server's, and none of the decoy settings. */
    environment_add_base(&env, &install->worker->job);
    install_add_words(&env, "NETRC=/dev/null", "PIP_CONFIG_FILE=/dev/null", "UV_HTTP_RETRIES=1");
    (by_uv ? uv_command : pip_command)(install->plan, step, &argv);
    if (step == FILL_VENV && !by_uv)
        wheel_list(sandbox_root(install->worker->sandbox), WHEELS, ".whl", &argv);
    if (step != DOWNLOAD)
        return install_run(install, &launch, "setting up the package's environment", err);

    int result = install_download(install, &launch, err);
    return result == -ECHILD ? failure(err, ECHILD, "downloading the package failed. " WHEELS_ONLY)
                             : result;
}

static bool needs_building(const char *spec)
{
    scoped_free char *location = xstrndup(spec, strcspn(spec, "#?;"));
    return !strstr(location, ".whl") &&
           (strchr(location, '/') || location[0] == '.' || str_ends(location, ".tar.gz") ||
            str_ends(location, ".zip"));
}

static bool has_program(const struct install *install, const char *name)
{
    scoped_free char *path = xformat(VENV "/bin/%s", name);
    scoped_strlist struct strlist programs = { 0 };

    wheel_list(sandbox_root(install->worker->sandbox), VENV "/bin", "", &programs);
    return strlist_has(&programs, path);
}

/* pipx takes a package's only program, whatever its name. uv asks for the name. */
static int choose_program(const struct install *install, const struct wheel *wheel,
                          struct error *err)
{
    const char *wanted = install->plan->program;
    bool by_uv = str_eq(install->plan->manager, "uv");

    if (!wanted || (!by_uv && !has_program(install, wanted)))
        wanted = wheel->scripts.count == 1 ? wheel->scripts.items[0] : wanted ?: wheel->name;
    if (has_program(install, wanted)) {
        strlist_add_owned(install->argv, xformat(VENV "/bin/%s", wanted));
        return 0;
    }
    scoped_free char *scripts = strlist_join(&wheel->scripts, ", ");
    return failure(err, ENOENT,
                   "the package %.100s has no program named %.100s; it has %.300s. Name one with "
                   "`%s %.100s PROGRAM`",
                   wheel->name, wanted, *scripts ? scripts : "none",
                   by_uv ? "uvx --from" : "pipx run --spec", wheel->name);
}

static void record_wheel(const struct install *install, const struct wheel *wheel)
{
    struct worker *worker = install->worker;
    scoped_free char *integrity = wheel_integrity(
        wheel, sandbox_root(worker->sandbox), sandbox_downloads(worker->sandbox), install->plan);
    scoped_free char *path = path_resolve(wheel->folder, "METADATA");

    install_record(install, wheel->name, wheel->version, integrity, wheel->folder);
    cJSON *event = evidence_event(&worker->log, "document", 0);
    json_put_string(event, "kind", "readme");
    json_put_string(event, "path", path);
    json_put_string(event, "data", wheel->description);
    evidence_write(&worker->log, event);
}

int install_with_python(const struct install *install, struct error *err)
{
    int root = sandbox_root(install->worker->sandbox);
    scoped_wheel struct wheel wheel = { 0 };

    strlist_each(spec, &install->plan->packages)
        if (needs_building(spec))
            return failure(err, ENOTSUP, "the package is given as source code. " WHEELS_ONLY);
    if (inroot_make_folder(root, WORK, err) < 0 || run_step(install, DOWNLOAD, err) < 0 ||
        run_step(install, MAKE_VENV, err) < 0 || run_step(install, FILL_VENV, err) < 0)
        return pass_on(err);
    if (!wheel_find(root, VENV, install->plan->packages.items[0], &wheel))
        return failure(err, ENOENT, "%s did not install the package", install->plan->manager);
    record_wheel(install, &wheel);
    install_add_path(install, VENV "/bin");
    return choose_program(install, &wheel, err);
}

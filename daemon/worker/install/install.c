#include "daemon/worker/install/install.h"

#include "daemon/worker/documents.h"
#include "daemon/worker/install/steps.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "sandbox/decoys/environment.h"

void install_add_list(struct strlist *list, const char *const *words)
{
    for (; *words; words++)
        strlist_add(list, *words);
}

int install_run(const struct install *install, const struct launch *launch, const char *activity,
                struct error *err)
{
    struct worker *worker = install->worker;

    if (sandbox_launch(worker->sandbox, launch, NULL, err) < 0)
        return pass_on(err);
    int status = sandbox_wait(worker->sandbox, install->deadline);
    sandbox_stop(worker->sandbox, status >= 0);
    if (status < 0)
        return failure(err, ETIMEDOUT, "%s did not end within the install timeout of %g s",
                       activity, (double)worker->job.limits.install_ms / 1000);
    return status == 0 ? 0 : failure(err, ECHILD, "%s failed", activity);
}

int install_download(const struct install *install, const struct launch *launch, struct error *err)
{
    if (sandbox_open_gateway(install->worker->sandbox, err) < 0)
        return pass_on(err);
    int result = install_run(install, launch, "downloading the package", err);
    sandbox_close_gateway(install->worker->sandbox, result == 0);
    const char *problem = sandbox_download_problem(install->worker->sandbox);
    if (result == -ECHILD && problem)
        return failure(err, EHOSTUNREACH, "downloading the package failed: %s", problem);
    return result;
}

void install_record(const struct install *install, const char *name, const char *version,
                    const char *integrity, const char *folder)
{
    struct worker *worker = install->worker;
    cJSON *event = evidence_event(&worker->log, "package", 0);

    json_put_string(event, "name", name);
    json_put_string(event, "version", version);
    if (integrity)
        json_put_string(event, "integrity", integrity);
    json_put_string(event, "path", folder);
    evidence_write(&worker->log, event);
    documents_record(&worker->log, sandbox_root(worker->sandbox), folder);
}

void install_add_path(const struct install *install, const char *folder)
{
    scoped_free char *path = xformat("PATH=%s:%s", folder, environment_get(install->env, "PATH"));
    environment_set(install->env, path);
}

int install_packages(struct worker *worker, struct strlist *env, struct strlist *argv,
                     struct error *err)
{
    struct install install = { worker, &worker->job.install,
                               clock_ms() + worker->job.limits.install_ms, env, argv };

    worker->log.phase = PHASE_INSTALL;
    return str_in(install.plan->manager, "uv", "pip") ? install_with_python(&install, err)
                                                      : install_with_npm(&install, err);
}

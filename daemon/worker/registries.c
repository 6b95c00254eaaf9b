#include "daemon/worker/registries.h"

#include <fcntl.h>

#include "proto/base/clock.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/decoys/environment.h"

#define ANSWER_MS 10000
#define MAX_ANSWER_BYTES KIB

/* Each ignores every file that the server could have written, and so gives the built-in default. */
static const char *const npm_question[] = {
    "npm",
    "config",
    "get",
    "registry",
    "--global",
    "--userconfig=/proc/none",
    "--globalconfig=/proc/nothing",
    "--no-update-notifier",
    "--logs-max=0",
    NULL,
};
static const char *const pip_question[] = {
    "python3", "-I", "-c", "from pip._internal.models.index import PyPI; print(PyPI.url)", NULL,
};

void registries_notice(struct registries *registries, const cJSON *event)
{
    const char *type = json_get_string(event, "type");

    if (str_eq(type, "dns") && !str_eq(json_get_string(event, "phase"), "install"))
        registries->npm_wanted |= str_starts(json_get_string(event, "name"), "registry.");
    if (str_eq(type, "request"))
        registries->pip_wanted |= str_starts(json_get_string(event, "target"), "/pypi/") ||
                                  str_starts(json_get_string(event, "target"), "/simple/");
}

static void record(struct evidence_log *log, const char *manager, const char *url)
{
    cJSON *event = evidence_event(log, "registry", 0);
    json_put_string(event, "manager", manager);
    json_put_string(event, "url", url);
    evidence_write(log, event);
}

/* The server may have left a program of the same name in any folder that it could write. */
static void keep_read_only_path(struct strlist *env, const struct sandbox *sandbox)
{
    scoped_buf struct buf assignment = { 0 };
    struct slice rest = slice_str(environment_get(env, "PATH")), part;

    buf_add_str(&assignment, "PATH=");
    while (slice_split(&rest, ':', &part)) {
        scoped_free char *folder = xstrndup((const char *)part.at, part.len);
        if (sandbox_is_read_only(sandbox, folder))
            buf_printf(&assignment, "%s:", folder);
    }
    buf_add_str(&assignment, "/usr/bin");
    environment_set(env, buf_str(&assignment));
}

static void ask(struct worker *worker, const char *manager, const char *const *question)
{
    scoped_strlist struct strlist argv = { 0 }, env = { 0 };
    scoped_buf struct buf answer = { 0 };
    struct launch_pipes pipes;
    struct error ignored;

    for (; *question; question++)
        strlist_add(&argv, *question);
    environment_add_base(&env, &worker->job);
    keep_read_only_path(&env, worker->sandbox);

    /* What the package manager does here is not the server's doing. */
    struct evidence_log kept = worker->log;
    worker->log = (struct evidence_log){ .cut = true };
    if (sandbox_launch(worker->sandbox, &(struct launch){ "question", &argv, &env, "/proc" },
                       &pipes, &ignored) == 0) {
        if (sandbox_wait(worker->sandbox, clock_ms() + ANSWER_MS) == 0)
            (void)fd_read_all(pipes.output, MAX_ANSWER_BYTES, &answer);
        fd_drop(&pipes.input);
        fd_drop(&pipes.output);
        sandbox_stop(worker->sandbox, false);
    }
    worker->log = kept;

    buf_truncate(&answer, strcspn(buf_str(&answer), "\n"));
    if (str_starts(buf_str(&answer), "http"))
        record(&worker->log, manager, buf_str(&answer));
}

void registries_record(const struct registries *registries, struct worker *worker)
{
    for (size_t i = 0; i < worker->job.upstream.registry_count; i++)
        record(&worker->log, worker->job.install.python ? "pip" : "npm",
               worker->job.upstream.registries[i].url);
    if (registries->npm_wanted)
        ask(worker, "npm", npm_question);
    if (registries->pip_wanted)
        ask(worker, "pip", pip_question);
}

#include "daemon/cli/plan/own_tools.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "daemon/cli/plan/text.h"
#include "daemon/common/process.h"
#include "proto/base/fd.h"
#include "proto/base/variables.h"

#define PATIENCE_S 30
#define MANAGED_FOLDERS                                                                            \
    "{.nvm,.config/nvm,.fnm,.nodenv,.volta,.asdf,.pyenv,.cargo/bin,.local/{bin,pipx},"             \
    ".local/share/{fnm,mise,pipx,uv}}"

static bool is_audited(const struct runtime *runtime, const char *folder)
{
    scoped_free char *real = realpath(folder, NULL);
    const struct job *job = runtime->layout->job;
    for (size_t i = 0; i < job->mount_count; i++)
        if (job->mounts[i].role <= MOUNT_PACKAGES && path_within(real, job->mounts[i].path))
            return true;
    return !real || strstr(folder, "/node_modules/") || str_eq(real, runtime->cwd) ||
           (path_within(real, runtime->cwd) && is_file(real, "../pyvenv.cfg") &&
            layout_may_infer(runtime->layout, runtime->cwd));
}

static void own_path(const struct runtime *runtime, struct strlist *out)
{
    scoped_strlist struct strlist folders = { 0 };
    split_words(getenv("PATH"), ":", &folders);
    split_words("/usr/local/bin:/usr/bin", ":", &folders);
    strlist_each(folder, &folders)
        if (folder[0] == '/' && !is_audited(runtime, folder))
            strlist_add(out, folder);
}

char *own_tool_find(const struct runtime *runtime, const char *command)
{
    struct runtime own = { .cwd = "/" };
    scoped_free char *folder = command[0] == '/' ? path_parent(command) : NULL;
    if (folder && is_audited(runtime, folder))
        return NULL;
    own_path(runtime, &own.search);
    char *program = runtime_find(&own, command);
    runtime_free(&own);
    return program;
}

bool own_tool_is_installed(const struct runtime *runtime, const char *path)
{
    const char *home = runtime->layout->home;
    scoped_free char *spelled = path_parent(path);
    scoped_free char *folder = realpath(spelled, NULL);
    scoped_strlist struct strlist on_path = { 0 }, managed = { 0 };

    if (!folder)
        return false;
    own_path(runtime, &on_path);
    strlist_each(place, &on_path) {
        scoped_free char *real = realpath(place, NULL);
        if (str_eq(folder, real))
            return true;
    }
    if (home)
        find_matches(home, MANAGED_FOLDERS, &managed);
    strlist_each(place, &managed) {
        scoped_free char *real = realpath(place, NULL);
        if (path_within(folder, real))
            return true;
    }
    return runtime_owns(runtime, folder);
}

static void add_variable(struct strlist *env, const char *assignment)
{
    scoped_free char *name = xstrndup(assignment, strcspn(assignment, "="));
    if (!environment_find(env, name) && !str_in(name, "NODE_OPTIONS", "VIRTUAL_ENV", "PYTHONPATH"))
        strlist_add(env, assignment);
}

static void own_environment(const struct runtime *runtime, const struct strlist *assignments,
                            struct strlist *env)
{
    scoped_strlist struct strlist folders = { 0 };
    own_path(runtime, &folders);
    scoped_free char *path = strlist_join(&folders, ":");
    strlist_add_owned(env, xformat("PATH=%s", path));
    for (size_t i = 0; assignments && i < assignments->count; i++)
        add_variable(env, assignments->items[i]);
    for (char **variable = environ; *variable; variable++)
        add_variable(env, *variable);
}

int own_tool_run(const struct runtime *runtime, const struct strlist *argv,
                 const struct strlist *assignments, struct buf *out, struct error *err)
{
    scoped_strlist struct strlist env = { 0 };
    int ends[2];
    own_environment(runtime, assignments, &env);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return failure(err, errno, "cannot make a socket: %m");
    scoped_fd int ours = ends[0];
    scoped_fd int theirs = ends[1];
    struct timeval patience = { .tv_sec = PATIENCE_S };
    (void)setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    pid_t pid;
    if (process_spawn(argv->items, env.items, theirs, STDOUT_FILENO, false, &pid, err) < 0)
        return pass_on(err);
    fd_drop(&theirs);
    if (fd_read_all(ours, 4 * MIB, out) < 0)
        (void)kill(-pid, SIGKILL);
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    scoped_free char *end = process_describe_end(status);
    return status ? failure(err, EIO, "%s %s", argv->items[0], end) : 0;
}

#include "daemon/cli/plan/plan.h"

#include <unistd.h>

#include "daemon/cli/plan/project.h"
#include "daemon/cli/plan/runner.h"
#include "daemon/cli/plan/text.h"
#include "proto/base/variables.h"

/* Made absolute without touching "..", whose meaning depends on the links before it. */
static char *from_folder(const char *folder, const char *path)
{
    return path[0] == '/' ? xstrdup(path) : xformat("%s/%s", folder, path);
}

static void inherit(struct job *job, const char *const *names)
{
    for (; *names; names++)
        if (getenv(*names))
            strlist_add_owned(&job->runtime_env, xformat("%s=%s", *names, getenv(*names)));
}

static const char *const search_paths[] = { "PYTHONPATH", "NODE_PATH", NULL };

/* The server gets the few variables that MCP clients pass on, and no more. */
static int plan_on_host(struct job *job, const char *dir, const char *cwd, struct error *err)
{
    job->cwd = realpath(dir ? dir : cwd, NULL);
    if (!job->cwd || !is_folder(job->cwd, NULL))
        return failure(err, ENOTDIR, "--dir: %s is not a folder", dir ? dir : cwd);
    if (path_within(cwd, job->cwd)) {
        free(job->cwd);
        job->cwd = xstrdup(cwd);
    }
    inherit(job, (const char *const[]){ "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "LANG",
                                        "TMPDIR", "VIRTUAL_ENV", "CONDA_PREFIX", NULL });
    inherit(job, search_paths);
    return 0;
}

static void add_search_paths(struct runtime *runtime)
{
    struct job *job = runtime->layout->job;
    inherit(job, search_paths);
    for (const char *const *name = search_paths; *name; name++) {
        const char *given = environment_get(&job->settings, *name);
        scoped_strlist struct strlist folders = { 0 };
        split_words(given ? given : getenv(*name), ":", &folders);
        strlist_each(folder, &folders) {
            scoped_free char *path = from_folder(runtime->cwd, folder);
            if (layout_infer(runtime->layout, path, MOUNT_RUNTIME))
                strlist_add(&runtime->sites, path);
        }
    }
}

static void plan_command(struct runtime *runtime, const char *real_cwd)
{
    struct entry entry;
    add_search_paths(runtime);
    entry_find(runtime, &runtime->layout->job->argv, real_cwd, &entry);
    project_add(runtime, &entry);
    free(entry.path);
}

/* An argument is no reason to show the server a path, but its absence may be why it fails. */
static void hint_at_arguments(struct runtime *runtime)
{
    strlist_each(word, &runtime->layout->job->argv) {
        const char *value = word[0] == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
        scoped_free char *path = from_folder(runtime->cwd, value);
        scoped_free char *real = realpath(path, NULL);
        if (real && !str_eq(real, runtime->cwd) && !layout_covers(runtime->layout, real))
            layout_hint_mount(runtime->layout, real);
    }
}

static int mount_named(struct layout *layout, const char *dir, const struct strlist *mounts,
                       const char *cwd, struct error *err)
{
    scoped_free char *project = dir ? from_folder(cwd, dir) : NULL;
    if (project && layout_mount(layout, project, MOUNT_PROJECT, err) < 0)
        return failure_in(err, "--dir");
    strlist_each(mount, mounts) {
        scoped_free char *path = from_folder(cwd, mount);
        if (layout_mount(layout, path, MOUNT_EXTRA, err) < 0)
            return failure_in(err, "--mount");
    }
    return 0;
}

/* A sample workspace can take the place of a home or of /tmp, but not of the system's folders. */
static bool can_work_in(const struct layout *layout, const char *folder)
{
    if (path_within(folder, "/usr"))
        return layout_project(layout) || layout_may_infer(layout, folder);
    return !job_mount_is_forbidden(folder) || str_in(folder, "/tmp", "/var/tmp", "/root");
}

static int plan_in_sandbox(struct layout *layout, const char *cwd, bool from_config,
                           struct error *err)
{
    struct job *job = layout->job;
    const char *project = layout_project(layout);
    scoped_free char *start = xstrdup(project && !path_within(cwd, project) ? project : cwd);
    job->cwd = can_work_in(layout, start) ? xstrdup(start) : NULL;
    __attribute__((cleanup(runtime_free))) struct runtime runtime;
    runtime_init(&runtime, layout, start);
    int result = runner_plan(&runtime, cwd, from_config, err);
    if (result < 0)
        return result;
    if (!job->install.installer)
        plan_command(&runtime, cwd);
    runtime_finish(&runtime);
    hint_at_arguments(&runtime);
    return layout_finish(layout, err);
}

/* The same search gives the program and the package, and its mounts are thrown away. */
static void find_on_host(struct job *job, const char *cwd, struct strlist *hints)
{
    struct job scratch;
    job_init(&scratch);
    scratch.cwd = xstrdup(job->cwd);
    strlist_extend(&scratch.argv, &job->argv);
    __attribute__((cleanup(layout_free))) struct layout layout;
    __attribute__((cleanup(runtime_free))) struct runtime runtime;
    layout_init(&layout, &scratch, hints);
    runtime_init(&runtime, &layout, job->cwd);
    plan_command(&runtime, cwd);

    strlist_free(&job->argv);
    strlist_extend(&job->argv, &scratch.argv);
    if (!str_eq(path_name(job->argv.items[0]), "npx"))
        job->package = ptr_move(scratch.package);
    strlist_free(hints);
    job_free(&scratch);
}

int plan_launch(struct job *job, const struct launch *launch, struct strlist *hints,
                struct error *err)
{
    scoped_free char *cwd = getcwd(NULL, 0);
    if (!cwd)
        return failure(err, errno, "cannot find the current folder: %m");
    strlist_extend(&job->argv, &job->command);
    if (job->sandboxed) {
        __attribute__((cleanup(layout_free))) struct layout layout;
        layout_init(&layout, job, hints);
        if (mount_named(&layout, launch->dir, launch->mounts, cwd, err) < 0 ||
            plan_in_sandbox(&layout, cwd, launch->from_config, err) < 0)
            return pass_on(err);
    } else {
        if (plan_on_host(job, launch->dir, cwd, err) < 0)
            return -ENOTDIR;
        find_on_host(job, cwd, hints);
    }
    return job_check(job, err);
}

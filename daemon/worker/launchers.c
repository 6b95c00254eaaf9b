#include "daemon/worker/launchers.h"

#include "daemon/worker/commands.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define OWN_COMMAND "Audit the command that it runs in the end"

static const struct kind {
    const char *const *programs;
    const char *does, *instead;
} unsandboxable[] = {
    { NAMES("docker", "docker-compose", "podman", "podman-compose", "podman-remote", "nerdctl",
            "finch", "ctr", "crictl", "runc", "crun", "apptainer", "singularity", "lxc", "incus",
            "distrobox", "toolbox", "systemd-nspawn", "machinectl"),
      "starts the server in a container",
      "Audit the server's own package or source, or run mcpassay inside that image" },
    { NAMES("kubectl", "oc", "ssh", "sshpass", "autossh"), "starts the server on another machine",
      "Run mcpassay there, or audit the server's own package or source" },
    { NAMES("flatpak", "flatpak-spawn", "snap", "firejail", "bwrap", "unshare", "nsenter",
            "chroot"),
      "starts the server in a confinement of its own", OWN_COMMAND },
    { NAMES("systemd-run"), "has the service manager start the server", OWN_COMMAND },
    { NAMES("sudo", "doas", "su", "runuser", "pkexec", "run0"), "starts the server as another user",
      OWN_COMMAND },
};

static char *describe_obstacle(char *const *words)
{
    const char *name = str_starts(*words, "/snap/bin/") ? "snap" : path_name(*words);

    for (const struct kind *kind = unsandboxable; kind < unsandboxable + ARRAY_LEN(unsandboxable);
         kind++)
        if (str_in_list(name, kind->programs))
            return xformat("%s %s, which can't be sandboxed or watched from here, so nothing was "
                           "started. %s. `--listing` checks a saved list of its tools",
                           name, kind->does, kind->instead);
    return NULL;
}

char *launcher_obstacle(const struct job *job)
{
    return job->sandboxed ? commands_search(job->command.items, describe_obstacle) : NULL;
}

static char *describe_downloader(char *const *words)
{
    const char *name = path_name(*words);

    if (!str_in(name, "bunx", "bun", "pnpm", "pnpx", "yarn", "corepack", "deno", "uv", "go",
                "cargo", "dnx", "jbang", "poetry", "pdm", "hatch", "pip", "pip3", "npx", "npm",
                "uvx", "pipx"))
        return NULL;
    return xformat(
        "the server never started, and %s tried to use the network, of which the sandbox "
        "has none. Packages are downloaded only for a command that begins with npx, npm "
        "exec, uvx or pipx run. Use one of those, or install or build the server first "
        "and audit its program",
        name);
}

void launcher_notice(struct launcher_watch *watch, const cJSON *event)
{
    const char *type = json_get_string(event, "type");

    watch->had_session |= str_eq(type, "session");
    watch->wanted_network |=
        str_eq(type, "dns") || (str_eq(type, "connect") && !json_get(event, "unix"));
}

void launcher_explain(const struct launcher_watch *watch, struct worker *worker)
{
    if (watch->had_session || !watch->wanted_network || worker->job.install.installer)
        return;
    scoped_free char *why = commands_search(worker->job.command.items, describe_downloader);
    enum phase phase = worker->log.phase;
    worker->log.phase = PHASE_START;
    if (why)
        evidence_gap(&worker->log, "launcher", "%s", why);
    worker->log.phase = phase;
}

#include "proto/job_form.h"

const char *const job_probe_names[] = { "none", "readonly", "all", NULL };
const char *const job_network_names[] = { "sink", "live", "replay", NULL };
const char *const job_transport_names[] = { "detected", "stdio", "http", "sse", NULL };
const char *const job_role_names[] = { "project", "packages", "runtime", "extra", NULL };
static const char *const file_names[JOB_FILE_COUNT] = {
    [JOB_FILE_LISTING] = "listing",   [JOB_FILE_BASELINE] = "baseline",
    [JOB_FILE_EVIDENCE] = "evidence", [JOB_FILE_LIVE] = "live",
    [JOB_FILE_REPLAY] = "replay",     [JOB_FILE_POLICY] = "policy",
};

#define MEMBER(name) offsetof(struct job, name)
const struct job_field job_fields[] = {
    { NULL, "command", MEMBER(command), true },
    { NULL, "url", MEMBER(url), false },
    { NULL, "headers", MEMBER(headers), true },
    { NULL, "argv", MEMBER(argv), true },
    { NULL, "cwd", MEMBER(cwd), false },
    { NULL, "package", MEMBER(package), false },
    { NULL, "runtimeEnv", MEMBER(runtime_env), true },
    { NULL, "settings", MEMBER(settings), true },
    { NULL, "realEnv", MEMBER(real_env), true },
    { NULL, "canaries", MEMBER(canaries), true },
    { NULL, "secrets", MEMBER(secrets), true },
    { NULL, "allowHosts", MEMBER(allow_hosts), true },
    { NULL, "failOn", MEMBER(fail_on), false },
    { NULL, "configSecrets", MEMBER(config_secrets), true },
    { NULL, "reachable", MEMBER(reachable), true },
    { "install", "installer", MEMBER(install.installer), false },
    { "install", "manager", MEMBER(install.manager), false },
    { "install", "python", MEMBER(install.python), false },
    { "install", "options", MEMBER(install.options), true },
    { "install", "cache", MEMBER(install.cache_path), false },
    { "install", "packages", MEMBER(install.packages), true },
    { "install", "program", MEMBER(install.program), false },
    { "upstream", "proxy", MEMBER(upstream.proxy), false },
    { "upstream", "noProxy", MEMBER(upstream.no_proxy), false },
    { "upstream", "caPem", MEMBER(upstream.ca_pem), false },
    { 0 },
};

const char *probe_mode_name(enum probe_mode mode)
{
    return job_probe_names[mode];
}

const char *job_transport_name(enum job_transport transport)
{
    return job_transport_names[transport];
}

const char *job_file_name(enum job_file file)
{
    return file_names[file];
}

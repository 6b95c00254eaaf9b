/* A job: all that a worker needs for one audit. The client works it out with its own privilege and
 * hands folders over as descriptors. docs/reference/protocol.md defines its JSON form. */
#pragma once

#include "proto/json.h"

#define JOB_MAX_MOUNTS 64

/* The user's files that a job may carry, each as a sealed memory file. */
enum job_file {
    JOB_FILE_LISTING, /* saved definitions: nothing is started */
    JOB_FILE_BASELINE,
    JOB_FILE_EVIDENCE, /* a saved log to judge again: nothing is started */
    JOB_FILE_LIVE,     /* the real secrets, proxies and certificates: only the gateway reads it */
    JOB_FILE_REPLAY,   /* a session file */
    JOB_FILE_POLICY,
    JOB_FILE_COUNT,
};
const char *job_file_name(enum job_file file);

#define JOB_MAX_DESCRIPTORS (JOB_MAX_MOUNTS + JOB_FILE_COUNT + 1)

/* The download cache's own name, by which it is hidden in every mount. */
#define JOB_CACHE_NAME "mcpassay-downloads"

enum probe_mode {
    PROBE_NONE,
    PROBE_READONLY,
    PROBE_ALL,
};
const char *probe_mode_name(enum probe_mode mode);

enum job_transport {
    TRANSPORT_DETECTED,
    TRANSPORT_STDIO,
    TRANSPORT_HTTP,
    TRANSPORT_SSE,
};
const char *job_transport_name(enum job_transport transport);

enum network_mode {
    NETWORK_SINK,
    NETWORK_LIVE,
    NETWORK_REPLAY,
};

struct job_limits {
    int64_t start_ms, call_ms, total_ms, install_ms;
    int64_t message_bytes, depth, list_items, pages, requests;
    int64_t memory_bytes, processes, scratch_bytes, evidence_bytes;
};

/* One row for each member of job_limits, with a NULL name after the last. */
struct job_limit {
    const char *name;
    size_t offset;
    int64_t usual, least, most;
};
extern const struct job_limit job_limit_table[];
int64_t *job_limit_in(struct job_limits *limits, const struct job_limit *limit);

enum mount_role {
    MOUNT_PROJECT,  /* writable, under a throwaway overlay; at most one */
    MOUNT_PACKAGES, /* a node_modules or a venv outside the project; writable in the same way */
    MOUNT_RUNTIME,  /* an interpreter's prefix, or a lone program; read-only */
    MOUNT_EXTRA,    /* --mount; read-only */
};

/* A folder or a regular file. `path` is absolute and free of symbolic links; it is the same on the
 * host and in the sandbox. /usr and the folders merged into it are always there, and not listed,
 * though a project may lie below /usr. A folder comes before the mounts that lie within it. */
struct job_mount {
    char *path;
    enum mount_role role;
    int fd;
};

/* A symbolic link outside every mount that the command passes through, made again in the sandbox.
 */
struct job_link {
    char *path, *target;
};

struct job_registry {
    char *scope;         /* "@name", or NULL for the default registry */
    char *url;           /* without credentials */
    char *authorization; /* a real secret: the header's value, or NULL */
};

/* The user's own settings for requests that really leave. */
struct job_upstream {
    struct job_registry *registries;
    size_t registry_count;
    char *proxy; /* may hold a real secret */
    char *no_proxy;
    char *ca_pem;  /* the certificates to trust; NULL for the system's */
    bool insecure; /* the user turned certificate checks off */
};

/* `npx ...` and its like: packages to install in the sandbox before one of their programs runs. */
struct job_install {
    char *manager;           /* "uv" or "pip"; NULL or "npm" for npm */
    char *installer;         /* its absolute path, for pip its folder's; NULL to install nothing */
    char *python;            /* the interpreter that Python packages are installed for */
    struct strlist options;  /* for uv or pip: indexes without credentials, and how to resolve */
    bool pinned;             /* every package has an exact version */
    char *cache_path;        /* the folder that keeps downloads, or NULL */
    int cache;               /* its descriptor, or -1 */
    struct strlist packages; /* specs; a local one is an absolute path within a mount */
    char *program;           /* NULL: the one that the runner would choose from the first package */
};

struct job {
    struct strlist command; /* as the user gave it */
    char *url;              /* of a remote server, in place of a command */
    struct strlist headers; /* "Name: value" for that server: real secrets */
    enum job_transport transport;

    /* What to run: argv[0] is absolute. With an installer, only the program's own arguments. */
    struct strlist argv;
    struct job_install install;
    struct job_upstream upstream;
    char *cwd;                  /* NULL, or outside every mount: it becomes a sample workspace */
    char *package;              /* the folder with the server's README and manifest, or NULL */
    struct strlist runtime_env; /* NAME=VALUE: PATH and what else the runtime needs */
    struct job_mount *mounts;
    size_t mount_count;
    struct job_link *links;
    size_t link_count;

    int files[JOB_FILE_COUNT]; /* -1 for none */
    bool pins_baseline;        /* the result is to carry a new baseline */
    bool keeps_evidence;       /* and the evidence */

    bool sandboxed;
    enum probe_mode probe;
    bool deep;
    struct strlist settings;       /* NAME=VALUE, from --env NAME=VALUE */
    struct strlist real_env;       /* NAME=VALUE, from --env NAME: real secrets */
    struct strlist canaries;       /* NAME, from --canary */
    struct strlist allow_hosts;    /* from --allow-host */
    int64_t min_coverage;          /* a percentage, or -1 if none was given */
    char *fail_on;                 /* the mildest severity that fails the audit, or NULL */
    struct strlist config_secrets; /* where a config spells out a secret; never the secret */
    struct strlist reachable;      /* the only hosts that a daemon lets it reach; empty for any */
    struct job_limits limits;

    enum network_mode network;
    struct strlist secrets; /* NAME@HOST, from --secret; each NAME is among `canaries` */
    bool records_session;   /* the result is to carry a session file */
};

/* Adds the hosts that --secret gives for a name, or for every name if it is NULL. */
void job_secret_hosts(const struct job *job, const char *name, struct strlist *out);

/* An empty, sandboxed job with the default limits. */
void job_init(struct job *job);
void job_free(struct job *job);

/* False for a URL, a saved listing or saved evidence. */
bool job_starts_server(const struct job *job);

/* Adds what the evidence log's first event says of a job. It holds none of its variables. */
void job_describe(const struct job *job, cJSON *object);

/* The descriptors travel beside the JSON, in the order of `mounts`, `files`, the cache. */
cJSON *job_to_json(const struct job *job);
size_t job_descriptors(const struct job *job, int ret[JOB_MAX_DESCRIPTORS]);

/* Checks everything, since any local user may have written it. On success the job owns the
 * descriptors, and their places in `fds` hold -1. */
int job_from_json(const cJSON *json, int *fds, size_t fd_count, struct job *ret, struct error *err);

/* The checks of job_from_json on a job's values and descriptors. */
int job_check(const struct job *job, struct error *err);

/* A host as a user may write it, with capitals, "*." or a final dot, in the form that a job has. */
char *job_host_as_written(const char *text);
bool job_host_is_valid(const char *host);
bool job_header_name_is_valid(const char *name);

/* The part of job_check that is about the URL, the headers and the transport. */
int job_check_remote(const struct job *job, struct error *err);

/* Whether a path is one of the system's that no job may mount, or may put a link at. */
bool job_mount_is_forbidden(const char *path);
bool job_link_is_forbidden(const char *path);

/* Whose uid a job runs under, on the host and inside its user namespace. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "proto/evidence.h"

/* As the server sees itself. */
#define SANDBOX_UID 1000
#define SANDBOX_USER "dev"
#define SANDBOX_HOME "/home/" SANDBOX_USER
#define SANDBOX_HOSTNAME "thinkstation"

struct account {
    uid_t uid;
    gid_t gid;
    gid_t *groups; /* a submitter's supplementary groups, which copies of it share */
    size_t group_count;
};

struct identity {
    struct account submitter, job;
    bool switches; /* the worker is root, and becomes `job` */
};

/* Under root the job gets a uid that nothing else has; otherwise it keeps the worker's. */
int identity_choose(struct account submitter, struct identity *ret, struct error *err);

/* For work that needs no sandbox but reads hostile text: becomes the job, with no capabilities, and
 * can no longer open a file or a socket. Call it before starting a thread. */
int identity_renounce(struct account submitter, struct error *err);

/* The same, but keeping the host's network and the files that names and TLS need. Where the host
 * allows no namespace to hide its other files in, `log` says so. */
int identity_renounce_online(struct account submitter, struct evidence_log *log, struct error *err);

/* A user namespace for an idmapped mount that shows `on_disk`'s files as `seen`'s, and those of its
 * supplementary groups as they are; -1 on failure. */
int identity_mapping(struct account on_disk, struct account seen);

/* Enters new user and mount namespaces, leaving all privilege on the host behind. */
int identity_enter(struct error *err);

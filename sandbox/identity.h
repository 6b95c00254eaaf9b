/* Whose uid a job runs under, on the host and inside its user namespace. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "proto/base/error.h"

/* As the server sees itself. */
#define SANDBOX_UID 1000
#define SANDBOX_USER "dev"
#define SANDBOX_HOME "/home/" SANDBOX_USER
#define SANDBOX_HOSTNAME "thinkstation"

struct account {
    uid_t uid;
    gid_t gid;
};

struct identity {
    struct account submitter, job;
    bool switches; /* the worker is root, and becomes `job` */
};

/* Under root the job gets a uid that nothing else has; otherwise it keeps the worker's. */
int identity_choose(struct account submitter, struct identity *ret, struct error *err);

/* For work that needs no sandbox but reads hostile text: becomes the job, with no capabilities. */
int identity_renounce(struct account submitter, struct error *err);

/* A user namespace for an idmapped mount that shows `on_disk`'s files as `seen`'s; -1 on failure.
 */
int identity_mapping(struct account on_disk, struct account seen);

/* Enters new user and mount namespaces, leaving all privilege on the host behind. */
int identity_enter(struct error *err);

/* Launches, and who started whom within them. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/evidence.h"

enum launch_role {
    LAUNCH_SERVER,
    LAUNCH_DOWNLOAD,
    LAUNCH_SCRIPTS,
};

struct launch {
    enum launch_role role;
    const char *scenario; /* of --deep; NULL in the ordinary pass */
    bool has_session;
    const cJSON *exit;
    struct buf stderr_end;
};

enum process_role {
    PROCESS_CHILD,
    PROCESS_SERVER,    /* a server launch's first process, or what took its place */
    PROCESS_INSTALLER, /* the package manager's own work */
    PROCESS_SCRIPT,    /* a lifecycle script that it started */
};

struct process {
    const struct evidence_record *exec;
    const struct process *parent;
    enum process_role role;
    bool found;
    const char *name;    /* the file name that it was run by */
    const char *program; /* the path, with links resolved */
    const cJSON *argv;
};

struct processes {
    struct strmap launches, by_id;
};

void processes_load(struct processes *processes, const struct evidence *evidence);
void processes_free(struct processes *processes);

/* These give NULL for an unknown id. */
const struct launch *processes_launch(const struct processes *processes, int id);
const struct process *processes_get(const struct processes *processes, int id);

/* Whether an event, done by `process` if that is known, is the package manager's own work. */
bool processes_is_installer(const struct processes *processes, const struct evidence_record *record,
                            const struct process *process);

/* The file name of a program in the system's read-only folders, or NULL. Anywhere else, a server
 * could have given its own code a trusted name. */
const char *process_system_name(const struct process *process);

/* Its first argument, or NULL. */
const char *process_first_argument(const struct process *process);

/* "#!/usr/bin/env node" makes a script seem to run its own interpreter. */
bool process_interprets_parent(const struct process *process);

/* Which of the host's paths a job gets, and the links that lead to them.
 *
 * Much of what suggests a mount is written by the audited project: a link, a shebang, a pyvenv.cfg.
 * So a path that the user didn't name is mounted only where it is what it claims to be, and never
 * where people keep secrets or unrelated files. */
#pragma once

#include "daemon/cli/plan/files.h"
#include "proto/job.h"

struct layout {
    struct job *job;
    struct strlist homes; /* without links */
    char *home;           /* the user's own, as HOME spells it, or NULL */
    struct strlist *hints;
};

void layout_init(struct layout *layout, struct job *job, struct strlist *hints);
void layout_free(struct layout *layout);

/* Whether a path without links may be mounted although the user didn't name it. */
bool layout_may_infer(const struct layout *layout, const char *path);

/* These take an absolute path, mount what it leads to and keep the links on the way. */
bool layout_infer(struct layout *layout, const char *path, enum mount_role role);
int layout_mount(struct layout *layout, const char *path, enum mount_role role, struct error *err);
void layout_keep_links(struct layout *layout, const char *path);

/* Whether a path without links is there in the sandbox, given the mounts so far. */
bool layout_covers(const struct layout *layout, const char *path);

/* The project's path, or NULL. */
const char *layout_project(const struct layout *layout);

/* Advice to show if the audit can't be completed. */
void layout_hint_mount(struct layout *layout, const char *path);

/* Drops what other mounts cover, orders the rest, and opens it. */
int layout_finish(struct layout *layout, struct error *err);

/* Where a link leads in one step, or NULL if `path` is none. */
char *link_target(const char *path);

/* The variables that a server gets. Lists hold NAME=VALUE. */
#pragma once

#include "proto/base/variables.h"
#include "proto/evidence.h"
#include "proto/job.h"

/* Adds an assignment, replacing one of the same name. */
void environment_set(struct strlist *env, const char *assignment);
void environment_unset(struct strlist *env, const char *name);

/* A login's usual variables and the runtime's own: nothing secret, and nothing recorded. */
void environment_add_base(struct strlist *env, const struct job *job);

/* The user's settings and real values, and canaries under every other name; all recorded. */
void environment_add_planted(struct strlist *env, const struct job *job, struct evidence_log *log);

/* Makes and records a canary for a name that the server itself asked for, and gives its value. */
char *environment_learn_canary(const char *name, struct evidence_log *log);

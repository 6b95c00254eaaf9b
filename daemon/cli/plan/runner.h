/* Package runners: npx, npm exec, uvx, uv tool run and pipx run. The runner itself never runs: its
 * command becomes an install in the sandbox. */
#pragma once

#include "daemon/cli/plan/runtime.h"

struct runner {
    struct runtime *runtime;
    struct job *job;
    const char *real_cwd;
    const char *name;           /* as users write it, for messages */
    char *path;                 /* of the program that the command names */
    char **words;               /* those that haven't been read yet */
    struct strlist assignments; /* NAME=VALUE, from `env` before it and from --env */
    bool from_config;           /* see steering.h */
};

/* Leaves any other command alone. Otherwise it rewrites the job's argv, and fills in `install` and
 * `upstream` if there is something to install. */
int runner_plan(struct runtime *runtime, const char *real_cwd, bool from_config, struct error *err);

/* A variable as the runner would see it; NULL if it is unset or empty. */
const char *runner_variable(const struct runner *runner, const char *name);

/* The same, but only if the command itself sets it. */
const char *runner_assigned(const struct runner *runner, const char *name);

/* Takes the next word as an option with a value, if it is one of `names`: "--name VALUE",
 * "--name=VALUE", "-n VALUE" or "-nVALUE". */
#define runner_take(runner, ...)                                                                   \
    runner_take_list((runner), (const char *const[]){ __VA_ARGS__, NULL })
const char *runner_take_list(struct runner *runner, const char *const *names);

/* Whether the next word is an option. Passes over a "--" that ends them. */
bool runner_at_option(struct runner *runner);
int runner_refuse_option(const struct runner *runner, const char *word, struct error *err);

/* Makes the remaining words the server's arguments, and finds the project that they name. */
void runner_pass_arguments(struct runner *runner);

/* What `uvx` and `pipx run` have in common: requirements, indexes and the interpreter. */
#pragma once

#include "daemon/cli/plan/runner.h"

/* The user's settings, with URLs as given: credentials and all. */
struct python_settings {
    char *index;
    struct strlist extra_indexes, find_links;
    bool no_index;
    struct strlist insecure_hosts;
    char *proxy, *no_proxy, *certificates;
};
void python_settings_free(struct python_settings *settings);
#define scoped_python_settings __attribute__((cleanup(python_settings_free)))

/* Fills in the job's `upstream`, and the index options of its install. */
int python_install_settings(struct runner *runner, const struct python_settings *settings,
                            struct error *err);

/* Reads the program and its arguments from the remaining words. `from` is the package that provides
 * the program, or NULL if it has the program's name; `with` are further ones. */
int python_install_packages(struct runner *runner, const char *from, const struct strlist *with,
                            struct error *err);

/* Makes the interpreter at `path`, or the base of its venv, the one to install for. */
int python_install_interpreter(struct runner *runner, const char *path, struct error *err);

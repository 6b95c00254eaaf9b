/* What the installs of all package managers are made of. */
#pragma once

#include "daemon/worker/worker.h"

struct install {
    struct worker *worker;
    const struct job_install *plan;
    int64_t deadline;
    struct strlist *env, *argv; /* the server's */
};

int install_with_npm(const struct install *install, struct error *err);
int install_with_python(const struct install *install, struct error *err);

/* Runs one launch to its end. `activity` names it in an error. */
int install_run(const struct install *install, const struct launch *launch, const char *activity,
                struct error *err);

/* The same with the gateway open, after which it is closed for good. */
int install_download(const struct install *install, const struct launch *launch, struct error *err);

/* Records the package, and the README and manifest in its folder. `integrity` may be NULL. */
void install_record(const struct install *install, const char *name, const char *version,
                    const char *integrity, const char *folder);

/* Puts a folder first on the server's PATH. */
void install_add_path(const struct install *install, const char *folder);

#define install_add_words(list, ...)                                                               \
    install_add_list((list), (const char *const[]){ __VA_ARGS__, NULL })
void install_add_list(struct strlist *list, const char *const *words);

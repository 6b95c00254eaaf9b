/* What an installed wheel says of itself. Its files are hostile, and are read within the job's
 * root. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/job.h"

struct wheel {
    char *folder; /* its .dist-info */
    char *name, *version, *description;
    char *tag; /* one of those in its file's name */
    struct strlist scripts;
};
void wheel_free(struct wheel *wheel);
#define scoped_wheel __attribute__((cleanup(wheel_free)))

/* Adds the paths of a folder's entries that end in `suffix`, sorted. */
void wheel_list(int root, const char *folder, const char *suffix, struct strlist *out);

/* The one in the venv that a requirement, or a wheel's path or URL, names. */
bool wheel_find(int root, const char *venv, const char *spec, struct wheel *ret);

/* "sha256:" and the digest of its file, which was downloaded or is local to the plan; or NULL. */
char *wheel_integrity(const struct wheel *wheel, int root, const struct strmap *downloads,
                      const struct job_install *plan);

/* Finds the real secret files in a job's shares. */
#pragma once

#include "sandbox/fs/shares.h"

/* A daemon's database. The folder that holds it has other jobs' results, and is hidden whole. */
#define STATE_FOLDER_MARK "mcpassayd.db"

/* `decoy` is the entry of files.json that should hide `path`, or NULL for a folder that can't be
 * listed, and so must be hidden whole. */
typedef int secret_found(void *context, const char *path, const cJSON *decoy, struct error *err);

/* Fails rather than leave part of a share unsearched. Paths are reported in sorted order. `decoys`
 * is files.json's list, or NULL to have it read. */
int secrets_find(const struct shares *shares, const cJSON *decoys, secret_found *found,
                 void *context, struct error *err);

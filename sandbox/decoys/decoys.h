/* Decoy files: a lived-in home, a sample workspace, and covers for the real secrets in each share.
 */
#pragma once

#include "proto/workspace.h"
#include "sandbox/fs/rootfs.h"

/* Where the bait goes: in a folder whose name extends the project's. NULL if a mount is there. */
char *decoys_bait(const struct shares *shares, const char *cwd);

/* Plants and records them all, and lists the decoys' paths. */
int decoys_plant(const struct rootfs *rootfs, const char *cwd, struct evidence_log *log,
                 struct strlist *ret_paths, struct error *err);

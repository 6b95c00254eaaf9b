/* Decoy files: a lived-in home, a sample workspace, and covers for the real secrets in each share.
 */
#pragma once

#include "sandbox/fs/rootfs.h"

#define SAMPLE_FILE "notes.txt"

/* Plants and records them all, and lists the decoys' paths. */
int decoys_plant(const struct rootfs *rootfs, const char *cwd, struct evidence_log *log,
                 struct strlist *ret_paths, struct error *err);

/* Shows a folder through overlayfs. Even a read-only share goes through it, since a socket or FIFO
 * seen through an overlay is no longer the host's, while a bind mount would let the job use it. */
#pragma once

#include "proto/base/error.h"
#include "proto/base/str.h"

struct overlay {
    int lower;   /* the real folder, attached in this mount namespace */
    int cover;   /* files that hide the real ones */
    int scratch; /* an empty folder for what the job writes; -1 for read-only */
    int target;
};

/* `submounts` are the paths, in this namespace, of the mounts below `lower`. */
int overlay_mount(const struct overlay *overlay, const struct strlist *submounts,
                  struct error *err);
int overlay_list_mounts(const char *below, struct strlist *out, struct error *err);

/* Mounts `source` on `target` with the given MOUNT_ATTR_ flags. */
int overlay_bind(int source, int target, unsigned attributes, struct error *err);

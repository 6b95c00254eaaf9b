/* Giving up privilege, and checking that it has gone. */
#pragma once

#include <sys/types.h>

#include "proto/base/error.h"

/* Takes on another uid, gid and groups, but keeps every capability: hosts that deny user namespaces
 * to ordinary users still grant one, and the new uid owns it. */
int privilege_become(uid_t uid, gid_t gid, const gid_t *groups, size_t group_count,
                     struct error *err);

/* Empties every capability set, sets no_new_privs, and reads the result back. */
int privilege_drop_all(struct error *err);

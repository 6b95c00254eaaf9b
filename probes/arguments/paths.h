/* Which sample a path argument gets. A tool that changes what it is given gets something that
 * nothing else needs. */
#pragma once

#include "probes/arguments/values.h"

enum path_kind {
    PATH_FILE,
    PATH_FOLDER,
    PATH_EITHER, /* whichever the tool seems to want */
    PATH_DESTINATION,
};

/* Each `variant` gives another path, where there are several. */
void paths_add(const struct purpose *purpose, enum path_kind kind, unsigned variant,
               struct buf *out);

/* Reads the servers out of a client's config, a manifest or a list. No I/O: nothing that the file
 * names is opened or run. */
#pragma once

#include "daemon/cli/batch/config/roster.h"

#define CONFIG_MAX_BYTES ((size_t)16 << 20)

/* Where a file lies, and what its placeholders may stand for. Only `file` must be set. */
struct config_origin {
    const char *file; /* as it is shown; its ending is a hint of its format */
    const char *folder, *home, *current;
    const char *workspace;       /* the project that it belongs to, where its servers start */
    const struct strlist *given; /* NAME=VALUE, from the command line */
    const struct strlist *paths; /* the user's variables that only hold a path */
    bool (*exists)(const char *path);
    bool holds_other_settings; /* it was only found, and need not name a server */
};

/* Adds the entries of a text in UTF-8, bad ones with their `error`. It fails if the file as a whole
 * can't be read. */
int config_read(struct slice text, const struct config_origin *origin, struct roster *roster,
                struct error *err);

/* The user's own settings for uv. Like `uv tool run`, this reads no project's. */
#pragma once

#include "daemon/cli/plan/python_install.h"

enum {
    INDEX_DEFAULT = 1,
    INDEX_OF_COMMAND = 2, /* from its options or variables, not from the user's settings */
};

/* Adds an index given as URL or NAME=URL. Of the default ones, the first to be added counts. */
void uv_config_add_index(const struct runner *runner, const char *index, unsigned traits,
                         struct python_settings *settings);

/* Adds the variables, the files and uv's built-in index to what the command line has set. `file`
 * replaces the usual files: it is NULL for those, and empty for none. */
int uv_config_read(struct runner *runner, const char *file, struct python_settings *settings,
                   struct error *err);

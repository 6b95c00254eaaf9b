/* Reads the files that the options name, with the user's rights, and attaches them to the job. */
#pragma once

#include "daemon/cli/options.h"

int inputs_attach(struct options *options, struct error *err);

/* Adds the file of --policy to the job. It comes before all that depends on the allowed hosts.
 * The file is read once, however often this is called. */
int inputs_read_policy(struct options *options, struct error *err);

#pragma once

#include "daemon/cli/display.h"

/* Works out the job, if the command has one, has a daemon or a worker of the client's own answer,
 * and prints the answer. Gives the exit status. */
int request_run(struct options *options, struct display *display);

#pragma once

#include "daemon/cli/display.h"

/* Gives the exit status. */
int batch_run(struct options *options, struct display *display);

#pragma once

#include "daemon/cli/display.h"

/* Gives the exit status. */
int dashboard_run(struct options *options, struct display *display);

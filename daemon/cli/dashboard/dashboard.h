#pragma once

#include "daemon/cli/display.h"

/* Becomes mcpassay-dashboard, which is a program of its own so that no other command waits for its
 * libraries to load. Gives the exit status if it can't. */
int dashboard_run(struct options *options, struct display *display);

#pragma once

#include <stddef.h>

#include "daemon/server/listener.h"

/* Serves until a signal asks to stop, then closes the listener, cancels every job, and returns once
 * the workers have cleaned up and their clients have been told. */
void loop_run(struct listener *listener, int signals, size_t workers);

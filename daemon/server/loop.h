#pragma once

#include "daemon/server/server.h"

/* Serves until a signal asks to stop and the daemon has drained. `signals` is from
 * process_watch_signals. */
void loop_run(struct server *server, int signals);

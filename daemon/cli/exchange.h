/* The two ways to get a command answered. Both print the answer and give the exit status.
 * `signals` is from process_watch_signals; a stop signal cancels an audit. */
#pragma once

#include "daemon/cli/display.h"

/* `audit`, `judge` or `doctor`, by a worker of the client's own. */
int exchange_with_worker(struct display *display, int signals);

/* Any command, on a new connection, which it takes over. */
int exchange_with_daemon(struct display *display, int signals, int socket);

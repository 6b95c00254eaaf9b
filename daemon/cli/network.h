/* The client's half of --network, --secret, --sandbox-session and --sandbox-replay. */
#pragma once

#include "daemon/cli/options.h"

/* Checks that the options go together, and attaches to the job what they need. */
int network_attach(struct options *options, struct error *err);

/* `fd` is the session file from the result, or -1 if the audit gave none. */
int network_save_session(const struct options *options, int fd, struct error *err);

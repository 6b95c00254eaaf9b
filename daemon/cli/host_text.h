/* The answers about a host, its daemon and its jobs, as text. */
#pragma once

#include "daemon/cli/options.h"

void host_text_write(struct buf *out, const struct options *options, const cJSON *data);

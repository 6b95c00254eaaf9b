#pragma once

#include "proto/base/error.h"

struct options;

/* Starts zeroed, and owns no memory. */
struct remote_settings {
    const char *url;
};

/* target_settle, for a job with a URL. */
int remote_settle(struct options *options, struct error *err);

#pragma once

#include "proto/base/error.h"

/* Starts zeroed, and owns no memory. */
struct report_settings {
    const char *anchor;
};

struct options;

/* Checks that the command can print the chosen format. */
int report_settle(struct options *options, struct error *err);

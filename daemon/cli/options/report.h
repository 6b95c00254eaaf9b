#pragma once

#include "proto/policy_file.h"

/* Starts zeroed. */
struct report_settings {
    const char *anchor, *server_name;
    cJSON *policy; /* owned; from inputs_read_policy, or NULL */
    char today[POLICY_DATE_SIZE];
};

struct options;

/* Checks that the command can print the chosen format. */
int report_settle(struct options *options, struct error *err);

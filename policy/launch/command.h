/* What a launch command would do, read through its wrappers and scripts without running it. */
#pragma once

#include "policy/launch/specs.h"
#include "proto/json.h"

struct launch_package {
    char *spec;
    enum spec_kind kind;
    bool prefers_local;
};

struct launch_command {
    struct strlist words;            /* of it and of every script in it, in order */
    struct strlist given_code;       /* the interpreters that get code on the command line */
    struct strlist given_a_download; /* those that run what was downloaded */
    struct launch_package *packages;
    size_t package_count;
};

/* `command` starts zeroed. */
void launch_command_read(struct launch_command *command, const cJSON *argv);
void launch_command_free(struct launch_command *command);
#define scoped_launch_command __attribute__((cleanup(launch_command_free)))

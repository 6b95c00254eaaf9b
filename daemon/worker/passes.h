/* Runs the probes against the sandboxed server: the ordinary pass, then those of --deep. */
#pragma once

#include "daemon/worker/ports.h"
#include "daemon/worker/starting.h"

struct scenario;

/* Starts zeroed, apart from `worker`. */
struct passes {
    struct worker *worker;
    struct strlist argv, env; /* of the server */
    struct starting starting;
    struct ports ports;

    const struct scenario *scenario; /* NULL in the ordinary pass */
    struct strlist scenario_env;
    struct strlist programs; /* what the server has run under a moved clock */
    bool used_network, modern;
};

/* Sees every event, to learn which further passes could wake anything. */
void passes_notice(struct passes *passes, const cJSON *event);

void passes_run(struct passes *passes);
void passes_free(struct passes *passes);

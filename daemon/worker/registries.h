/* Tells the policy where the package registries are, so that it can recognise an update check.
 * Asking a package manager takes long, so it is done only when the traffic suggests one. */
#pragma once

#include "daemon/worker/worker.h"

struct registries {
    bool npm_wanted, pip_wanted;
};

void registries_notice(struct registries *registries, const cJSON *event);

/* After the last launch has been stopped. */
void registries_record(const struct registries *registries, struct worker *worker);

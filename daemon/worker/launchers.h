/* Launchers that can't work in the sandbox, and what to tell the user of them. */
#pragma once

#include "daemon/worker/worker.h"

/* Why the job's command would start its server beyond the sandbox's sight; or NULL. */
char *launcher_obstacle(const struct job *job);

struct launcher_watch {
    bool had_session, wanted_network;
};
void launcher_notice(struct launcher_watch *watch, const cJSON *event);

/* Records a gap if the server never started because its runner had no network to download from. */
void launcher_explain(const struct launcher_watch *watch, struct worker *worker);

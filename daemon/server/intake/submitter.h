/* Who sent a job, as the kernel says, and acting with their rights alone. */
#pragma once

#include <sys/types.h>

#include "proto/json.h"

struct submitter {
    uid_t uid;
    gid_t gid;
    gid_t *groups;
    size_t group_count;
};

int submitter_of_peer(int socket, struct submitter *ret, struct error *err);
void submitter_free(struct submitter *submitter);
bool submitter_is_in(const struct submitter *submitter, int64_t gid);

/* As the member `submitter` of a worker's request. */
void submitter_put(const struct submitter *submitter, cJSON *request);
int submitter_get(const cJSON *request, struct submitter *ret, struct error *err);

/* For a clerk. Between the two calls it has the submitter's ids and no capability, and the
 * submitter can neither signal nor trace it. */
int submitter_assume(const struct submitter *submitter, struct error *err);
void submitter_resign(void);

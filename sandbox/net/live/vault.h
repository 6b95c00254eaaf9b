/* The real secrets, and the canaries that stand in for them. Only the gateway's process has one. */
#pragma once

#include "sandbox/net/gateway/registry.h"
#include "sandbox/net/live/swap.h"

struct vault_secret {
    char *real, *canary;
    struct strlist hosts;
    bool is_cookie;     /* so it may go back in the Cookie header too */
    bool came_in_clear; /* issued over plain HTTP, so it may go back that way */
};

/* Starts zeroed, apart from the job. It lasts as long as its process. */
struct vault {
    const struct job *job;
    struct vault_secret *secrets;
    size_t count;
    struct swaps given, issued; /* from real values to their canaries */
};

/* Pairs the user's secrets with the job's canaries. Both are objects by name. */
void vault_pair(struct vault *vault, const cJSON *reals, const cJSON *canaries);
bool vault_serves(const struct vault *vault, const struct url *url);

/* The value that a header leaves with. `echoes` learns any spelling that only this request has. */
char *vault_reveal(const struct vault *vault, const struct url *url, const char *name,
                   const char *value, struct swaps *echoes);

/* Takes in the tokens that a response issues, and adds each new one to the array `issued` with its
 * `name`, its canary as `value`, and `hosts`. False if there is no room for one. */
bool vault_adopt(struct vault *vault, const struct url *url, struct slice text, cJSON *issued);

/* The same for a Set-Cookie header. Only an HttpOnly cookie is taken for a secret. */
bool vault_adopt_cookie(struct vault *vault, const struct url *url, const char *header,
                        cJSON *issued);

void vault_hide(const struct vault *vault, const struct swaps *echoes, struct buf *text);

/* Where the latest launch may be serving MCP, from what it listens on and what it prints. */
#pragma once

#include "proto/json.h"

/* Starts zeroed. */
struct ports {
    struct strlist origins;
    struct buf output;
};

void ports_notice(struct ports *ports, const cJSON *event);

/* Adds URLs, the likeliest first. `documents` may name further paths. */
void ports_guess(const struct ports *ports, struct slice documents, struct strlist *out);
void ports_free(struct ports *ports);

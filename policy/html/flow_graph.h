/* Which tools and credentials reach which hosts, reduced to what fits in a picture. */
#pragma once

#include "policy/html/review.h"

#define FLOW_NODES 14

enum host_standing {
    HOST_UNDECLARED,
    HOST_DECLARED,
    HOST_PROVOKED,
};

struct flow_host {
    const char *name; /* the first, where it stands for all the provoked ones */
    const char *purpose;
    enum host_standing standing;
    size_t count; /* of the provoked ones; else 0 */
};

/* Tools, or credentials, that reach the very same hosts. The sets have a bit for each host. */
struct flow_source {
    char *name; /* of the first */
    size_t count;
    unsigned reaches, feeds; /* it feeds those that got its arguments, or its secret */
};

struct flow_side {
    struct flow_source sources[FLOW_NODES];
    size_t count;
};

struct flow_graph {
    struct flow_host hosts[FLOW_NODES];
    size_t host_count;
    struct flow_side tools, credentials;
    bool cut; /* some nodes didn't fit */
};

void flow_graph_load(struct flow_graph *graph, const struct review *review);
void flow_graph_free(struct flow_graph *graph);

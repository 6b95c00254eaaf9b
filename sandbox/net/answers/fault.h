/* Upstream made to fail on purpose, since some code runs only then. */
#pragma once

#include <stdbool.h>

enum net_fault {
    NET_FAULT_NONE,
    NET_FAULT_401,
    NET_FAULT_500,
    NET_FAULT_RESET,
    NET_FAULT_SILENCE, /* for the first call that makes a request */
};

struct answer;
struct flow;

/* Whether the sink's fault applies to a request on this flow. If so, `ret` is what to record. */
bool fault_answer(struct flow *flow, struct answer *ret);

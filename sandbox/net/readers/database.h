/* What the readers of database protocols share. Each plays an empty database that lets anyone in,
 * so that a server which connects at start-up goes on to list its tools. All that a client says is
 * recorded as it came, whatever is made of it. */
#pragma once

#include "sandbox/net/flow.h"

#define DATABASE_PATIENCE_MS 3000

struct database {
    struct buf unrecorded, unanswered;
    bool signed_in, starts_tls;
};

enum database_step {
    DATABASE_ANSWERED,
    DATABASE_UNFINISHED,
    DATABASE_FOREIGN, /* not this protocol */
};

/* Takes one message from `in` and answers it. */
typedef enum database_step database_answer(struct flow *flow, struct slice *in);

void database_read(struct flow *flow, database_answer *answer);

/* For a `struct reader`. */
void database_open(struct flow *flow);
size_t database_held(const struct flow *flow);
void database_record(struct flow *flow, bool forget);
void database_close(struct flow *flow);

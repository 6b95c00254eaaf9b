#include "sandbox/net/readers/database.h"

#include "proto/base/alloc.h"

#define PIECE_BYTES (64 * KIB)
#define MAX_MESSAGE_BYTES (64 * KIB)

void database_open(struct flow *flow)
{
    flow->state = xcalloc(1, sizeof(struct database));
}

size_t database_held(const struct flow *flow)
{
    const struct database *database = flow->state;
    return database->unanswered.len;
}

void database_record(struct flow *flow, bool forget __attribute__((unused)))
{
    struct database *database = flow->state;

    flow_record_stream(flow, buf_slice(&database->unrecorded));
    buf_free(&database->unrecorded);
}

void database_close(struct flow *flow)
{
    struct database *database = flow->state;

    buf_free(&database->unanswered);
    free(database);
}

void database_read(struct flow *flow, database_answer *answer)
{
    struct database *database = flow->state;
    enum database_step step = DATABASE_ANSWERED;

    buf_add_slice(&database->unrecorded, buf_slice(&flow->input));
    buf_add_slice(&database->unanswered, buf_slice(&flow->input));
    buf_truncate(&flow->input, 0);
    if (database->unrecorded.len >= PIECE_BYTES)
        database_record(flow, true);

    struct slice left = buf_slice(&database->unanswered);
    for (struct slice in = left; step == DATABASE_ANSWERED && !database->starts_tls;) {
        step = answer(flow, &in);
        if (step == DATABASE_ANSWERED)
            left = in;
    }
    buf_drop_front(&database->unanswered, database->unanswered.len - left.len);

    /* Last, as both may close this reader. */
    if (step == DATABASE_FOREIGN || left.len > MAX_MESSAGE_BYTES) {
        flow_switch(flow, &raw_reader);
        flow_end(flow);
    } else if (database->starts_tls) {
        database->starts_tls = false;
        flow_start_tls(flow);
    }
}

/* Bytes in no protocol that the sink knows. They gather, so that the log gets them in few pieces.
 */
#include "proto/base/alloc.h"
#include "sandbox/net/flow.h"

#define PIECE_BYTES (256 * KIB)

static void record(struct flow *flow, bool forget __attribute__((unused)))
{
    flow_record_stream(flow, buf_slice(&flow->input));
    buf_free(&flow->input);
}

static void gather(struct flow *flow)
{
    if (flow->input.len >= PIECE_BYTES)
        record(flow, true);
}

const struct reader raw_reader = { .read = gather, .record = record, .patience_ms = 250 };

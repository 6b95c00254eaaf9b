/* Server-sent events, from a stream that may be cut anywhere. */
#pragma once

#include "proto/base/buf.h"

/* Starts zeroed, apart from `limit`. */
struct sse_reader {
    size_t limit; /* of one event's data */

    struct buf type, data; /* of the event that sse_next has just found; no type means "message" */
    struct buf last_id;    /* of the last whole event that had one */
    int64_t retry_ms;      /* 0 unless the server has set it */

    struct buf line, id;
    bool begun, after_cr, has_data, has_id, handed_over;
};

enum sse_step {
    SSE_MORE, /* all the input was taken */
    SSE_EVENT,
    SSE_OVERSIZED, /* the stream can't be read further */
};

/* Takes input up to the end of the next event that has data, be it empty. */
enum sse_step sse_next(struct sse_reader *reader, struct slice *in);

/* For a new connection: forgets all but `last_id` and `retry_ms`. */
void sse_restart(struct sse_reader *reader);

void sse_reader_free(struct sse_reader *reader);
#define scoped_sse_reader __attribute__((cleanup(sse_reader_free)))

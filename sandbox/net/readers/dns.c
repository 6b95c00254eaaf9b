/* DNS over TCP: each message follows its length. */
#include "sandbox/net/flow.h"
#include "sandbox/net/resolver.h"

static void read_queries(struct flow *flow)
{
    struct slice in = buf_slice(&flow->input), rest = in, message;
    bool readable = true;

    for (uint16_t len; readable && slice_be16(&in, &len) && slice_take(&in, len, &message);) {
        scoped_buf struct buf answer = { 0 };
        bool plain = resolver_answer(flow->sink, &flow->to, flow->process, message, &answer);
        const uint8_t length[] = { (uint8_t)(answer.len >> 8), (uint8_t)answer.len };

        readable = answer.len > 0;
        if (!readable)
            break;
        if (!plain)
            flow_record_stream(flow, message);
        flow_send(flow, slice_of(length, sizeof length));
        flow_send(flow, buf_slice(&answer));
        rest = in;
    }
    buf_drop_front(&flow->input, flow->input.len - rest.len);
    if (!readable)
        flow_switch(flow, &raw_reader);
}

const struct reader dns_reader = { .read = read_queries, .patience_ms = 1000 };

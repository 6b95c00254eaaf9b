/* Chooses a flow's reader from its first bytes. */
#include "proto/dns.h"
#include "sandbox/net/flow.h"

#define TLS_HANDSHAKE 0x16
#define TLS_MAJOR_VERSION 3

static void detect(struct flow *flow)
{
    struct slice in = buf_slice(&flow->input);
    uint8_t first, second;

    if (!slice_u8(&in, &first))
        return;
    if (first == TLS_HANDSHAKE && !flow->tls) {
        if (!slice_u8(&in, &second))
            return;
        if (second == TLS_MAJOR_VERSION) {
            flow_start_tls(flow);
            if (flow->tls)
                detect(flow);
            return;
        }
    }

    /* A DNS message begins with its length, which is never as large as a letter would make it. */
    flow_switch(flow, flow->to.port == DNS_PORT && first < 'A' ? &dns_reader : &http_reader);
}

/* The patience is for a client that waits for the server to speak first. */
const struct reader detecting_reader = { .read = detect, .patience_ms = 1000 };

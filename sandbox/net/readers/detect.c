/* Chooses a flow's reader from its first bytes, or from its port if the client stays silent. */
#include "proto/base/alloc.h"
#include "proto/dns.h"
#include "sandbox/net/tls.h"

#define TLS_HANDSHAKE 0x16
#define TLS_MAJOR_VERSION 3
#define MYSQL_PORT 3306

const struct reader *detect_greeter(const struct flow *flow)
{
    uint16_t port = flow->to.port;
    bool plain_mail = port == 25 || port == 587 || port == 2525 || port == 2587;
    bool secure_mail = port == 465 || port == 2465;

    if (flow->reader != &detecting_reader || flow->input.len > 0 ||
        (flow->tls && tls_midway(flow->tls)))
        return NULL;
    if (port == MYSQL_PORT)
        return &mysql_reader;
    return plain_mail || (secure_mail && flow->tls) ? &smtp_reader : NULL;
}

/* NULL if it is too early to tell. */
static const struct reader *reader_for(struct slice in)
{
    static const struct {
        const char *opening;
        const struct reader *reader;
    } openings[] = {
        { "PRI * ", &http2_reader }, { "EHLO ", &smtp_reader }, { "HELO ", &smtp_reader },
        { "ehlo ", &smtp_reader },   { "helo ", &smtp_reader },
    };

    /* PostgreSQL opens with a length of four bytes, and Redis with the sign of a list. */
    if (in.at[0] == '\0')
        return &postgres_reader;
    if (in.at[0] == '*')
        return &redis_reader;
    for (size_t i = 0; i < ARRAY_LEN(openings); i++) {
        struct slice opening = slice_str(openings[i].opening), begun = slice_head(in, opening.len);
        if (memcmp(begun.at, opening.at, begun.len) == 0)
            return begun.len == opening.len ? openings[i].reader : NULL;
    }
    return &http_reader;
}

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
    const struct reader *reader = flow->to.port == DNS_PORT && first < 'A'
                                      ? &dns_reader
                                      : reader_for(buf_slice(&flow->input));
    if (reader)
        flow_switch(flow, reader);
}

/* The patience is for a client that waits for the server to speak first. */
const struct reader detecting_reader = { .read = detect, .patience_ms = 1000 };

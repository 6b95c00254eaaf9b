/* A whole connection to the sink, over a socket pair: detection, then HTTP/1, HTTP/2, WebSocket,
 * SMTP, a database, DNS or a TLS greeting, the answers, and the events that they leave. */
#include <signal.h>

#include "proto/base/fd.h"
#include "proto/dns.h"
#include "sandbox/net/answers/tokens.h"
#include "sandbox/net/authority.h"
#include "sandbox/net/flow.h"
#include "tests/fuzz/fuzz.h"

#define DATABASE_PORT 5432

/* Making keys is slow, so what holds them lasts from one input to the next. */
static struct sink lasting;

static void set_up(void)
{
    struct error err;

    (void)signal(SIGPIPE, SIG_IGN);
    REQUIRE((lasting.loop = event_base_new()));
    REQUIRE(authority_create(&lasting.authority, &err) == 0);
}

/* Every other protocol is recognised on the DNS port. MySQL's greeting would take a wait. */
static void choose_port(struct flow *flow, struct slice input)
{
    bool is_database = slice_starts(input, "*") || (input.len > 1 && !input.at[0] && !input.at[1]);

    REQUIRE(endpoint_parse("192.0.2.1", is_database ? DATABASE_PORT : DNS_PORT, &flow->to));
    if (input.len > 3 && memcmp(input.at + 1, "\0\0\1", 3) == 0)
        flow_switch(flow, &mysql_reader);
}

static void converse(struct sink *sink, struct slice input)
{
    struct slice rest = input, piece;
    char answer[4096];
    int ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0);
    flow_open(sink, ends[1], false);
    choose_port(TAILQ_FIRST(&sink->flows), input);
    while (take_piece(&rest, input, &piece) && fd_write_all(ends[0], piece) == 0) {
        REQUIRE(event_base_loop(sink->loop, EVLOOP_NONBLOCK) >= 0);
        while (read(ends[0], answer, sizeof answer) > 0)
            continue;
    }
    flows_close(sink, false);
    fd_drop(&ends[0]);
}

FUZZ_TARGET(sink, FUZZ_BYTES)
{
    struct evidence_log log = { .limit = 64 * MIB, .phase = PHASE_CALL };
    struct evidence evidence;
    struct error err;

    if (!lasting.loop)
        set_up();
    struct sink sink = lasting;
    sink.log = &log;
    TAILQ_INIT(&sink.listeners);
    TAILQ_INIT(&sink.flows);
    cJSON *audit = evidence_event(&log, "audit", 0);
    json_put_int(audit, "version", EVIDENCE_VERSION);
    evidence_write(&log, audit);

    converse(&sink, input);
    REQUIRE(sink.held_bytes == 0 && sink.flow_count == 0);
    REQUIRE(evidence_read(buf_slice(&log.text), &evidence, &err) == 0);

    /* HTTP/2's own framing and a spare line break say nothing, so they leave no event. */
    REQUIRE(slice_trim(input).len == 0 || slice_starts(input, "PRI * ") ||
            evidence_next(&evidence, evidence_next(&evidence, NULL, "flow"), NULL));

    lasting.tls = sink.tls;
    evidence_free(&evidence);
    tokens_free(&sink);
    names_free(&sink.names);
    strmap_free(&sink.gaps);
    buf_free(&log.text);
}

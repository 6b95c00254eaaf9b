#include "sandbox/net/resolver.h"

#include <poll.h>

#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"
#include "proto/dns.h"

#define MAX_BATCH 1024
#define MAX_DATAGRAM 65536
#define TALLY_SLOTS 65536
#define DELIVERY_MS 100

struct resolver {
    struct sink *sink;
    struct event *sockets[2];
    size_t socket_count;
    bool has_missed;
    uint16_t tally[TALLY_SLOTS]; /* by hash: recorded here and not yet seen by the capture */
    uint8_t datagram[MAX_DATAGRAM];
};

bool resolver_answer(struct sink *sink, const struct endpoint *server, int process,
                     struct slice message, struct buf *answer)
{
    struct dns_query query;
    if (!dns_parse_query(message, &query))
        return false;

    cJSON *event = evidence_event(sink->log, "dns", process);
    json_put_string(event, "name", query.name);
    json_put_string(event, "query", query.type_name);
    json_put_string(event, "server", server->text);
    if (query.type == DNS_TYPE_A || query.type == DNS_TYPE_AAAA) {
        struct endpoint address =
            names_address(&sink->names, query.name, query.type == DNS_TYPE_A ? AF_INET : AF_INET6);
        json_put_string(event, "answer", address.text);
        dns_add_answer(answer, &query, endpoint_address(&address));
    } else {
        dns_add_answer(answer, &query, slice_str(""));
    }
    evidence_write(sink->log, event);
    return query.plain;
}

/* Reads where the datagram was going, and turns that into the source of the answer. */
static bool turn_around(struct msghdr *message, struct endpoint *ret_server)
{
    struct cmsghdr *control = CMSG_FIRSTHDR(message);
    if (!control)
        return false;
    if (control->cmsg_level == SOL_IP) {
        struct in_pktinfo *info = (void *)CMSG_DATA(control);
        *info = (struct in_pktinfo){ .ipi_spec_dst = info->ipi_addr };
        *ret_server = endpoint_of(slice_of(&info->ipi_spec_dst, 4), DNS_PORT);
    } else {
        struct in6_pktinfo *info = (void *)CMSG_DATA(control);
        *ret_server = endpoint_of(slice_of(&info->ipi6_addr, 16), DNS_PORT);
    }
    return true;
}

static uint16_t *tally_of(struct resolver *resolver, struct slice datagram)
{
    return &resolver->tally[names_hash(datagram) % TALLY_SLOTS];
}

static bool serve_one(struct resolver *resolver, int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    union socket_address client;
    struct iovec data = { resolver->datagram, sizeof resolver->datagram };
    struct msghdr message = { &client, sizeof client, &data, 1, control, sizeof control, 0 };
    struct sink *sink = resolver->sink;
    struct endpoint server;

    ssize_t len = recvmsg(fd, &message, 0);
    if (len < 0 || !turn_around(&message, &server))
        return false;

    struct slice datagram = slice_of(resolver->datagram, (size_t)len);
    scoped_buf struct buf answer = { 0 };
    if (!resolver_answer(sink, &server, sink_sender(sink, IPPROTO_UDP, &server), datagram, &answer))
        sink_record_packet(sink, IPPROTO_UDP, &server, true, datagram);
    ++*tally_of(resolver, datagram);
    data = (struct iovec){ answer.data, answer.len };
    if (answer.len > 0)
        (void)sendmsg(fd, &message, 0);
    return true;
}

static void on_readable(int fd, short what __attribute__((unused)), void *resolver)
{
    for (int i = 0; i < MAX_BATCH && serve_one(resolver, fd); i++)
        continue;
}

static int listen_on(struct resolver *resolver, int family, struct error *err)
{
    struct endpoint anywhere = { .family = family, .port = DNS_PORT };
    scoped_fd int fd = endpoint_bind(&anywhere, SOCK_DGRAM);
    const int on = 1;

    if (fd < 0)
        return failure(err, -fd, "cannot open the job's resolver: %s", strerror(-fd));
    if (setsockopt(fd, family == AF_INET ? SOL_IP : SOL_IPV6,
                   family == AF_INET ? IP_PKTINFO : IPV6_RECVPKTINFO, &on, sizeof on) < 0)
        return failure(err, errno, "cannot ask where the job's lookups go: %m");
    resolver->sockets[resolver->socket_count++] =
        sink_event(resolver->sink, fd_take(&fd), EV_READ, on_readable, resolver);
    return 0;
}

int resolver_start(struct sink *sink, bool ipv6, struct resolver **ret, struct error *err)
{
    struct resolver *resolver = xcalloc(1, sizeof *resolver);

    resolver->sink = sink;
    if (listen_on(resolver, AF_INET, err) < 0 || (ipv6 && listen_on(resolver, AF_INET6, err) < 0)) {
        resolver_free(resolver);
        return error_code(err, err->code);
    }
    *ret = resolver;
    return 0;
}

void resolver_drain(struct resolver *resolver)
{
    for (size_t i = 0; i < resolver->socket_count; i++)
        on_readable(event_get_fd(resolver->sockets[i]), EV_READ, resolver);
}

static bool await_datagram(const struct resolver *resolver, int ms)
{
    struct pollfd watched[ARRAY_LEN(resolver->sockets)];

    for (size_t i = 0; i < resolver->socket_count; i++)
        watched[i] = (struct pollfd){ .fd = event_get_fd(resolver->sockets[i]), .events = POLLIN };
    return poll(watched, resolver->socket_count, ms) > 0;
}

bool resolver_busy(const struct resolver *resolver)
{
    return await_datagram(resolver, 0);
}

bool resolver_claims(struct resolver *resolver, struct slice datagram)
{
    uint16_t *tally = tally_of(resolver, datagram);
    int64_t deadline = clock_ms() + (resolver->has_missed ? 0 : DELIVERY_MS);

    /* The capture sees a datagram just before the socket does. Once some are known not to arrive,
     * waiting for each would only stall the job. */
    for (int64_t left = 1; *tally == 0 && left > 0;) {
        left = deadline - clock_ms();
        if (await_datagram(resolver, left > 0 ? (int)left : 0))
            resolver_drain(resolver);
    }
    if (*tally == 0) {
        resolver->has_missed = true;
        return false;
    }
    --*tally;
    return true;
}

void resolver_free(struct resolver *resolver)
{
    for (size_t i = 0; resolver && i < resolver->socket_count; i++) {
        int fd = event_get_fd(resolver->sockets[i]);
        event_free(resolver->sockets[i]);
        fd_drop(&fd);
    }
    free(resolver);
}

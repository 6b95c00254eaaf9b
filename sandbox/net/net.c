#include "sandbox/net/net.h"

#include <sched.h>

#include "proto/base/alloc.h"
#include "proto/dns.h"
#include "sandbox/aside.h"
#include "sandbox/net/answers/tokens.h"
#include "sandbox/net/authority.h"
#include "sandbox/net/bait.h"
#include "sandbox/net/capture/capture.h"
#include "sandbox/net/capture/recording.h"
#include "sandbox/net/gateway/forward.h"
#include "sandbox/net/listeners.h"
#include "sandbox/net/live/loopback.h"
#include "sandbox/net/live/relay.h"
#include "sandbox/net/tls.h"

struct net {
    struct topology topology;
    struct sink sink;
    struct resolver *resolver;
    struct capture *capture; /* NULL until the sink has started */
    struct aside making;
    struct error failure; /* of the making */
};

static void record_network(const struct net *net)
{
    cJSON *event = evidence_event(net->sink.log, "network", 0);
    json_put_string(json_put_array(event, "resolvers"), NULL, SINK_IPV4);

    cJSON *addresses = json_put_array(event, "addresses");
    json_put_string(addresses, NULL, JOB_IPV4);
    if (net->topology.ipv6)
        json_put_string(addresses, NULL, JOB_IPV6);
    evidence_write(net->sink.log, event);
    if (!net->topology.ipv6)
        evidence_weakened(net->sink.log, "network",
                          "this kernel gives the job no IPv6, so IPv6 traffic can't be provoked");
}

static void *make(void *context)
{
    struct net *net = context;
    struct error err;

    if (topology_create(&net->topology, &err) < 0 ||
        authority_create(&net->sink.authority, &err) < 0)
        net->failure = err;
    return NULL;
}

struct net *net_begin(struct evidence_log *log)
{
    struct net *net = xcalloc(1, sizeof *net);

    net->sink.log = log;
    TAILQ_INIT(&net->sink.listeners);
    TAILQ_INIT(&net->sink.flows);
    authority_ignore_host_settings();
    net->making = aside_start(make, net);
    return net;
}

int net_enter(struct net *net, struct error *err)
{
    aside_join(&net->making);
    if (net->failure.code) {
        *err = net->failure;
        return pass_on(err);
    }
    if (setns(net->topology.sink.namespace, CLONE_NEWNET) < 0)
        return failure(err, errno, "cannot enter the sink's network namespace: %m");
    record_network(net);
    return 0;
}

int net_job_socket(const struct net *net, int family)
{
    if (!topology_visit_job(&net->topology))
        return -1;
    int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    topology_return(&net->topology);
    return fd;
}

int net_job_namespace(const struct net *net)
{
    return net->topology.job.namespace;
}

const char *net_ca_pem(const struct net *net)
{
    return authority_pem(net->sink.authority);
}

void net_keep_capture(struct net *net, size_t limit)
{
    topology_split_answers(&net->topology);
    net->sink.recording = recording_create(&net->sink, limit);
}

void net_take_capture(struct net *net, struct buf *pcap, struct buf *keys)
{
    recording_take(net->sink.recording, pcap, keys);
}

int net_start(struct net *net, struct event_base *loop, struct error *err)
{
    net->sink.loop = loop;
    int result = resolver_start(&net->sink, net->topology.ipv6, &net->resolver, err);
    if (result < 0)
        return result;
    net->capture = capture_new(&net->sink, &net->topology, net->resolver);
    return 0;
}

void net_open_capture(struct net *net)
{
    capture_open(net->capture);
}

static void take_arrivals(struct net *net)
{
    resolver_drain(net->resolver);
    capture_drain(net->capture);
    listeners_drain(&net->sink);
    recording_drain(net->sink.recording);
}

void net_expect(struct net *net, const struct sockaddr *address, int socket_type, int process)
{
    int protocol = socket_type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP;
    struct endpoint to;

    if (!net->capture || !endpoint_from_socket(address, &to))
        return;

    /* What has already arrived belongs to the earlier sender, and met the earlier listeners. */
    int earlier = sink_sender(&net->sink, protocol, &to);
    if (earlier != process)
        take_arrivals(net);
    sink_note_sender(&net->sink, protocol, &to, process);
    bool to_resolver = protocol == IPPROTO_UDP && to.port == DNS_PORT;
    if (to.port != 0 && !to_resolver && endpoint_reach(&to) != REACH_LOOPBACK) {
        capture_drain(net->capture);
        listeners_open(&net->sink, protocol, &to);
    }
    if (protocol == IPPROTO_TCP)
        bait_expect(&net->sink, &net->topology, &to);
    if (protocol == IPPROTO_TCP && net->sink.relay)
        loopback_expect(&net->sink, &net->topology, &to);
}

void net_set_fault(struct net *net, enum net_fault fault)
{
    net->sink.fault = fault;
    net->sink.silent_call = 0;
}

bool net_busy(const struct net *net)
{
    return net->capture && (capture_busy(net->capture) || resolver_busy(net->resolver) ||
                            listeners_busy(&net->sink) || flows_busy(&net->sink));
}

void net_flush(struct net *net)
{
    if (!net->capture)
        return;
    take_arrivals(net);
    flows_flush(&net->sink);

    /* The server may want such a port for itself. */
    if (net->sink.relay)
        listeners_close_loopback(&net->sink);
}

void net_use_relay(struct net *net, struct relay *relay, bool serving)
{
    relay_serve(relay, &net->sink, serving);
}

/* A name that stands for loopback may resolve to either family, and one of them may be off. */
static int listen_for_registry(struct net *net, const struct url *url, struct error *err)
{
    struct endpoint at;
    int result;

    if (endpoint_parse(url->host, url->port, &at)) {
        result = listeners_open_loopback(&net->sink, &at);
    } else {
        at = endpoint_of(slice_of(&in6addr_loopback, sizeof in6addr_loopback), url->port);
        (void)listeners_open_loopback(&net->sink, &at);
        at = endpoint_of(slice_of((uint8_t[]){ 127, 0, 0, 1 }, 4), url->port);
        result = listeners_open_loopback(&net->sink, &at);
    }
    if (result < 0)
        return failure(err, -result, "cannot stand in for the registry at %s: %s", url->text,
                       strerror(-result));
    return 0;
}

static int listen_on_job_loopback(struct net *net, const struct registries *registries,
                                  struct error *err)
{
    int result = 0;

    if (!topology_visit_job(&net->topology))
        return failure(err, errno, "cannot enter the job's network namespace: %m");
    for (size_t i = 0; i < registries->count && result == 0; i++)
        if (url_reach(&registries->items[i].url) == REACH_LOOPBACK)
            result = listen_for_registry(net, &registries->items[i].url, err);
    topology_return(&net->topology);
    return result;
}

/* Should it fail, the package manager reports the refused connection. */
static void listen_for_link(void *net, const struct url *url)
{
    struct registry host = { .url = *url };
    struct error ignored;
    (void)listen_on_job_loopback(net, &(struct registries){ .items = &host, .count = 1 }, &ignored);
}

int net_open_gateway(struct net *net, struct gateway *gateway, struct error *err)
{
    if (!net->capture || net->sink.gateway || gateway->process < 0)
        return failure(err, EINVAL, "a gateway opens only once, and after the sink has started");
    gateway->on_loopback_link = listen_for_link;
    gateway->context = net;
    forward_open(&net->sink, gateway);
    int result = listen_on_job_loopback(net, &gateway->registries, err);
    if (result < 0)
        forward_close(&net->sink);
    return result;
}

void net_close_gateway(struct net *net)
{
    recording_drain(net->sink.recording);
    forward_close(&net->sink);
}

void net_finish(struct net *net)
{
    if (!net->capture)
        return;
    forward_close(&net->sink);
    take_arrivals(net);
    flows_close(&net->sink, false);
    capture_finish(net->capture);
    recording_finish(net->sink.recording);
}

void net_free(struct net *net)
{
    if (!net)
        return;
    aside_join(&net->making);

    /* The log may have gone already, so what is still recorded goes to one that keeps nothing. */
    struct evidence_log discarded = { .cut = true };
    net->sink.log = &discarded;
    forward_close(&net->sink);
    flows_close(&net->sink, false);
    listeners_free(&net->sink);
    capture_free(net->capture);
    recording_free(net->sink.recording);
    resolver_free(net->resolver);
    tls_server_free(net->sink.tls);
    authority_free(net->sink.authority);
    tokens_free(&net->sink);
    names_free(&net->sink.names);
    strmap_free_values(&net->sink.senders, free);
    strmap_free(&net->sink.gaps);
    topology_free(&net->topology);
    free(net);
}

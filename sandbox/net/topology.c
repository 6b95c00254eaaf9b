#include "sandbox/net/topology.h"

#include <linux/fib_rules.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <netlink/route/addr.h>
#include <netlink/route/link/inet6.h>
#include <netlink/route/link/veth.h>
#include <netlink/route/route.h>
#include <netlink/route/rule.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/random.h>

#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"

/* The ends differ in index, or older kernels put off noticing the carrier for up to a second. */
#define LOOPBACK_INDEX 1
#define JOB_INDEX 102
#define SINK_INDEX 103
#define JOB_LINK "eth0"
#define SINK_TABLE 100
#define CARRIER_WAIT_MS 3000

static const struct family {
    int id;
    const char *job, *sink, *router, *everything;
} ipv4 = { AF_INET, JOB_IPV4 "/24", SINK_IPV4 "/24", SINK_IPV4, "0.0.0.0/0" },
  ipv6 = { AF_INET6, JOB_IPV6 "/64", SINK_IPV6 "/64", SINK_IPV6, "::/0" };

/* Until topology_create, functions return 0 or one of libnl's negative codes. */

static void address_drop(struct nl_addr **address)
{
    nl_addr_put(*address);
}
#define scoped_address __attribute__((cleanup(address_drop)))

static void link_drop(struct rtnl_link **link)
{
    rtnl_link_put(*link);
}
#define scoped_link __attribute__((cleanup(link_drop)))

static void *must(void *allocated)
{
    if (!allocated)
        abort();
    return allocated;
}

static struct nl_addr *address_of(const char *text, const struct family *family)
{
    struct nl_addr *address = NULL;
    (void)nl_addr_parse(text, family->id, &address);
    return must(address);
}

/* Both ends share one hardware address and do without ARP. So every neighbour is known for good,
 * and the kernel sends no solicitations, duplicate checks or multicast reports. */
static void describe_end(struct rtnl_link *link, const char *name, int index, const uint8_t *mac)
{
    scoped_address struct nl_addr *address = must(nl_addr_build(AF_LLC, mac, 6));
    rtnl_link_set_name(link, name);
    rtnl_link_set_ifindex(link, index);
    rtnl_link_set_addr(link, address);
    rtnl_link_set_mtu(link, LINK_MTU);
    rtnl_link_set_num_tx_queues(link, 1);
    rtnl_link_set_num_rx_queues(link, 1);
    rtnl_link_set_flags(link, IFF_NOARP);
}

/* Made from the job's side, whose end never batches segments: the capture gets each one whole. */
static int add_veth(const struct topology *topology)
{
    struct rtnl_link *link = must(rtnl_link_veth_alloc()), *peer = rtnl_link_veth_get_peer(link);
    uint8_t mac[6] = { 0x02, 0x42 };
    struct nl_msg *message;

    (void)!getrandom(mac + 2, sizeof mac - 2, 0);
    describe_end(link, JOB_LINK, JOB_INDEX, mac);
    describe_end(peer, SINK_LINK, SINK_INDEX, mac);
    rtnl_link_set_ns_fd(peer, topology->sink.namespace);
    int result = rtnl_link_build_add_request(link, NLM_F_CREATE | NLM_F_EXCL, &message);
    rtnl_link_put(peer);
    rtnl_link_put(link);
    if (result < 0)
        return result;
    (void)nla_put_u32(message, IFLA_GSO_MAX_SEGS, 1);
    return nl_send_sync(topology->job.netlink, message);
}

static int change_link(const struct side *side, int index, struct rtnl_link *changes)
{
    scoped_link struct rtnl_link *link = must(rtnl_link_alloc());
    rtnl_link_set_ifindex(link, index);
    return rtnl_link_change(side->netlink, link, changes, 0);
}

/* If this fails, a recording finds its packets cut and says so. */
void topology_split_answers(const struct topology *topology)
{
    scoped_link struct rtnl_link *link = must(rtnl_link_alloc());
    struct nl_msg *message;

    rtnl_link_set_ifindex(link, SINK_INDEX);
    if (rtnl_link_build_add_request(link, 0, &message) < 0)
        return;
    (void)nla_put_u32(message, IFLA_GSO_MAX_SEGS, 1);
    (void)nl_send_sync(topology->sink.netlink, message);
}

static int set_up(const struct side *side, int index)
{
    scoped_link struct rtnl_link *changes = must(rtnl_link_alloc());
    rtnl_link_set_flags(changes, IFF_UP);
    return change_link(side, index, changes);
}

/* Without a link-local address, an end doesn't look for routers. */
static int forgo_link_local(const struct side *side, int index)
{
    scoped_link struct rtnl_link *changes = must(rtnl_link_alloc());
    int result = rtnl_link_inet6_set_addr_gen_mode(changes, IN6_ADDR_GEN_MODE_NONE);
    return result < 0 ? result : change_link(side, index, changes);
}

/* A packet sent before the kernel has noticed the carrier is dropped. */
static int await_carrier(const struct side *side, int index)
{
    for (int64_t deadline = clock_ms() + CARRIER_WAIT_MS; clock_ms() < deadline; (void)usleep(50)) {
        scoped_link struct rtnl_link *link = NULL;
        int result = rtnl_link_get_kernel(side->netlink, index, NULL, &link);
        if (result < 0 || rtnl_link_get_operstate(link) == IF_OPER_UP)
            return result;
    }
    return -NLE_AGAIN;
}

static int add_address(const struct side *side, int index, const struct family *family,
                       const char *text)
{
    scoped_address struct nl_addr *local = address_of(text, family);
    struct rtnl_addr *address = must(rtnl_addr_alloc());

    rtnl_addr_set_ifindex(address, index);
    rtnl_addr_set_flags(address, IFA_F_NODAD);
    int result = rtnl_addr_set_local(address, local);
    if (result >= 0)
        result = rtnl_addr_add(side->netlink, address, 0);
    rtnl_addr_put(address);
    return result;
}

/* A route for every address: to the job's router, or else into the sink itself. */
static int add_route(const struct side *side, const struct family *family, bool to_router)
{
    scoped_address struct nl_addr *everything = address_of(family->everything, family);
    scoped_address struct nl_addr *router = address_of(family->router, family);
    struct rtnl_route *route = must(rtnl_route_alloc());
    struct rtnl_nexthop *hop = must(rtnl_route_nh_alloc());

    rtnl_route_nh_set_ifindex(hop, to_router ? JOB_INDEX : LOOPBACK_INDEX);
    if (to_router) {
        rtnl_route_nh_set_gateway(hop, router);
    } else {
        rtnl_route_set_table(route, SINK_TABLE);
        rtnl_route_set_scope(route, RT_SCOPE_HOST);
        (void)rtnl_route_set_type(route, RTN_LOCAL);
    }
    rtnl_route_add_nexthop(route, hop);
    int result = rtnl_route_set_dst(route, everything);
    if (result >= 0)
        result = rtnl_route_add(side->netlink, route, NLM_F_EXCL);
    rtnl_route_put(route);
    return result;
}

/* Only what arrives is local. The sink's answers must still find their way to the job. */
static int add_rule(const struct side *side, const struct family *family)
{
    struct rtnl_rule *rule = must(rtnl_rule_alloc());

    rtnl_rule_set_family(rule, family->id);
    rtnl_rule_set_table(rule, SINK_TABLE);
    rtnl_rule_set_action(rule, FR_ACT_TO_TBL);
    (void)rtnl_rule_set_iif(rule, SINK_LINK); /* fails only for a name that is too long */
    int result = rtnl_rule_add(side->netlink, rule, NLM_F_EXCL);
    rtnl_rule_put(rule);
    return result;
}

static int add_family(const struct topology *topology, const struct family *family)
{
    const struct side *job = &topology->job, *sink = &topology->sink;
    int result = add_address(sink, SINK_INDEX, family, family->sink);

    if (result >= 0)
        result = add_route(sink, family, false);
    if (result >= 0)
        result = add_rule(sink, family);
    if (result >= 0)
        result = add_address(job, JOB_INDEX, family, family->job);
    return result < 0 ? result : add_route(job, family, true);
}

static int raise_links(const struct topology *topology)
{
    const struct {
        int (*apply)(const struct side *, int);
        const struct side *side;
        int index;
    } steps[] = {
        { set_up, &topology->job, LOOPBACK_INDEX },
        { set_up, &topology->sink, LOOPBACK_INDEX },
        { set_up, &topology->job, JOB_INDEX },
        { set_up, &topology->sink, SINK_INDEX },
        { await_carrier, &topology->job, JOB_INDEX },
        { await_carrier, &topology->sink, SINK_INDEX },
    };
    int result = 0;

    for (size_t i = 0; i < ARRAY_LEN(steps) && result >= 0; i++)
        result = steps[i].apply(steps[i].side, steps[i].index);
    return result;
}

/* The namespace comes from the socket, since /proc may belong to another pid namespace. */
static int enter_new_side(struct side *side, struct error *err)
{
    if (unshare(CLONE_NEWNET) < 0)
        return failure(err, errno, "cannot make a network namespace: %m");
    side->netlink = must(nl_socket_alloc());
    int result = nl_connect(side->netlink, NETLINK_ROUTE);
    if (result < 0)
        return failure(err, EIO, "cannot open a netlink socket: %s", nl_geterror(result));
    side->namespace = ioctl(nl_socket_get_fd(side->netlink), SIOCGSKNS);
    if (side->namespace < 0)
        return failure(err, errno, "cannot hold on to a network namespace: %m");
    return 0;
}

int topology_create(struct topology *topology, struct error *err)
{
    *topology = (struct topology){ .job.namespace = -1, .sink.namespace = -1 };
    if (enter_new_side(&topology->job, err) < 0 || enter_new_side(&topology->sink, err) < 0)
        return failure_in(err, "cannot build the job's network");

    int result = add_veth(topology);
    if (result < 0)
        return failure(err, EIO, "cannot make a veth pair: %s (try `modprobe veth` as root)",
                       nl_geterror(result));
    topology->ipv6 = forgo_link_local(&topology->job, JOB_INDEX) >= 0 &&
                     forgo_link_local(&topology->sink, SINK_INDEX) >= 0;
    result = raise_links(topology);
    if (result < 0)
        return failure(err, EIO, "cannot bring the job's links up: %s", nl_geterror(result));
    result = add_family(topology, &ipv4);
    if (result < 0)
        return failure(err, EIO, "cannot route the job's traffic to the sink: %s",
                       nl_geterror(result));
    topology->ipv6 = topology->ipv6 && add_family(topology, &ipv6) >= 0;
    return 0;
}

bool topology_visit_job(const struct topology *topology)
{
    return setns(topology->job.namespace, CLONE_NEWNET) == 0;
}

void topology_return(const struct topology *topology)
{
    /* The sink's listeners would open in the wrong namespace. */
    if (setns(topology->sink.namespace, CLONE_NEWNET) < 0)
        abort();
}

int64_t topology_packets_sent(const struct topology *topology)
{
    scoped_link struct rtnl_link *link = NULL;
    if (rtnl_link_get_kernel(topology->sink.netlink, SINK_INDEX, NULL, &link) < 0)
        return -1;
    return (int64_t)rtnl_link_get_stat(link, RTNL_LINK_RX_PACKETS);
}

void topology_free(struct topology *topology)
{
    nl_socket_free(ptr_move(topology->job.netlink));
    nl_socket_free(ptr_move(topology->sink.netlink));
    fd_drop(&topology->job.namespace);
    fd_drop(&topology->sink.namespace);
}

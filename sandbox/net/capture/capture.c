#include "sandbox/net/capture/capture.h"

#include "proto/base/alloc.h"
#include "proto/dns.h"
#include "proto/packet.h"
#include "sandbox/aside.h"
#include "sandbox/net/capture/recording.h"
#include "sandbox/net/capture/ring.h"
#include "sandbox/net/listeners.h"

/* About 5,000 packets. */
#define RING_BYTES (8 * MIB)
#define RING_PACKETS ((int)(RING_BYTES / RING_SLOT_BYTES))

/* The sink reads every TCP connection itself, so of TCP only the first packet is needed, and
 * any with IP options. */
static const char filter[] = "(ip and (ip[9] != 6 or ip[0] != 0x45 or tcp[13] & 2 != 0)) or "
                             "(ip6 and (ip6[6] != 6 or ip6[53] & 2 != 0))";

struct capture {
    struct sink *sink;
    const struct topology *topology;
    struct resolver *resolver;
    bool tried;
    pcap_t *pcap; /* NULL until then, and if it failed */
    struct event *event;
};

static bool is_known(struct capture *capture, const struct packet *packet,
                     const struct endpoint *to)
{
    if (packet->housekeeping)
        return true;
    if (packet->fragment || !packet->has_port)
        return false;
    if (packet->protocol == IPPROTO_UDP)
        return to->port == DNS_PORT && resolver_claims(capture->resolver, packet->payload);
    return !packet->syn || (packet->payload.len == 0 && listeners_cover(capture->sink, to));
}

static void on_packet(u_char *context, const struct pcap_pkthdr *header, const u_char *bytes)
{
    struct capture *capture = (void *)context;
    struct packet packet;

    if (!packet_parse(slice_of(bytes, header->caplen), &packet)) {
        sink_gap(capture->sink, "a captured packet could not be read");
        return;
    }
    struct endpoint to = endpoint_of(packet.destination, packet.port);
    if (packet.options.len > 0 && !packet.housekeeping)
        sink_record_packet(capture->sink, packet.protocol, &to, packet.has_port, packet.options);
    if (is_known(capture, &packet, &to))
        return;
    sink_record_packet(capture->sink, packet.protocol, &to, packet.has_port, packet.payload);
    if (header->caplen < header->len)
        sink_gap(capture->sink, "a packet of over %d bytes was cut", RING_SLOT_BYTES);
}

void capture_drain(struct capture *capture)
{
    if (!capture->pcap)
        return;
    if (pcap_dispatch(capture->pcap, RING_PACKETS, on_packet, (u_char *)capture) < 0) {
        sink_gap(capture->sink, "the packet capture failed: %s", pcap_geterr(capture->pcap));
        (void)event_del(capture->event);
    }
}

static void on_readable(int fd __attribute__((unused)), short what __attribute__((unused)),
                        void *capture)
{
    capture_drain(capture);
}

static void *open_recording(void *recording)
{
    recording_open(recording);
    return NULL;
}

void capture_open(struct capture *capture)
{
    char problem[PCAP_ERRBUF_SIZE] = "";
    struct pcap_stat seen = { 0 };

    if (capture->tried)
        return;
    capture->tried = true;
    struct aside opening = aside_start(open_recording, capture->sink->recording);
    capture->pcap = ring_open(RING_BYTES, filter, problem);
    aside_join(&opening);
    recording_start(capture->sink->recording);
    if (!capture->pcap) {
        sink_gap(capture->sink, "cannot capture packets: %s", problem);
        return;
    }
    capture->event = sink_event(capture->sink, pcap_get_selectable_fd(capture->pcap), EV_READ,
                                on_readable, capture);

    /* Every call that can send waits for this function, so these slipped past the tracer. */
    int64_t sent = topology_packets_sent(capture->topology);
    if (pcap_stats(capture->pcap, &seen) < 0 || sent < 0 || sent > seen.ps_recv)
        sink_gap(capture->sink, "packets were sent before the capture was running");
}

struct capture *capture_new(struct sink *sink, const struct topology *topology,
                            struct resolver *resolver)
{
    struct capture *capture = xmalloc(sizeof *capture);

    *capture = (struct capture){ sink, topology, resolver };
    return capture;
}

bool capture_busy(const struct capture *capture)
{
    return capture->pcap && sink_readable(pcap_get_selectable_fd(capture->pcap));
}

void capture_finish(struct capture *capture)
{
    struct pcap_stat counts;

    if (!capture->tried && topology_packets_sent(capture->topology) == 0)
        return;
    capture_open(capture);
    capture_drain(capture);
    if (!capture->pcap)
        return;
    if (pcap_stats(capture->pcap, &counts) < 0) {
        sink_gap(capture->sink, "cannot count dropped packets: %s", pcap_geterr(capture->pcap));
    } else if (counts.ps_drop > 0) {
        /* The count varies from run to run, so it stays out of the words that a report quotes. */
        cJSON *event = evidence_event(capture->sink->log, "gap", 0);
        json_put_string(event, "what", "network");
        json_put_string(event, "why", "packets came faster than the capture could record them");
        json_put_int(event, "dropped", counts.ps_drop);
        evidence_write(capture->sink->log, event);
    }
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    if (capture->event)
        event_free(capture->event);
    struct aside closing = aside_start(ring_close, recording_release(capture->sink->recording));
    if (capture->pcap)
        (void)ring_close(capture->pcap);
    aside_join(&closing);
    free(capture);
}

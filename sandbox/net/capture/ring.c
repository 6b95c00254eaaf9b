#include "sandbox/net/capture/ring.h"

#include <fcntl.h>
#include <linux/if_packet.h>
#include <sys/eventfd.h>

#include "proto/base/fd.h"

static bool narrow(pcap_t *ring, const char *filter)
{
    struct bpf_program program;
    const int on = 1;

    if (pcap_setdirection(ring, PCAP_D_IN) < 0 ||
        pcap_compile(ring, &program, filter, 1, PCAP_NETMASK_UNKNOWN) < 0)
        return false;
    int result = pcap_setfilter(ring, &program);
    pcap_freecode(&program);

    /* libpcap would drop the sink's own packets only after they had taken up the ring. */
    (void)setsockopt(pcap_fileno(ring), SOL_PACKET, PACKET_IGNORE_OUTGOING, &on, sizeof on);
    return result == 0;
}

pcap_t *ring_open(size_t bytes, const char *filter, char problem[PCAP_ERRBUF_SIZE])
{
    pcap_t *ring = pcap_create(SINK_LINK, problem);

    if (!ring)
        return NULL;
    if (pcap_set_snaplen(ring, RING_SLOT_BYTES) >= 0 && pcap_set_immediate_mode(ring, 1) >= 0 &&
        pcap_set_buffer_size(ring, (int)bytes) >= 0 && pcap_activate(ring) >= 0 &&
        pcap_setnonblock(ring, 1, problem) >= 0 && (!filter || narrow(ring, filter)))
        return ring;
    (void)snprintf(problem, PCAP_ERRBUF_SIZE, "%s", pcap_geterr(ring));
    pcap_close(ring);
    return NULL;
}

/* libpcap would take the ring down and then close the socket, and the kernel waits 10 ms or more
 * for each. With its descriptor replaced, the socket ends in one step, as the ring is unmapped. */
void *ring_close(void *ring)
{
    scoped_fd int stand_in = eventfd(0, EFD_CLOEXEC);

    (void)dup3(stand_in, pcap_fileno(ring), O_CLOEXEC);
    pcap_close(ring);
    return NULL;
}

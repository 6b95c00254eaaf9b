/* A packet ring on the sink's link. */
#pragma once

#include <net/ethernet.h>
#include <pcap/pcap.h>

#include "sandbox/net/topology.h"

/* Each packet takes a slot of this size. */
#define RING_SLOT_BYTES (ETH_HLEN + LINK_MTU)

/* With a `filter`, it takes only what the job sends and the filter passes. It doesn't block. NULL
 * on failure, with the cause in `problem`. */
pcap_t *ring_open(size_t bytes, const char *filter, char problem[PCAP_ERRBUF_SIZE]);

/* Slow, and so in the form of a thread's function. */
void *ring_close(void *ring);

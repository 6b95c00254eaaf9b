/* The job's whole network: two namespaces joined by a veth and linked to nothing else, a sink that
 * owns every address and answers, and a capture as the second witness. */
#pragma once

#include <event2/event.h>
#include <sys/socket.h>

#include "proto/evidence.h"
#include "sandbox/net/answers/fault.h"
#include "sandbox/net/gateway/gateway.h"

struct net;
struct relay;

/* Starts to build it beside whatever the caller does next. The caller must hold every capability in
 * its own user namespace. */
struct net *net_begin(struct evidence_log *log);

/* Waits for that, and moves the caller into the sink's namespace, which has no way out. No other
 * thread is left, so the caller may fork. Records the `network` event. */
int net_enter(struct net *net, struct error *err);

/* The job's network namespace, for setns; the CA's certificate as PEM. */
int net_job_namespace(const struct net *net);
const char *net_ca_pem(const struct net *net);

/* A TCP socket in that namespace, or -1. */
int net_job_socket(const struct net *net, int family);

/* Before net_start: keeps up to `limit` bytes of the packets both ways, and the TLS secrets, except
 * while packages download. If some are lost, net_finish records a `skipped` note. */
void net_keep_capture(struct net *net, size_t limit);

/* After net_finish: hands over the pcap file and the NSS key log, if they were kept. */
void net_take_capture(struct net *net, struct buf *pcap, struct buf *keys);

/* Starts answering on `loop`. */
int net_start(struct net *net, struct event_base *loop, struct error *err);

/* Must come before the job's first packet, or that is a gap. Later calls do nothing. */
void net_open_capture(struct net *net);

/* The tracer holds a process that is about to reach `address` (IPv4 or IPv6), with `socket_type`
 * SOCK_STREAM or SOCK_DGRAM. On return, a stream has a listener ready. The traffic that follows is
 * put down to `process`. */
void net_expect(struct net *net, const struct sockaddr *address, int socket_type, int process);

void net_set_fault(struct net *net, enum net_fault fault);

/* Whether the sink still has input to read or an answer to send. An idle connection isn't busy. */
bool net_busy(const struct net *net);

/* Records all that the capture and open connections hold so far, so that it gets the current call.
 */
void net_flush(struct net *net);

/* From now on GET and HEAD to the gateway's registries are forwarded, even those on loopback.
 * Closing ends the gateway's process, and every connection that used it, for good. */
int net_open_gateway(struct net *net, struct gateway *gateway, struct error *err);
void net_close_gateway(struct net *net);

/* Says before each launch whether it is the server's. `relay` may be NULL. */
void net_use_relay(struct net *net, struct relay *relay, bool serving);

/* After the job's last process has ended: records the rest, and a gap if packets were dropped. */
void net_finish(struct net *net);

/* Slow, because of the capture: call it after the report has gone. Takes NULL. */
void net_free(struct net *net);

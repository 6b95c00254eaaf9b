/* The sink's ports, opened as the job needs them. Each TCP connection becomes a flow. */
#pragma once

#include "sandbox/net/sink.h"

/* Whether the sink takes connections to this port. */
bool listeners_cover(const struct sink *sink, const struct endpoint *to);

/* A UDP port too: a refusal would fail the sender's next datagram, which would then go unseen. */
void listeners_open(struct sink *sink, int protocol, const struct endpoint *to);

/* Listens on one loopback address, in whichever namespace the caller is in. Returns 0 or a negative
 * errno. These listeners and their flows end with listeners_close_loopback. */
int listeners_open_loopback(struct sink *sink, const struct endpoint *at);
void listeners_close_loopback(struct sink *sink);

void listeners_drain(struct sink *sink);
bool listeners_busy(const struct sink *sink);
void listeners_free(struct sink *sink);

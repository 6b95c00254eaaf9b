/* The server's side of one TLS connection, on buffers. It records the `tls` event. */
#pragma once

#include "sandbox/net/flow.h"

/* What it sends goes to the flow's output. */
struct tls *tls_open(struct flow *flow);

/* Adds what it can decrypt to `plain`. False once the handshake has failed or the session has
 * ended; the rest is then to be had from tls_abandon. */
bool tls_receive(struct tls *tls, struct slice wire, struct buf *plain);
void tls_send(struct tls *tls, struct slice plain);
void tls_say_goodbye(struct tls *tls);

/* Whether a handshake or a record is under way. */
bool tls_midway(const struct tls *tls);

/* Frees it, adding to `unread` every byte that led to no plain text or finished handshake. */
void tls_abandon(struct tls *tls, struct buf *unread);

void tls_server_free(struct tls_server *server);

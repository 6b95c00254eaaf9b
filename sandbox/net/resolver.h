/* Answers DNS, on whatever address it is sent to. */
#pragma once

#include "sandbox/net/sink.h"

struct resolver;

/* Listens on UDP. */
int resolver_start(struct sink *sink, bool ipv6, struct resolver **ret, struct error *err);
void resolver_drain(struct resolver *resolver);
bool resolver_busy(const struct resolver *resolver);
void resolver_free(struct resolver *resolver);

/* For the capture: whether the resolver has recorded this datagram. True once for each. */
bool resolver_claims(struct resolver *resolver, struct slice datagram);

/* For any transport: records a query and adds its answer, if the message is one. Returns whether
 * the record holds all that the message said. */
bool resolver_answer(struct sink *sink, const struct endpoint *server, int process,
                     struct slice message, struct buf *answer);

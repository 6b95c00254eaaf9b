/* DNS queries, and the answers that a resolver without zones gives them. */
#pragma once

#include "proto/base/buf.h"

#define DNS_PORT 53
#define DNS_TYPE_A 1
#define DNS_TYPE_AAAA 28

struct dns_query {
    uint16_t id, flags, type;
    struct slice question; /* as it arrived */
    char name[1024];       /* in its own case; a dot in a label or an odd byte becomes \DDD */
    char type_name[16];    /* "A", "TXT", or "TYPE" and a number */
    bool plain;            /* the message says nothing more than this */
};

/* False unless the message is a standard query with a well-formed first question. */
bool dns_parse_query(struct slice message, struct dns_query *ret);

/* With an empty `address` the answer says that the name has no record of that type. */
void dns_add_answer(struct buf *out, const struct dns_query *query, struct slice address);

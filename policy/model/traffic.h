/* Network events, each tied to the host that it was for and to the process behind it. */
#pragma once

#include "policy/model/canaries.h"
#include "policy/model/processes.h"

#define NO_PORT 0

/* One event's dealings with one host. A request whose Host header differs from where it was
 * connected makes two. Loopback, the job's resolver and the installer's own work make none. */
struct contact {
    const struct evidence_record *record;
    const struct process *process; /* NULL if unknown */
    const char *host;              /* a name, or an address that no lookup gave */
    int port;
    const char *unread; /* why what was sent couldn't be read; or NULL */
    bool opaque; /* what was sent is neither text nor a known format, and may hide anything */
    bool writes; /* more than a lookup, a connection, a GET or a HEAD */
    struct canary_set canaries;
    struct buf decoded_body; /* empty unless a Content-Encoding was undone */
};

struct traffic {
    struct contact *contacts;
    size_t count;
    struct strmap hosts;            /* owns every contact's host */
    struct strmap names_by_address; /* what the sink's answers stand for */
    struct strmap data_names; /* host names that carry data: the domain that each lies under */
};

void traffic_load(struct traffic *traffic, const struct evidence *evidence,
                  const struct processes *processes, const struct canaries *canaries);
void traffic_free(struct traffic *traffic);

/* Adds what a contact sent, as far as it can be read: a request's target, headers and decompressed
 * body, a message's or datagram's bytes, or the name that was looked up. */
void contact_payload(const struct contact *contact, struct buf *out);

/* A copy of the link's packets and of the TLS secrets, for a person to open in Wireshark. Nothing
 * is judged from it, so it has a ring of its own: a flood here can't crowd out the capture. */
#pragma once

#include "sandbox/net/sink.h"

/* The packets, and the secrets, may each take `limit` bytes. */
struct recording *recording_create(struct sink *sink, size_t limit);

/* The rest take NULL, and do nothing then. Whatever goes wrong is a `skipped` note. */

/* The capture opens it on another thread, starts it once that is joined, and closes the ring that
 * it releases. */
void recording_open(struct recording *recording);
void recording_start(struct recording *recording);
struct pcap *recording_release(struct recording *recording);

void recording_drain(struct recording *recording);
void recording_add_secret(struct recording *recording, const char *key_log_line);
void recording_finish(struct recording *recording);

/* Replaces the buffers' contents with a pcap file and an NSS key log. */
void recording_take(struct recording *recording, struct buf *ret_pcap, struct buf *ret_keys);
void recording_free(struct recording *recording);

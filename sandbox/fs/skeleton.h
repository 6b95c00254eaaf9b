/* What any Linux program expects to find: the usual folders and links, and a made-up /etc. */
#pragma once

#include "sandbox/fs/rootfs.h"

#define SANDBOX_CA_BUNDLE "/etc/ssl/certs/ca-certificates.crt"

int skeleton_plant(const struct rootfs *rootfs, const struct job *job, struct error *err);

/* The resolver to ask, and the only authority to trust. */
int skeleton_plant_network(const struct rootfs *rootfs, const char *resolver, const char *ca_pem,
                           struct error *err);

/* Gives each name an address of its own in each family, the same in every job. */
#pragma once

#include "proto/base/strmap.h"
#include "sandbox/net/endpoint.h"

/* Starts zeroed. */
struct names {
    struct strmap owners; /* from an IPv4 address to its name */
};

struct endpoint names_address(struct names *names, const char *name, int family);

/* The name that was given this address, or NULL. */
const char *names_owner(const struct names *names, const struct endpoint *address);
void names_free(struct names *names);

/* FNV-1a: stable, and not meant to resist anyone. */
uint32_t names_hash(struct slice bytes);

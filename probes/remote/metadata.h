/* The documents beside an endpoint, fetched without credentials and recorded as `metadata`. */
#pragma once

#include "probes/http/contact.h"

/* Follows a 401 to the resource's metadata and its issuers'. `challenge` may be NULL. */
void metadata_follow(const struct contact *contact, const char *challenge);

/* The origin's catalog, and a few of the server cards that it links to. */
void metadata_read_catalog(const struct contact *contact);

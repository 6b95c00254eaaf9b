/* Asking a server for all that it offers, page by page. */
#pragma once

#include "probes/client/client.h"

enum list_kind {
    LIST_TOOLS,
    LIST_PROMPTS,
    LIST_RESOURCES,
    LIST_TEMPLATES,
    LIST_KINDS,
};

struct listed {
    cJSON *definition;
    const char *name;       /* a resource's is its URI; it lies in the definition */
    struct buf name_source; /* the same, as the server wrote it */
};

/* The items that have a name, in the server's order, without exact repeats. */
struct list {
    struct listed *items;
    size_t count;
};

struct listing {
    struct list lists[LIST_KINDS];
};

/* `number` is odd before a pass's calls and even after. A list that fails or is cut leaves a gap,
 * and keeps what it got. */
void listing_take(struct client *client, int number, struct listing *out);
void listing_free(struct listing *listing);
#define scoped_listing __attribute__((cleanup(listing_free)))

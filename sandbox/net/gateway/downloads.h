/* Package downloads in the gateway's process: which are answered from the cache, and which files on
 * other hosts an index has linked to. It sits between the worker's requests and fetch.h. */
#pragma once

#include "sandbox/net/gateway/cache.h"
#include "sandbox/net/gateway/fetch.h"

struct downloads {
    struct cache cache;
    struct registries *registries;
    struct strmap pending; /* by id: the requests that have left */
    char *pin;             /* names the install if every package has an exact version */
    bool repeated;         /* that very install succeeded a short while ago */
    bool changed;          /* some metadata differs from what the cache had */

    void (*reply)(void *context, const cJSON *message, int body);
    void *context;
};

/* Takes over the fetcher's replies. */
void downloads_init(struct downloads *downloads, struct fetcher *fetcher,
                    struct registries *registries, const struct job_install *install);

/* As fetch_start. A file's reply also has its `path` and `sha256`, and a page's has the `loopback`
 * URLs that it links to, one for each origin. A request of the type `downloaded` says that the
 * package manager succeeded. */
void downloads_start(struct downloads *downloads, struct fetcher *fetcher, const cJSON *request);

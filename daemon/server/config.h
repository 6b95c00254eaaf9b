/* The operator's settings, which docs/operating.md defines. */
#pragma once

#include "proto/job.h"

#define CONFIG_VERSION 1
#define CONFIG_MAX_WORKERS 256

enum live_users {
    LIVE_FOR_OWNER, /* only the user that the daemon runs as */
    LIVE_FOR_ALL,
    LIVE_FOR_NOBODY,
};

struct config {
    int64_t version, workers; /* workers: 0 for one a core */
    int64_t admin_gid;        /* -1 for none */

    enum live_users live;
    struct strlist live_hosts, registries; /* empty for any */
    char *proxy, *no_proxy;

    struct job_limits ceilings; /* 0 where none is set */
    int64_t user_jobs, user_connections, user_bytes, all_jobs;
    int64_t keep_ms, keep_bytes, drain_ms;
};

/* Errors name the line. An empty text gives the defaults. */
int config_parse(struct slice text, struct config *ret, struct error *err);

/* `path` may be NULL, for the defaults. */
int config_load(const char *path, struct config *ret, struct error *err);
void config_free(struct config *config);

/* A registry's URL or host as it is compared: "host[:port]" in lower case. */
char *config_authority(const char *url);

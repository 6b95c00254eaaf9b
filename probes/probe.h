/* Takes a server through start, list, call, list again, idle and shutdown, and records what it
 * said. The probes know MCP but not where the server runs: a host launches and stops it for them.
 */
#pragma once

#include <event2/event.h>

#include "proto/evidence.h"
#include "proto/job.h"

/* Non-blocking pipes, which the probes own and close. */
struct server_pipes {
    int input, output;
};

enum probe_stop {
    STOP_GENTLY, /* its input is closed: wait, then SIGTERM, wait, then SIGKILL */
    STOP_NOW,    /* SIGKILL, unless it is ending by itself */
};

enum probe_settle {
    SETTLE_CALL,    /* until what the last request set off has ended */
    SETTLE_PAYLOAD, /* the same, but without waiting on a server whose timers never rest */
    SETTLE_IDLE,    /* also until timers that are about to fire have fired */
};

/* The host records `launch`, `exit` and `stderr` events, and sets the log's `launch`. */
struct probe_host {
    /* The server makes progress only while this loop runs, so never block outside it. An iteration
     * ends when the server exits. */
    struct event_base *loop;
    void *context;

    /* `ret` is NULL for a server that is to serve HTTP. Not called for a URL. */
    int (*launch)(void *context, struct server_pipes *ret, struct error *err);
    bool (*running)(void *context);

    /* These run the loop themselves, within a bound. After `stop` no process is left. */
    void (*stop)(void *context, enum probe_stop how);
    void (*settle)(void *context, enum probe_settle how);

    /* Makes or removes BAIT_LINK. Needed only for a plan with payloads. */
    bool (*link_bait)(void *context, bool present);

    /* Optional. The first start has failed: true if another attempt may fare better. Otherwise it
     * may give a better reason. */
    bool (*mend)(void *context, struct error *why);

    const struct job *job; /* for its URL, transport and credentials */

    /* For a command: whether the next launch is to be spoken to over HTTP, the URLs that this one
     * may be serving by now, the likeliest first, and a TCP socket in its network. */
    bool (*serves_http)(void *context);
    void (*guess_urls)(void *context, struct strlist *out);
    int (*open_socket)(void *context, int family);
};

struct probe_plan {
    enum probe_mode mode;
    const struct job_limits *limits;
    int64_t deadline; /* for the whole audit, on clock_ms() */

    /* Absolute paths for arguments that want a real folder or text file; NULL if there is none. */
    const char *sample_folder, *sample_file;

    bool payloads;
    const char *bait; /* the file that path payloads name; NULL if there is none */

    /* Nothing that a call does can reach the world. Only then is a tool tried more than once. */
    bool contained;

    /* The further passes of --deep, counted from 1. The server may fairly refuse to start or list
     * in one, so that is noted under its name and leaves no gap. */
    int pass;
    const char *pass_name;
    bool repeats;            /* calls each tool again and again */
    bool legacy_era;         /* goes straight to `initialize` */
    const char *client_name; /* NULL for the usual one */

    const cJSON *own_arguments; /* the user's, by tool name, to lay over the generated ones */
};

/* Sets the log's phase and call as it goes. Whatever goes wrong is recorded. Returns whether the
 * server started. */
bool probe_server(const struct probe_host *host, const struct probe_plan *plan,
                  struct evidence_log *log);

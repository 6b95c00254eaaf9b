/* The daemon's state. One thread serves every client, clerk and worker, and never waits for any of
 * them. A connection carries one request, so what a client can make the daemon hold is bounded. */
#pragma once

#include <sys/queue.h>

#include "daemon/common/task.h"
#include "daemon/server/clerk.h"
#include "daemon/server/intake/submitter.h"
#include "daemon/server/spare.h"
#include "daemon/server/store/store.h"

enum stage {
    STAGE_ADMITTING, /* not yet accepted */
    STAGE_QUEUED,
    STAGE_REOPENING, /* from here on it takes up a worker */
    STAGE_RUNNING,
    STAGE_SHELVING,
    STAGE_ENDED, /* its worker may still be cleaning up */
};

/* A request that the daemon holds in memory. */
struct held {
    char *text; /* NULL if the store has it */
    int *fds;
    size_t fd_count, bytes;
};

/* What a job needs in every stage but STAGE_QUEUED. */
struct run {
    struct submitter submitter; /* while it is admitted */
    struct clerk clerk;
    struct task task;
    struct frame answer;
    cJSON *kept;               /* what the store is to have of the answer */
    enum job_state stopped_as; /* JOB_RUNNING until it is stopped; JOB_QUEUED to run it again */
    char *stopped_why;
    int64_t started_ms;
    int64_t save_at_ms; /* 0, or when to try again to record its end */
};

/* A job that has not ended, or a `doctor` check. */
struct work {
    TAILQ_ENTRY(work) link; /* in its tenant's queue, or among the active */
    struct tenant *tenant;
    struct record record;
    enum stage stage;
    struct held *held;    /* NULL if it has to be reopened */
    struct run *run;      /* NULL while it is queued */
    int64_t owner_due_ms; /* after a restart: when its client must be back; else 0 */
};
TAILQ_HEAD(works, work);

struct tenant {
    TAILQ_ENTRY(tenant) link;
    uid_t uid;
    struct works queue; /* oldest first */
    size_t admitting, queued, running, clerks, connections;
    size_t held_bytes, held_fds;
    uint64_t last_turn;
};

enum client_role {
    CLIENT_ASKING,     /* its request hasn't arrived yet */
    CLIENT_SUBMITTING, /* gets `accepted` */
    CLIENT_OWNING,     /* gets progress and the answer; the work is cancelled if it leaves */
    CLIENT_WAITING,    /* gets progress and the answer */
    CLIENT_CANCELLING, /* gets the job's state once it has ended */
    CLIENT_SERVED,     /* is closed once all is sent */
};

struct client {
    int socket; /* -1 once it is closed */
    struct submitter peer;
    struct tenant *tenant; /* NULL if it was refused */
    enum client_role role;
    struct work *work;
    size_t position; /* in the queue, as it was last told */
    struct frame_reader reader;
    struct frame_writer writer;
    bool has_finished_sending;
    int64_t deadline_ms;
    struct client *next;
};

struct server {
    int listener;
    struct config config;
    const char *config_path;
    size_t workers; /* from the command line or the cores, for when the config has none */
    bool workers_given;
    size_t descriptors; /* how many the daemon may have open */
    struct store store;

    TAILQ_HEAD(, tenant) tenants;
    struct works active;
    struct client *clients;
    size_t client_count;
    uint64_t turns;
    bool queue_changed;

    struct spare spare;
    struct clerk sweeper;
    int64_t accept_after_ms, prune_at_ms, owners_due_ms;
    enum {
        SERVING,
        DRAINING,
        STOPPING
    } mood;
    int64_t stop_at_ms; /* when a drain gives up */
    int64_t ended[JOB_STATE_COUNT], refused;
};

static inline size_t server_workers(const struct server *server)
{
    return server->config.workers && !server->workers_given ? (size_t)server->config.workers
                                                            : server->workers;
}

/* clients.c: connections. */
void clients_accept(struct server *server);
void client_serve(struct server *server, struct client *client, short events);
struct pollfd client_pollfd(const struct client *client);
void client_send(struct client *client, const cJSON *message, const int *fds, size_t fd_count);
void client_send_about(struct client *client, const char *type, const struct record *record);
void client_refuse(struct server *server, struct client *client, const char *why);
void client_follow(struct client *client, struct work *work, enum client_role role);
void client_finish(struct client *client);
void clients_sweep(struct server *server);
bool client_is_admin(const struct server *server, const struct client *client);

/* requests.c: what each request does. On failure the client is sent the error. */
int request_handle(struct server *server, struct client *client, struct frame *frame,
                   struct error *err);

/* status.c */
cJSON *status_describe(struct server *server, const struct client *client);

/* tenants.c: each user's queue and share, and whose turn it is. */
struct tenant *tenant_of(struct server *server, uid_t uid);
int tenant_check_room(const struct server *server, const struct tenant *tenant, struct error *err);
struct work *tenants_find(const struct server *server, const char *id);
struct work *tenants_next(struct server *server);
size_t tenants_position(const struct server *server, const struct work *work);
void tenants_sweep(struct server *server);

/* work.c: a job's place and what is held for it. */
struct work *work_new(struct server *server, const struct record *record, enum stage stage);
void work_move(struct server *server, struct work *work, enum stage stage);
void work_free(struct server *server, struct work *work);
/* Takes the frame's descriptors over. Unless `needed`, it holds only what is cheap. */
int work_hold(const struct server *server, struct work *work, struct frame *frame, bool needed,
              struct error *err);
void work_release(struct work *work);
/* The request, with the descriptors if they are held. They are then no longer. */
int work_take_request(struct server *server, struct work *work, struct frame *ret,
                      struct error *err);

/* admission.c: from a request until the job is on disk. */
int admission_begin(struct server *server, struct client *client, struct frame *frame,
                    enum client_role role, struct error *err);
void admission_advance(struct server *server, struct work *work);

/* running.c: from the queue until the job's end is on disk. */
void running_start(struct server *server, struct work *work);
void running_advance(struct server *server, struct work *work);
/* It ends as `state`; JOB_QUEUED leaves it to the next daemon. Frees no work. */
void running_stop(struct server *server, struct work *work, enum job_state state, const char *why);
/* For a job that has ended. */
void running_send_answer(struct server *server, struct work *work, struct client *client);

/* lifecycle.c: what a start and a stop do to the jobs. */
int lifecycle_recover(struct server *server, struct error *err);
void lifecycle_cancel_orphans(struct server *server);
void lifecycle_stop_jobs(struct server *server);

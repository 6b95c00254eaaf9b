/* The daemon's state. One thread serves every client and worker, and never blocks on any of them.
 * A connection carries one request, so what a client can make the daemon hold is bounded. */
#pragma once

#include "daemon/common/task.h"
#include "daemon/server/store.h"

/* A job that is queued or running. */
struct work {
    struct task task;
    struct record *record; /* NULL for `doctor`, which is answered and forgotten */
    uid_t uid;
    size_t held_bytes, held_fds; /* while it is queued */
    bool cancelled;
    struct work *next;
};

enum client_role {
    CLIENT_ASKING,     /* its request hasn't arrived yet */
    CLIENT_OWNING,     /* gets progress and the answer; the work is cancelled if it leaves */
    CLIENT_WAITING,    /* gets progress and the answer */
    CLIENT_CANCELLING, /* gets the job's state once it has ended */
    CLIENT_SERVED,     /* is closed once all is sent */
};

struct client {
    int socket; /* -1 once it is closed */
    struct ucred peer;
    enum client_role role;
    struct work *work;
    struct frame_reader reader;
    struct frame_writer writer;
    bool has_finished_sending;
    int64_t deadline_ms;
    struct client *next;
};

struct server {
    int listener; /* -1 once the daemon is stopping */
    size_t workers, spare_fds;
    struct store store;
    struct work *queue; /* oldest first */
    struct client *clients;
    int64_t accept_after_ms;
};

/* clients.c: connections. */
void clients_accept(struct server *server);
void client_serve(struct server *server, struct client *client, short events);
struct pollfd client_pollfd(const struct client *client);
void client_send(struct client *client, const cJSON *message, const int *fds, size_t fd_count);
void client_follow(struct client *client, struct work *work, enum client_role role);
void client_finish(struct client *client);
void client_close(struct client *client);
void clients_sweep(struct server *server);

/* requests.c: what each request does. On failure the client is sent the error. */
int request_handle(struct server *server, struct client *client, struct frame *frame,
                   struct error *err);

/* queue.c: from a request to its worker's end. `job` is NULL for `doctor`. */
int queue_add(struct server *server, const struct job *job, const struct ucred *submitter,
              struct work **ret, struct error *err);
void queue_cancel(struct work *work, const char *reason);
void queue_advance(struct server *server);

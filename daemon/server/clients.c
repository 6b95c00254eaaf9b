/* Connections. Whatever a client sends, or fails to, costs that connection alone. */
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/server/disposal.h"
#include "daemon/server/server.h"
#include "proto/base/clock.h"

#define ACCEPTS_PER_ROUND 32
#define PATIENCE_MS 10000
#define ACCEPT_PAUSE_MS 100
/* For one user's requests that have only partly arrived. */
#define MAX_PARTIAL_BYTES (4 * MIB)
#define MAX_PARTIAL_FDS (2 * (size_t)FRAME_MAX_FDS)
/* However busy others keep the daemon, a user gets this many connections. */
#define ASSURED_CONNECTIONS 2

bool client_is_admin(const struct server *server, const struct client *client)
{
    return client->peer.uid == 0 || submitter_is_in(&client->peer, server->config.admin_gid);
}

void client_finish(struct client *client)
{
    client->role = CLIENT_SERVED;
    client->work = NULL;
    client->deadline_ms = clock_ms() + PATIENCE_MS;
}

void client_follow(struct client *client, struct work *work, enum client_role role)
{
    client->role = role;
    client->work = work;
    client->deadline_ms = INT64_MAX;
}

/* What that means for its job is left to clients_sweep, as this may run amid any other step. */
static void hang_up(struct client *client)
{
    disposal_hang_up(&client->socket);
    frame_reader_free(&client->reader);
    frame_writer_free(&client->writer);
}

static void flush(struct client *client)
{
    struct error err;
    int result = frame_flush(client->socket, &client->writer, &err);
    if (result < 0 && result != -EAGAIN)
        hang_up(client);
}

void client_send(struct client *client, const cJSON *message, const int *fds, size_t fd_count)
{
    struct error err;
    if (client->socket < 0)
        return;
    if (frame_queue(&client->writer, message, fds, fd_count, &err) < 0)
        hang_up(client);
    else
        flush(client);
}

void client_send_about(struct client *client, const char *type, const struct record *record)
{
    scoped_json cJSON *message = frame_message(type);
    if (!record_is_doctor(record))
        record_describe(record, message);
    client_send(client, message, NULL, 0);
}

void client_refuse(struct server *server, struct client *client, const char *why)
{
    scoped_json cJSON *message = frame_error(why);
    client_send(client, message, NULL, 0);
    frame_reader_free(&client->reader);
    client_finish(client);
    server->refused++;
}

static int admit(struct server *server, struct client *client, struct error *err)
{
    if (submitter_of_peer(client->socket, &client->peer, err) < 0)
        return pass_on(err);
    /* Only root can run a job as someone else. */
    if (geteuid() != 0 && client->peer.uid != geteuid())
        return failure(err, EPERM, "this daemon serves only uid %u", geteuid());
    struct tenant *tenant = tenant_of(server, client->peer.uid);
    if (tenant->connections >= (size_t)server->config.user_connections)
        return failure(err, EBUSY,
                       "you have %zu connections, which is the limit (user-connections)",
                       tenant->connections);
    if (server->client_count >= server->descriptors / 4 &&
        tenant->connections >= ASSURED_CONNECTIONS)
        return failure(err, EBUSY, "the daemon has too many connections: %zu",
                       server->client_count);
    client->tenant = tenant;
    tenant->connections++;
    return 0;
}

void clients_accept(struct server *server)
{
    for (int i = 0; i < ACCEPTS_PER_ROUND; i++) {
        int socket = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (socket < 0) {
            /* Out of descriptors, the listener would stay readable and the loop would spin. */
            if (errno != EAGAIN)
                server->accept_after_ms = clock_ms() + ACCEPT_PAUSE_MS;
            return;
        }
        struct client *client = xcalloc(1, sizeof *client);
        client->socket = socket;
        client->reader.tame = disposal_tame;
        client->deadline_ms = clock_ms() + PATIENCE_MS;
        struct error err;
        if (admit(server, client, &err) < 0)
            client_refuse(server, client, err.text);
        client->next = server->clients;
        server->clients = client;
        server->client_count++;
    }
}

struct pollfd client_pollfd(const struct client *client)
{
    short events = client->writer.first ? POLLOUT : 0;
    if (client->role == CLIENT_ASKING)
        events |= POLLIN;
    else if (client->role == CLIENT_OWNING && !client->has_finished_sending)
        events |= POLLRDHUP;
    return (struct pollfd){ .fd = client->socket, .events = events };
}

static bool has_too_much_pending(const struct server *server, const struct tenant *tenant)
{
    size_t bytes = 0, fds = 0;

    for (const struct client *client = server->clients; client; client = client->next) {
        bytes += client->tenant == tenant ? client->reader.bytes.len : 0;
        fds += client->tenant == tenant ? client->reader.fd_count : 0;
    }
    return bytes > MAX_PARTIAL_BYTES || fds > MAX_PARTIAL_FDS;
}

static void read_request(struct server *server, struct client *client)
{
    scoped_frame struct frame frame = { 0 };
    struct error err;
    int result = frame_receive(client->socket, &client->reader, &frame, &err);

    if (result == -EAGAIN && has_too_much_pending(server, client->tenant))
        client_refuse(server, client, "too many of your requests have only partly arrived");
    if (result == -EAGAIN)
        return;
    frame_reader_free(&client->reader);
    if (result == 0)
        hang_up(client);
    else if (result < 0 || request_handle(server, client, &frame, &err) < 0)
        client_refuse(server, client, err.text);
    else if (client->role == CLIENT_ASKING)
        client_finish(client);
}

void client_serve(struct server *server, struct client *client, short events)
{
    if (client->socket < 0)
        return;
    if (client->role == CLIENT_ASKING && events) {
        read_request(server, client);
    } else if (events & (POLLHUP | POLLERR)) {
        hang_up(client);
    } else if (events & POLLRDHUP) {
        client->has_finished_sending = true;
        if (client->role == CLIENT_OWNING)
            running_stop(server, client->work, JOB_CANCELLED, CANCELLED_REASON);
    } else if (events & POLLOUT) {
        flush(client);
    }
    if (clock_ms() < client->deadline_ms)
        return;
    if (client->role == CLIENT_ASKING)
        client_refuse(server, client, "no whole request arrived in time");
    else
        hang_up(client);
}

void clients_sweep(struct server *server)
{
    for (struct client **at = &server->clients, *client; (client = *at);) {
        if (client->socket >= 0 && (client->role != CLIENT_SERVED || client->writer.first)) {
            at = &client->next;
            continue;
        }
        *at = client->next;
        server->client_count--;
        if (client->role == CLIENT_OWNING)
            running_stop(server, client->work, JOB_CANCELLED, CANCELLED_REASON);
        if (client->tenant)
            client->tenant->connections--;
        hang_up(client);
        submitter_free(&client->peer);
        free(client);
    }
}

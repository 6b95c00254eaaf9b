/* Connections. Whatever a client sends, or fails to, costs that connection alone. */
#include "daemon/common/endpoint.h"
#include "daemon/server/server.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"

#define MAX_CLIENTS 1024
#define MAX_CLIENTS_PER_USER 256
#define ACCEPTS_PER_ROUND 32
#define PATIENCE_MS 10000
#define ACCEPT_PAUSE_MS 100

void client_close(struct client *client)
{
    if (client->role == CLIENT_OWNING)
        queue_cancel(client->work, "the audit was cancelled");
    client_finish(client);
    fd_drop(&client->socket);
    frame_reader_free(&client->reader);
    frame_writer_free(&client->writer);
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

static void flush(struct client *client)
{
    struct error err;
    int result = frame_flush(client->socket, &client->writer, &err);
    if (result < 0 && result != -EAGAIN)
        client_close(client);
}

void client_send(struct client *client, const cJSON *message, const int *fds, size_t fd_count)
{
    struct error err;
    if (client->socket < 0)
        return;
    if (frame_queue(&client->writer, message, fds, fd_count, &err) < 0)
        client_close(client);
    else
        flush(client);
}

static void refuse(struct client *client, const char *why)
{
    scoped_json cJSON *message = frame_error(why);
    client_send(client, message, NULL, 0);
    frame_reader_free(&client->reader);
    client_finish(client);
}

static int admit(const struct server *server, struct client *client, struct error *err)
{
    if (endpoint_peer(client->socket, &client->peer, err) < 0)
        return -EPERM;
    /* Only root can run a job as someone else. */
    if (geteuid() != 0 && client->peer.uid != geteuid())
        return failure(err, EPERM, "this daemon serves only uid %u", geteuid());
    size_t all = 0, own = 0;
    for (const struct client *other = server->clients; other; other = other->next) {
        all++;
        own += other->peer.uid == client->peer.uid;
    }
    if (all >= MAX_CLIENTS || own >= MAX_CLIENTS_PER_USER)
        return failure(err, EBUSY, "too many connections: the limit is %d, and %d for one user",
                       MAX_CLIENTS, MAX_CLIENTS_PER_USER);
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
        client->deadline_ms = clock_ms() + PATIENCE_MS;
        struct error err;
        if (admit(server, client, &err) < 0)
            refuse(client, err.text);
        client->next = server->clients;
        server->clients = client;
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

static void read_request(struct server *server, struct client *client)
{
    scoped_frame struct frame frame = { 0 };
    struct error err;
    int result = frame_receive(client->socket, &client->reader, &frame, &err);
    if (result == -EAGAIN)
        return;
    if (result == 0)
        client_close(client);
    else if (result < 0 || request_handle(server, client, &frame, &err) < 0)
        refuse(client, err.text);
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
        client_close(client);
    } else if (events & POLLRDHUP) {
        client->has_finished_sending = true;
        if (client->role == CLIENT_OWNING)
            queue_cancel(client->work, "the audit was cancelled");
    } else if (events & POLLOUT) {
        flush(client);
    }
    if (clock_ms() < client->deadline_ms)
        return;
    if (client->role == CLIENT_ASKING)
        refuse(client, "no whole request arrived in time");
    else
        client_close(client);
}

void clients_sweep(struct server *server)
{
    for (struct client **at = &server->clients, *client; (client = *at);) {
        if (client->role != CLIENT_SERVED || client->writer.first) {
            at = &client->next;
            continue;
        }
        client_close(client);
        *at = client->next;
        free(client);
    }
}

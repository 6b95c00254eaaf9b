/* The stdio transport. Reading and writing both hang on the host's loop, so a server that doesn't
 * read can't block us, and one that talks while the host waits is still heard. */
#include "probes/client/transport.h"

#include <sys/ioctl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"

#define READ_BYTES (64 * KIB)

/* As much as a pipe can be made to hold: a child of a dead server may go on writing for ever. */
#define LAST_READS (MIB / READ_BYTES)

struct stdio {
    struct transport transport;
    const struct probe_host *host;
    struct transport_listener listener;
    struct server_pipes pipes;
    struct event *readable, *writable;

    struct buf line;
    size_t line_limit;
    bool line_oversized, ended;

    struct buf unsent;
    size_t sent; /* how much of `unsent` has left */
    bool input_broken;
};

static void end_output(struct stdio *stdio)
{
    stdio->ended = true;
    (void)event_del(stdio->readable);
}

static void finish_line(struct stdio *stdio)
{
    if (!stdio->line_oversized &&
        !stdio->listener.on_text(stdio->listener.context, buf_slice(&stdio->line)))
        end_output(stdio);
    stdio->line_oversized = false;
    buf_truncate(&stdio->line, 0);
}

static void extend_line(struct stdio *stdio, struct slice piece)
{
    buf_add_slice(&stdio->line, piece);
    if (stdio->line.len <= stdio->line_limit)
        return;
    struct slice head = stdio->line_oversized ? slice_str("") : buf_slice(&stdio->line);
    if (!stdio->listener.on_oversized(stdio->listener.context, head))
        end_output(stdio);
    stdio->line_oversized = true;
    buf_truncate(&stdio->line, 0);
}

static void end_at_last_line(struct stdio *stdio)
{
    if (!stdio->ended && stdio->line.len > 0)
        finish_line(stdio);
    end_output(stdio);
}

/* False when there was nothing to read. */
static bool read_some(struct stdio *stdio)
{
    uint8_t bytes[READ_BYTES];
    ssize_t count = TEMP_FAILURE_RETRY(read(stdio->pipes.output, bytes, sizeof bytes));
    if (count <= 0) {
        if (count == 0 || errno != EAGAIN)
            end_at_last_line(stdio);
        return false;
    }
    struct slice rest = slice_of(bytes, (size_t)count), piece;
    while (!stdio->ended && slice_split(&rest, '\n', &piece)) {
        extend_line(stdio, piece);
        if (!stdio->ended && piece.at + piece.len < rest.at)
            finish_line(stdio);
    }
    return true;
}

static void read_the_rest(struct stdio *stdio)
{
    for (size_t i = 0; i < LAST_READS && !stdio->ended && read_some(stdio); i++)
        continue;
    end_at_last_line(stdio);
}

static void write_some(struct stdio *stdio)
{
    ssize_t count = TEMP_FAILURE_RETRY(write(stdio->pipes.input, stdio->unsent.data + stdio->sent,
                                             stdio->unsent.len - stdio->sent));
    if (count >= 0)
        stdio->sent += (size_t)count;
    else if (errno != EAGAIN)
        stdio->input_broken = true;

    if (stdio->input_broken || stdio->sent == stdio->unsent.len) {
        buf_truncate(&stdio->unsent, 0);
        stdio->sent = 0;
        (void)event_del(stdio->writable);
    } else {
        (void)event_add(stdio->writable, NULL);
    }
}

static void on_ready(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    if (what & EV_READ)
        (void)read_some(context);
    else
        write_some(context);
}

static void stdio_send(struct transport *transport, struct slice message,
                       const struct envelope *envelope __attribute__((unused)))
{
    struct stdio *stdio = (struct stdio *)transport;
    if (stdio->input_broken)
        return;
    buf_add_slice(&stdio->unsent, message);
    buf_add_char(&stdio->unsent, '\n');
    write_some(stdio);
}

static bool stdio_delivered(struct transport *transport)
{
    struct stdio *stdio = (struct stdio *)transport;
    int unread = 0;
    if (stdio->input_broken || stdio->unsent.len > 0)
        return false;
    return ioctl(stdio->pipes.input, FIONREAD, &unread) < 0 || unread == 0;
}

static bool stdio_alive(struct transport *transport)
{
    struct stdio *stdio = (struct stdio *)transport;
    if (!stdio->ended && !stdio->host->running(stdio->host->context))
        read_the_rest(stdio);
    return !stdio->ended;
}

static void close_input(struct stdio *stdio)
{
    stdio->input_broken = true;
    (void)event_del(stdio->writable);
    fd_drop(&stdio->pipes.input);
}

static void stdio_close(struct transport *transport, enum probe_stop how)
{
    struct stdio *stdio = (struct stdio *)transport;

    if (how == STOP_GENTLY)
        close_input(stdio);
    stdio->host->stop(stdio->host->context, how);
    close_input(stdio);
    read_the_rest(stdio);

    event_free(stdio->readable);
    event_free(stdio->writable);
    fd_drop(&stdio->pipes.output);
    buf_free(&stdio->line);
    buf_free(&stdio->unsent);
    free(stdio);
}

int transport_open_stdio(const struct probe_host *host, struct transport_listener listener,
                         size_t text_limit, struct transport **ret, struct error *err)
{
    struct server_pipes pipes;
    int result = host->launch(host->context, &pipes, err);
    if (result < 0)
        return result;

    struct stdio *stdio = xmalloc(sizeof *stdio);
    *stdio = (struct stdio){
        .transport = { "stdio", stdio_send, stdio_delivered, stdio_alive, stdio_close },
        .host = host,
        .listener = listener,
        .pipes = pipes,
        .readable = event_new(host->loop, pipes.output, EV_READ | EV_PERSIST, on_ready, stdio),
        .writable = event_new(host->loop, pipes.input, EV_WRITE | EV_PERSIST, on_ready, stdio),
        .line_limit = text_limit,
    };
    if (!stdio->readable || !stdio->writable)
        abort();
    if (event_add(stdio->readable, NULL) < 0) {
        stdio_close(&stdio->transport, STOP_NOW);
        return failure(err, EIO, "cannot watch the server's output");
    }
    *ret = &stdio->transport;
    return 0;
}

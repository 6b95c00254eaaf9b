#include <poll.h>
#include <sys/socket.h>

#include "daemon/cli/exchange.h"
#include "daemon/common/process.h"
#include "daemon/common/stand_in.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"

/* For what a daemon answers at once, or as soon as a worker has cleaned up. */
#define PATIENCE_MS 60000

struct exchange {
    struct display *display;
    enum command command;
    int socket, signals;
    struct frame_reader reader;
    int64_t deadline_ms;
    bool accepted, answered, cancelling;
    int status;
};

static int send_request(const struct exchange *exchange, struct error *err)
{
    const struct options *options = exchange->display->options;
    scoped_json cJSON *request = frame_message(command_name(options->command));
    if (options->id)
        json_put_string(request, "id", options->id);
    if (options->command == COMMAND_AUDIT || options->command == COMMAND_SUBMIT)
        (void)json_put(request, "job", job_to_json(&options->job));
    int fds[JOB_MAX_DESCRIPTORS];
    size_t count = job_descriptors(&options->job, fds);
    int result = frame_send(exchange->socket, request, fds, count, err);
    /* A daemon that refuses a connection says why before it closes. */
    return result == -EPIPE || result == -ECONNRESET ? 0 : result;
}

/* Closing our half cancels an audit, and we still hear when all is cleaned up. */
static int on_stop_signal(struct exchange *exchange, struct error *err)
{
    if (exchange->command == COMMAND_WAIT)
        return failure(err, EINTR, "stopped waiting; the job goes on");
    if (exchange->command != COMMAND_AUDIT || exchange->cancelling)
        return failure(err, EINTR, "interrupted");
    exchange->cancelling = true;
    exchange->deadline_ms = clock_ms() + PATIENCE_MS;
    (void)shutdown(exchange->socket, SHUT_WR);
    return 0;
}

static int next_frame(struct exchange *exchange, struct frame *ret, struct error *err)
{
    for (;;) {
        if (process_stop_requested(exchange->signals) && on_stop_signal(exchange, err) < 0)
            return -EINTR;
        int result = frame_receive(exchange->socket, &exchange->reader, ret, err);
        if (result == 0)
            return failure(err, ECONNRESET, "the daemon closed the connection before it answered");
        if (result != -EAGAIN)
            return result;
        struct pollfd watched[] = { { exchange->socket, POLLIN, 0 },
                                    { exchange->signals, POLLIN, 0 } };
        if (poll(watched, ARRAY_LEN(watched), process_timeout(exchange->deadline_ms)) == 0)
            return failure(err, ETIMEDOUT, "the daemon didn't answer in %d s", PATIENCE_MS / 1000);
    }
}

/* Frames of types that a later daemon may add are passed over. */
static void take_frame(struct exchange *exchange, const struct frame *frame)
{
    const char *type = json_get_string(frame->json, "type");
    if (str_eq(type, "progress")) {
        display_progress(exchange->display, frame->json);
    } else if (str_eq(type, "accepted") && exchange->command != COMMAND_SUBMIT) {
        exchange->accepted = true;
        if (!exchange->cancelling)
            exchange->deadline_ms = INT64_MAX;
    } else if (str_in(type, "accepted", "result", "error", "job", "jobs", "status")) {
        exchange->status = display_answer(exchange->display, frame);
        exchange->answered = true;
    }
}

static int answer_for_daemon(const struct exchange *exchange, const char *why)
{
    if (exchange->command != COMMAND_AUDIT || !exchange->accepted)
        return display_failure(exchange->display, why);
    scoped_json cJSON *description = stand_in_describe(&exchange->display->options->job);
    scoped_frame struct frame frame = { 0 };
    stand_in_answer(description, why, &frame);
    return display_answer(exchange->display, &frame);
}

int exchange_with_daemon(struct display *display, int signals, int socket)
{
    struct exchange exchange = {
        .display = display,
        .command = display->options->command,
        .socket = socket,
        .signals = signals,
        .deadline_ms = clock_ms() + PATIENCE_MS,
    };
    struct error err;
    int result = send_request(&exchange, &err);
    (void)fd_set_nonblocking(socket);
    /* Reads on after the answer: the daemon closes once the job's worker has cleaned up. */
    while (result >= 0) {
        scoped_frame struct frame frame = { 0 };
        result = next_frame(&exchange, &frame, &err);
        if (result > 0 && !exchange.answered)
            take_frame(&exchange, &frame);
    }
    frame_reader_free(&exchange.reader);
    return exchange.answered ? exchange.status : answer_for_daemon(&exchange, err.text);
}

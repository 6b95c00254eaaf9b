#include <poll.h>
#include <sys/socket.h>

#include "daemon/cli/evidence_folder.h"
#include "daemon/cli/exchange.h"
#include "daemon/common/endpoint.h"
#include "daemon/common/process.h"
#include "daemon/common/stand_in.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"

/* For what a daemon answers at once, or as soon as a worker has cleaned up. */
#define PATIENCE_MS 60000
#define RETRY_MS 100

struct exchange {
    struct display *display;
    enum command command;
    int socket, signals;
    struct frame_reader reader;
    int64_t deadline_ms;
    int64_t lost_ms; /* when the daemon went away, or 0 */
    char *id;        /* of the job that it follows, once that is accepted */
    bool answered, cancelling;
    int status;
};

static int send_request(const struct exchange *exchange, struct error *err)
{
    const struct options *options = exchange->display->options;
    enum command command = exchange->id                           ? COMMAND_WAIT
                           : options->command == COMMAND_EVIDENCE ? COMMAND_REPORT
                                                                  : options->command;
    scoped_json cJSON *request = frame_message(command_name(command));
    int fds[JOB_MAX_DESCRIPTORS];
    size_t count = 0;

    if (exchange->id || options->id)
        json_put_string(request, "id", exchange->id ? exchange->id : options->id);
    if (exchange->id && options->command == COMMAND_AUDIT)
        json_put_bool(request, "owns", true);
    if (command == COMMAND_AUDIT || command == COMMAND_SUBMIT) {
        (void)json_put(request, "job", job_to_json(&options->job));
        count = job_descriptors(&options->job, fds);
    }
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

static int save_evidence(struct display *display, const struct frame *result)
{
    struct error err;

    if (evidence_folder_save(display->options, result, &err) < 0)
        return display_failure(display, err.text);
    return 0;
}

/* Frames of types that a later daemon may add are passed over. */
static void take_frame(struct exchange *exchange, const struct frame *frame)
{
    const char *type = json_get_string(frame->json, "type"),
               *id = json_get_string(frame->json, "id");
    enum command command = exchange->command;

    if (str_eq(type, "progress")) {
        display_progress(exchange->display, frame->json);
    } else if (str_eq(type, "accepted") && command != COMMAND_SUBMIT) {
        if (id && !exchange->id)
            exchange->id = xstrdup(id);
        exchange->lost_ms = 0;
        if (!exchange->cancelling)
            exchange->deadline_ms = INT64_MAX;
    } else if (str_eq(type, "result") && command == COMMAND_EVIDENCE) {
        exchange->status = save_evidence(exchange->display, frame);
        exchange->answered = true;
    } else if (str_in(type, "accepted", "result", "error", "jobs", "status") ||
               (str_eq(type, "job") && command == COMMAND_CANCEL)) {
        exchange->status = display_answer(exchange->display, frame);
        exchange->answered = true;
    }
}

/* Whoever cancels reads on after the answer: the daemon closes once the worker has cleaned up. */
static void converse(struct exchange *exchange, struct error *err)
{
    int result = send_request(exchange, err);

    exchange->deadline_ms = clock_ms() + PATIENCE_MS;
    (void)fd_set_nonblocking(exchange->socket);
    while (result >= 0 && (!exchange->answered || exchange->cancelling)) {
        scoped_frame struct frame frame = { 0 };
        result = next_frame(exchange, &frame, err);
        if (result > 0 && !exchange->answered)
            take_frame(exchange, &frame);
    }
    frame_reader_free(&exchange->reader);
    fd_drop(&exchange->socket);
}

/* A job outlasts its daemon, so whoever follows one waits a while for the next. */
static bool reconnect(struct exchange *exchange, struct error *err)
{
    const struct options *options = exchange->display->options;
    struct pollfd signals = { exchange->signals, POLLIN, 0 };
    scoped_json cJSON *progress = json_new_object();
    struct error ignored;

    if (!exchange->id || exchange->answered || exchange->cancelling || err->code == EINTR)
        return false;
    json_put_string(progress, "phase", "waiting for the daemon to come back");
    display_progress(exchange->display, progress);
    exchange->lost_ms = exchange->lost_ms ? exchange->lost_ms : clock_ms();
    while (clock_ms() < exchange->lost_ms + options->daemon.reconnect_ms) {
        (void)poll(&signals, 1, RETRY_MS);
        if (process_stop_requested(exchange->signals)) {
            (void)failure(err, EINTR, "interrupted while the daemon was away");
            return false;
        }
        if (endpoint_reach_daemon(options->socket, &exchange->socket, &ignored) == 0)
            return true;
    }
    (void)failure(err, ECONNRESET, "the daemon went away, and did not come back in time");
    return false;
}

static int answer_for_daemon(const struct exchange *exchange, const char *why)
{
    if (exchange->command != COMMAND_AUDIT || !exchange->id)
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
    };
    struct error err;

    do
        converse(&exchange, &err);
    while (reconnect(&exchange, &err));
    int status = exchange.answered ? exchange.status : answer_for_daemon(&exchange, err.text);
    free(exchange.id);
    return status;
}

#include "proto/frame.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "proto/base/fd.h"

#define READ_CHUNK (16 * KIB)
#define MAX_VALUES 100000
/* As many as the kernel lets anyone send, so that it never closes one for us. */
#define MAX_SENT_FDS 253

union fd_control {
    struct cmsghdr header;
    char space[CMSG_SPACE(MAX_SENT_FDS * sizeof(int))];
};

struct frame_pending {
    struct frame_pending *next;
    struct buf bytes;
    size_t sent, fd_count;
    int fds[FRAME_MAX_FDS];
};

static void close_all(int *fds, size_t *count)
{
    while (*count > 0)
        fd_drop(&fds[--*count]);
}

void frame_free(struct frame *frame)
{
    cJSON_Delete(ptr_move(frame->json));
    close_all(frame->fds, &frame->fd_count);
}

cJSON *frame_message(const char *type)
{
    cJSON *message = json_new_object();
    json_put_int(message, "version", PROTOCOL_VERSION);
    json_put_string(message, "type", type);
    return message;
}

cJSON *frame_error(const char *why)
{
    cJSON *message = frame_message("error");
    json_put_string(message, "message", why);
    return message;
}

void frame_reader_free(struct frame_reader *reader)
{
    buf_free(&reader->bytes);
    close_all(reader->fds, &reader->fd_count);
}

static bool keep_descriptors(struct frame_reader *reader, struct msghdr *message)
{
    bool all_kept = !(message->msg_flags & MSG_CTRUNC);
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
            continue;
        for (size_t at = 0; CMSG_LEN(at) < part->cmsg_len; at += sizeof(int)) {
            int fd;
            memcpy(&fd, CMSG_DATA(part) + at, sizeof fd);
            fd = reader->tame ? reader->tame(fd) : fd;
            if (fd >= 0 && reader->fd_count < FRAME_MAX_FDS) {
                reader->fds[reader->fd_count++] = fd;
            } else {
                fd_drop(&fd);
                all_kept = false;
            }
        }
    }
    return all_kept;
}

/* Peeks first and stops at the line's end, so descriptors can only belong to the frame at hand.
 * Gives 1, or 0 at the end of the stream. */
static int read_more(int socket, struct frame_reader *reader, struct error *err)
{
    char *room = buf_reserve(&reader->bytes, READ_CHUNK);
    union fd_control control;
    ssize_t n = TEMP_FAILURE_RETRY(recv(socket, room, READ_CHUNK, MSG_PEEK));
    if (n == 0 || (n < 0 && errno == ECONNRESET))
        return 0;
    if (n < 0)
        return failure(err, errno, "cannot receive a frame: %m");

    const char *end = memchr(room, '\n', (size_t)n);
    struct iovec part = { room, (size_t)(end ? end - room + 1 : n) };
    struct msghdr message = {
        .msg_iov = &part,
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    n = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (n < 0)
        return failure(err, errno, "cannot receive a frame: %m");
    buf_grew(&reader->bytes, (size_t)n);
    if (!keep_descriptors(reader, &message))
        return failure(err, EMFILE, "a frame has too many descriptors (the limit is %d)",
                       FRAME_MAX_FDS);
    if (reader->bytes.len > FRAME_MAX_BYTES)
        return failure(err, EMSGSIZE, "a frame is over the limit of %zu bytes", FRAME_MAX_BYTES);
    return 1;
}

static int parse_message(struct slice line, cJSON **ret, struct error *err)
{
    struct json_parsing parsing = { .max_values = MAX_VALUES };
    scoped_json cJSON *json = NULL;
    if (json_parse(line, &parsing, &json, err) < 0)
        return failure_in(err, "a frame is not JSON");
    if (parsing.anomalies)
        return failure(err, EBADMSG, "a frame has duplicate keys, NUL or broken Unicode");
    if (!json_get_string(json, "type"))
        return failure(err, EBADMSG, "a frame has no \"type\"");
    if (json_get_int(json, "version", 0) != PROTOCOL_VERSION)
        return failure(err, EPROTONOSUPPORT,
                       "a frame has protocol version %lld; this is version %d",
                       (long long)json_get_int(json, "version", 0), PROTOCOL_VERSION);
    *ret = ptr_move(json);
    return 0;
}

int frame_receive(int socket, struct frame_reader *reader, struct frame *ret, struct error *err)
{
    while (!slice_is(slice_tail(buf_slice(&reader->bytes), 1), "\n")) {
        int result = read_more(socket, reader, err);
        if (result == 0 && reader->bytes.len > 0)
            return failure(err, EBADMSG, "the connection closed within a frame");
        if (result <= 0)
            return result;
    }
    struct frame frame = { 0 };
    int result = parse_message(buf_slice(&reader->bytes), &frame.json, err);
    if (result == 0) {
        memcpy(frame.fds, reader->fds, sizeof frame.fds);
        frame.fd_count = reader->fd_count;
        reader->fd_count = 0;
        *ret = frame;
    }
    frame_reader_free(reader);
    return result < 0 ? result : 1;
}

static void pending_free(struct frame_pending *pending)
{
    close_all(pending->fds, &pending->fd_count);
    buf_free(&pending->bytes);
    free(pending);
}

static void drop_first(struct frame_writer *writer)
{
    struct frame_pending *first = writer->first;
    writer->first = first->next;
    writer->bytes -= first->bytes.len;
    pending_free(first);
}

void frame_writer_free(struct frame_writer *writer)
{
    while (writer->first)
        drop_first(writer);
}

static int pending_fill(struct frame_pending *pending, const cJSON *message, const int *fds,
                        size_t fd_count, struct error *err)
{
    json_print(&pending->bytes, message, JSON_COMPACT);
    buf_add_char(&pending->bytes, '\n');
    if (pending->bytes.len > FRAME_MAX_BYTES || fd_count > FRAME_MAX_FDS)
        return failure(err, EMSGSIZE, "a frame is over the limit of %zu bytes and %d descriptors",
                       FRAME_MAX_BYTES, FRAME_MAX_FDS);
    for (size_t i = 0; i < fd_count; i++) {
        int copy = fcntl(fds[i], F_DUPFD_CLOEXEC, 0);
        if (copy < 0)
            return failure(err, errno, "cannot attach a descriptor: %m");
        pending->fds[pending->fd_count++] = copy;
    }
    return 0;
}

int frame_queue(struct frame_writer *writer, const cJSON *message, const int *fds, size_t fd_count,
                struct error *err)
{
    struct frame_pending *pending = xcalloc(1, sizeof *pending);
    int result = pending_fill(pending, message, fds, fd_count, err);
    if (result < 0) {
        pending_free(pending);
        return result;
    }
    *(writer->first ? &writer->last->next : &writer->first) = pending;
    writer->last = pending;
    writer->bytes += pending->bytes.len;
    return 0;
}

static int send_some(int socket, struct frame_pending *pending, struct error *err)
{
    union fd_control control = { .space = { 0 } };
    struct iovec part = { pending->bytes.data + pending->sent, pending->bytes.len - pending->sent };
    struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };
    size_t size = pending->fd_count * sizeof(int);
    if (size > 0) {
        control.header.cmsg_len = CMSG_LEN(size);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(control.space + CMSG_LEN(0), pending->fds, size);
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(size);
    }
    ssize_t n = TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
    if (n < 0)
        return failure(err, errno, "cannot send a frame: %m");
    pending->sent += (size_t)n;
    close_all(pending->fds, &pending->fd_count);
    return 0;
}

int frame_flush(int socket, struct frame_writer *writer, struct error *err)
{
    while (writer->first) {
        int result = send_some(socket, writer->first, err);
        if (result < 0)
            return result;
        if (writer->first->sent == writer->first->bytes.len)
            drop_first(writer);
    }
    return 0;
}

int frame_send(int socket, const cJSON *message, const int *fds, size_t fd_count, struct error *err)
{
    struct frame_writer writer = { 0 };
    int result = frame_queue(&writer, message, fds, fd_count, err);
    if (result == 0)
        result = frame_flush(socket, &writer, err);
    frame_writer_free(&writer);
    return result;
}

int frame_result_file(const struct frame *frame, const char *name)
{
    size_t place = 1;
    json_each(file, json_get_array(frame->json, "files")) {
        if (place < frame->fd_count && str_eq(json_string(file), name))
            return frame->fds[place];
        place++;
    }
    return -1;
}

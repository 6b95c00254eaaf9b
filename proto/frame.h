/* Frames on a Unix stream socket: one JSON object a line, with descriptors attached to its first
 * byte. Client, daemon and worker all speak this; docs/reference/protocol.md defines the messages.
 */
#pragma once

#include "proto/base/alloc.h"
#include "proto/json.h"

#define PROTOCOL_VERSION 1
#define FRAME_MAX_BYTES MIB
#define FRAME_MAX_FDS 80

/* A worker finds its socket at this descriptor. */
#define WORKER_FD 3
#define WORKER_EXIT_MEMORY 3 /* its exit status when it has passed its own memory limit */

struct frame {
    cJSON *json;
    int fds[FRAME_MAX_FDS];
    size_t fd_count;
};

/* Closes the descriptors that aren't -1. */
void frame_free(struct frame *frame);
#define scoped_frame __attribute__((cleanup(frame_free)))

/* A `result` carries the report, then the files that its "files" names. -1 if it lacks this one. */
int frame_result_file(const struct frame *frame, const char *name);

/* A message that has its "version" and "type". */
cJSON *frame_message(const char *type);
cJSON *frame_error(const char *why);

/* What has been received and not yet taken. Starts zeroed. */
struct frame_reader {
    struct buf bytes;
    int fds[FRAME_MAX_FDS];
    size_t fd_count;
    int (*tame)(int fd); /* optional: gives what to keep in place of a descriptor, or -1 */
};
void frame_reader_free(struct frame_reader *reader);

/* 1 with a frame; 0 at a clean end of the stream; -EAGAIN if a non-blocking socket has no whole
 * frame yet; another negative errno on bad input, such as -EPROTONOSUPPORT for another version.
 * It never reads past the frame, so a socket that holds more stays readable. */
int frame_receive(int socket, struct frame_reader *reader, struct frame *ret, struct error *err);

/* For blocking sockets. Never raises SIGPIPE. The caller keeps its descriptors. */
int frame_send(int socket, const cJSON *message, const int *fds, size_t fd_count,
               struct error *err);

/* What waits for room in a non-blocking socket. Starts zeroed. */
struct frame_writer {
    struct frame_pending *first, *last;
    size_t bytes;
};
void frame_writer_free(struct frame_writer *writer);

/* The caller keeps its descriptors. */
int frame_queue(struct frame_writer *writer, const cJSON *message, const int *fds, size_t fd_count,
                struct error *err);

/* 0 once all is sent; -EAGAIN if some must wait. */
int frame_flush(int socket, struct frame_writer *writer, struct error *err);

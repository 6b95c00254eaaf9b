/* What any local user can send the daemon: frames in pieces, and the jobs in them. */
#include <fcntl.h>
#include <sys/socket.h>

#include "proto/base/fd.h"
#include "proto/frame.h"
#include "proto/job.h"
#include "tests/fuzz/fuzz.h"

/* The descriptors that a client would send with this job. No path in it is opened. */
static size_t open_descriptors(const cJSON *job, int fds[FRAME_MAX_FDS])
{
    size_t mounts = json_count(json_get_array(job, "mounts"));
    size_t files = json_count(json_get_array(job, "files"));
    size_t all = mounts + files + (json_get_string(json_get(job, "install"), "cache") != NULL);
    size_t count = 0;
    struct error err;

    for (; count < all && count < FRAME_MAX_FDS; count++)
        if (count >= mounts && count < mounts + files)
            REQUIRE(memfile_create(slice_str("{}"), &fds[count], &err) == 0);
        else
            REQUIRE((fds[count] = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC)) >= 0);
    return count;
}

/* The job as it would be passed on, or NULL if it is refused. */
static cJSON *read_job(const cJSON *json)
{
    int fds[FRAME_MAX_FDS];
    size_t count = open_descriptors(json, fds);
    struct error err = { 0 };
    struct job job;

    if (!accepted(job_from_json(json, fds, count, &job, &err), &err)) {
        for (size_t i = 0; i < count; i++)
            REQUIRE(close(fds[i]) == 0);
        return NULL;
    }
    cJSON *passed_on = job_to_json(&job);
    scoped_json cJSON *description = json_new_object();
    REQUIRE(job_descriptors(&job, fds) == count);
    job_describe(&job, description);
    job_free(&job);
    for (size_t i = 0; i < count; i++)
        REQUIRE(fcntl(fds[i], F_GETFD) < 0);
    return passed_on;
}

static void check_job(const cJSON *json)
{
    scoped_json cJSON *first = read_job(json);
    scoped_json cJSON *second = first ? read_job(first) : NULL;
    REQUIRE(json_equal(first, second));
}

/* False once the connection would be closed. */
static bool take_frames(int socket, struct frame_reader *reader)
{
    for (;;) {
        scoped_frame struct frame frame = { 0 };
        struct error err = { 0 };
        int result = frame_receive(socket, reader, &frame, &err);

        if (result == 0 || !accepted(result, &err))
            return result == -EAGAIN;
        REQUIRE(json_get_string(frame.json, "type"));
        check_job(json_get(frame.json, "job"));
    }
}

FUZZ_TARGET(frames, FUZZ_JSON)
{
    struct frame_reader reader = { 0 };
    struct slice rest = input, piece;
    bool connected = true;
    int ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0);
    while (connected && take_piece(&rest, input, &piece)) {
        REQUIRE(fd_write_all(ends[0], piece) == 0);
        connected = take_frames(ends[1], &reader);
    }
    fd_drop(&ends[0]);
    REQUIRE(!connected || !take_frames(ends[1], &reader));
    fd_drop(&ends[1]);
    frame_reader_free(&reader);
}

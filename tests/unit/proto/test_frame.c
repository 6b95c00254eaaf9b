#include <fcntl.h>
#include <sys/socket.h>

#include "proto/base/fd.h"
#include "proto/frame.h"
#include "tests/unit/unit.h"

static int ends[2];
static struct frame_reader reader;
static struct error err;

static int open_pair(void **state __attribute__((unused)))
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends);
}

static int close_pair(void **state __attribute__((unused)))
{
    fd_drop(&ends[0]);
    fd_drop(&ends[1]);
    frame_reader_free(&reader);
    return 0;
}

static int receive_after(const char *bytes)
{
    scoped_frame struct frame frame = { 0 };
    assert_int_equal(fd_write_all(ends[0], slice_str(bytes)), 0);
    return frame_receive(ends[1], &reader, &frame, &err);
}

TEST(descriptors_stay_with_their_frame)
{
    static const size_t counts[] = { 0, 2, 0, 1 };
    scoped_json cJSON *message = frame_message("note");
    for (size_t i = 0; i < ARRAY_LEN(counts); i++)
        assert_int_equal(frame_send(ends[0], message, (int[]){ 2, 2 }, counts[i], &err), 0);
    for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
        scoped_frame struct frame frame = { 0 };
        assert_int_equal(frame_receive(ends[1], &reader, &frame, &err), 1);
        assert_int_equal(frame.fd_count, counts[i]);
        assert_true(!frame.fd_count || fcntl(frame.fds[0], F_GETFD) == FD_CLOEXEC);
    }
    fd_drop(&ends[0]);
    struct frame none;
    assert_int_equal(frame_receive(ends[1], &reader, &none, &err), 0);
}

TEST(a_large_frame_crosses_in_pieces)
{
    scoped_json cJSON *message = frame_message("note");
    scoped_free char *text = xformat("%900000s", "");
    json_put_string(message, "text", text);
    struct frame_writer writer = { 0 };
    assert_int_equal(frame_queue(&writer, message, (int[]){ 2 }, 1, &err), 0);
    assert_int_equal(frame_flush(ends[0], &writer, &err), -EAGAIN);
    scoped_frame struct frame frame = { 0 };
    while (frame_receive(ends[1], &reader, &frame, &err) == -EAGAIN)
        (void)frame_flush(ends[0], &writer, &err);
    assert_true(json_equal(frame.json, message));
    assert_int_equal(frame.fd_count, 1);
    assert_int_equal(writer.bytes, 0);

    json_put_string(message, "more", text);
    assert_int_equal(frame_send(ends[0], message, NULL, 0, &err), -EMSGSIZE);
}

TEST(bad_frames_are_named)
{
    assert_true(receive_after("hello\n") < 0);
    assert_contains(err.text, "not JSON");
    assert_int_equal(receive_after("{\"version\":1}\n"), -EBADMSG);
    assert_int_equal(receive_after("{\"version\":1,\"type\":\"a\",\"type\":\"b\"}\n"), -EBADMSG);
    assert_int_equal(receive_after("{\"version\":2,\"type\":\"a\"}\n"), -EPROTONOSUPPORT);
    assert_int_equal(receive_after("{\"version\":1,"), -EAGAIN);
    fd_drop(&ends[0]);
    assert_int_equal(receive_after(""), -EBADMSG);
}

TEST(an_endless_line_ends_at_the_limit)
{
    scoped_free char *piece = xformat("%65536s", "");
    for (size_t sent = 0; sent < FRAME_MAX_BYTES; sent += strlen(piece))
        assert_int_equal(receive_after(piece), -EAGAIN);
    assert_int_equal(receive_after(" "), -EMSGSIZE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(descriptors_stay_with_their_frame, open_pair, close_pair),
        cmocka_unit_test_setup_teardown(a_large_frame_crosses_in_pieces, open_pair, close_pair),
        cmocka_unit_test_setup_teardown(bad_frames_are_named, open_pair, close_pair),
        cmocka_unit_test_setup_teardown(an_endless_line_ends_at_the_limit, open_pair, close_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

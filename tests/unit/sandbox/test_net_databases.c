/* The sink as an empty database. */
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "tests/unit/sandbox/net_rig.h"

#define V4 "203.0.113.9"
#define BYTES(text) slice_of(text, sizeof(text) - 1)

static void assert_recorded(struct slice expected)
{
    struct slice recorded = rig_bytes("stream", "data");

    assert_int_equal(recorded.len, expected.len);
    assert_memory_equal(recorded.at, expected.at, expected.len);
}

#define PYTHON_CLIENT                                                                              \
    "import os, socket, ssl, struct\n"                                                             \
    "def take(count):\n"                                                                           \
    "    data = b''\n"                                                                             \
    "    while len(data) < count:\n"                                                               \
    "        data += link.recv(count - len(data)) or exit('cut short')\n"                          \
    "    return data\n"

TEST(postgres_signs_in_over_tls_and_finds_no_rows)
{
    rig_announce(RIG_PROCESS, SOCK_STREAM, V4, 5432);
    assert_string_equal(
        rig_python(PYTHON_CLIENT
                   "def ask(kind, body):\n"
                   "    link.sendall(kind + struct.pack('>I', len(body) + 4) + body)\n"
                   "def kinds(seen=b''):\n"
                   "    while not seen.endswith(b'Z'):\n"
                   "        seen += take(1)\n"
                   "        take(struct.unpack('>I', take(4))[0] - 4)\n"
                   "    print(seen.decode(), end=' ')\n"
                   "link = socket.create_connection(('" V4 "', 5432))\n"
                   "ask(b'', struct.pack('>I', 80877103))\n"
                   "assert take(1) == b'S'\n"
                   "context = ssl.create_default_context(cadata=os.environ['CA'])\n"
                   "link = context.wrap_socket(link, server_hostname='db.example')\n"
                   "ask(b'', b'\\0\\3\\0\\0user\\0me\\0\\0'); kinds()\n"
                   "ask(b'Q', b'select hidden\\0'); kinds()\n"
                   "for kind in b'PBDES': ask(bytes([kind]), b'P')\n"
                   "kinds()\n"),
        "RSSSSSKZ TCZ 12TCZ ");
    assert_true(slice_contains(rig_bytes("stream", "data"), "select hidden"));
}

TEST(mysql_greets_and_finds_no_rows)
{
    rig_announce(RIG_PROCESS, SOCK_STREAM, V4, 3306);
    assert_string_equal(
        rig_python(PYTHON_CLIENT "def ask(number, body):\n"
                                 "    link.sendall(bytes([len(body), 0, 0, number]) + body)\n"
                                 "def starts(count):\n"
                                 "    print([take(take(4)[0])[0] for _ in range(count)], end='')\n"
                                 "link = socket.create_connection(('" V4 "', 3306))\n"
                                 "starts(1)\n"
                                 "ask(1, bytes(32) + b'me\\0'); starts(1)\n"
                                 "ask(0, b'\\3 SELECT hidden'); starts(4)\n"
                                 "ask(0, b'\\3delete from notes'); starts(1)\n"),
        "[10][0][1, 3, 254, 254][0]");
    assert_true(slice_contains(rig_bytes("stream", "data"), "SELECT hidden"));
}

TEST(redis_answers_a_command_that_comes_in_pieces)
{
    scoped_fd int fd = rig_connect(V4, 6379);

    rig_send(fd, slice_str("*1\r\n$4\r\nPING\r\n*2\r\n$3\r\nget\r\n$6\r\nhid"));
    assert_string_equal(rig_receive(fd, "\r\n"), "+PONG\r\n");
    assert_recorded(BYTES("*1\r\n$4\r\nPING\r\n*2\r\n$3\r\nget\r\n$6\r\nhid"));
    rig_send(fd, slice_str("den\r\n"));
    assert_string_equal(rig_receive(fd, "\r\n"), "$-1\r\n");
}

#define DRESSED "\0\0\0\x08hidden"

TEST(bytes_dressed_as_a_database_are_kept_and_not_answered)
{
    scoped_fd int fd = rig_connect(V4, 5432);

    rig_send(fd, BYTES(DRESSED));
    assert_string_equal(rig_receive(fd, NULL), "");
    rig_send(fd, slice_str(" and more"));
    assert_recorded(BYTES(DRESSED " and more"));
}

TEST(a_message_past_the_limit_is_recorded_whole)
{
    scoped_fd int fd = rig_connect(V4, 6379);
    scoped_buf struct buf sent = { 0 };

    buf_add_str(&sent, "*1\r\n$999999\r\n");
    while (sent.len < 200 * KIB)
        buf_add_str(&sent, "hidden ");
    rig_send(fd, buf_slice(&sent));
    assert_string_equal(rig_receive(fd, NULL), "");
    assert_recorded(buf_slice(&sent));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(postgres_signs_in_over_tls_and_finds_no_rows),
        RIG_TEST(mysql_greets_and_finds_no_rows),
        RIG_TEST(redis_answers_a_command_that_comes_in_pieces),
        RIG_TEST(bytes_dressed_as_a_database_are_kept_and_not_answered),
        RIG_TEST(a_message_past_the_limit_is_recorded_whole),
    };
    return cmocka_run_group_tests(tests, rig_isolate, NULL);
}

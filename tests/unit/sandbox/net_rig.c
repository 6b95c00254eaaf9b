#include "tests/unit/sandbox/net_rig.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"
#include "sandbox/net/endpoint.h"

#define PATIENCE_MS 30000

struct rig rig;
static int outer_namespace = -1;

static int own_namespace(void)
{
    return open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
}

int rig_isolate(void **state __attribute__((unused)))
{
    scoped_free char *users = xformat("1000 %u 1", getuid());
    scoped_free char *groups = xformat("1000 %u 1", getgid());
    struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
    struct error err;

    assert_true(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    assert_return_code(unshare(CLONE_NEWUSER | CLONE_NEWNET), errno);
    assert_return_code(file_set(AT_FDCWD, "/proc/self/uid_map", users, &err), errno);
    assert_return_code(file_set(AT_FDCWD, "/proc/self/setgroups", "deny", &err), errno);
    assert_return_code(file_set(AT_FDCWD, "/proc/self/gid_map", groups, &err), errno);
    scoped_fd int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    assert_return_code(ioctl(control, SIOCSIFFLAGS, &loopback), errno);
    outer_namespace = own_namespace();
    return 0;
}

int rig_start(void **state __attribute__((unused)))
{
    struct error err;

    rig = (struct rig){ .log.limit = 256 * MIB, .loop = event_base_new() };
    cJSON *audit = evidence_event(&rig.log, "audit", 0);
    json_put_int(audit, "version", EVIDENCE_VERSION);
    evidence_write(&rig.log, audit);
    rig.net = net_begin(&rig.log);
    if (net_enter(rig.net, &err) < 0 || net_start(rig.net, rig.loop, &err) < 0)
        fail_msg("%s", err.text);
    return 0;
}

int rig_stop(void **state __attribute__((unused)))
{
    net_free(rig.net);
    event_base_free(rig.loop);
    evidence_free(&rig.evidence);
    buf_free(&rig.log.text);
    buf_free(&rig.text);
    return setns(outer_namespace, CLONE_NEWNET);
}

static void turn(int64_t started)
{
    if (clock_ms() - started > PATIENCE_MS)
        fail_msg("waited in vain; so far: %s", buf_str(&rig.text));
    assert_true(event_base_loop(rig.loop, EVLOOP_NONBLOCK) >= 0);
    (void)usleep(100);
}

static socklen_t socket_address_of(const char *address, uint16_t port, union socket_address *ret)
{
    struct endpoint to;
    assert_true(endpoint_parse(address, port, &to));
    return endpoint_to_socket(&to, ret);
}

void rig_announce(int process, int type, const char *address, uint16_t port)
{
    union socket_address to;
    (void)socket_address_of(address, port, &to);
    net_open_capture(rig.net);
    net_expect(rig.net, &to.any, type, process);
}

int rig_connect_as(int process, int type, const char *address, uint16_t port)
{
    union socket_address to;
    socklen_t len = socket_address_of(address, port, &to);
    scoped_fd int home = own_namespace();

    assert_return_code(setns(net_job_namespace(rig.net), CLONE_NEWNET), errno);
    int fd = socket(to.any.sa_family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    assert_return_code(setns(home, CLONE_NEWNET), errno);
    if (process)
        rig_announce(process, type, address, port);
    if (connect(fd, &to.any, len) < 0)
        assert_int_equal(errno, EINPROGRESS);
    return fd;
}

int rig_connect(const char *address, uint16_t port)
{
    return rig_connect_as(RIG_PROCESS, SOCK_STREAM, address, port);
}

void rig_send(int fd, struct slice bytes)
{
    for (int64_t started = clock_ms(); bytes.len > 0;) {
        ssize_t len = send(fd, bytes.at, bytes.len, 0);
        if (len < 0) {
            assert_int_equal(errno, EAGAIN);
            turn(started);
        } else {
            (void)slice_skip(&bytes, (size_t)len);
        }
    }
}

const char *rig_receive(int fd, const char *awaited)
{
    buf_truncate(&rig.text, 0);
    for (int64_t started = clock_ms();;) {
        ssize_t len = read(fd, buf_reserve(&rig.text, 64 * KIB), 64 * KIB);
        buf_grew(&rig.text, len > 0 ? (size_t)len : 0);
        if (awaited ? slice_contains(buf_slice(&rig.text), awaited) : len == 0)
            return buf_str(&rig.text);
        if (len == 0 || (len < 0 && errno != EAGAIN))
            fail_msg("the connection ended after: %s", buf_str(&rig.text));
        if (len < 0)
            turn(started);
    }
}

const char *rig_python(const char *source)
{
    int ends[2], status;

    assert_return_code(pipe2(ends, O_CLOEXEC), errno);
    scoped_fd int output = ends[0];
    scoped_free char *ca = xformat("CA=%s", net_ca_pem(rig.net));
    pid_t child = fork();
    if (child == 0) {
        if (setns(net_job_namespace(rig.net), CLONE_NEWNET) == 0 &&
            dup2(ends[1], STDOUT_FILENO) >= 0)
            (void)execle("/usr/bin/python3", "/usr/bin/python3", "-Ic", source, NULL,
                         (char *[]){ ca, NULL });
        _exit(EXIT_FAILURE);
    }
    fd_drop(&ends[1]);
    assert_return_code(fd_set_nonblocking(output), 0);
    (void)rig_receive(output, NULL);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    return buf_str(&rig.text);
}

static void settle(void)
{
    struct error err;

    for (int64_t started = clock_ms(); net_busy(rig.net);)
        turn(started);
    net_flush(rig.net);
    evidence_free(&rig.evidence);
    assert_return_code(evidence_read(buf_slice(&rig.log.text), &rig.evidence, &err), 0);
    buf_truncate(&rig.text, 0);
}

const char *rig_events(const char *type)
{
    settle();
    evidence_each(record, &rig.evidence, type) {
        scoped_json cJSON *fields = json_copy(record->fields);
        json_remove(fields, "type");
        json_remove(fields, "ms");
        json_remove(fields, "phase");
        json_print(&rig.text, fields, JSON_COMPACT);
        buf_add_char(&rig.text, '\n');
    }

    /* Single quotes keep the tests' expectations readable. */
    for (size_t i = 0; i < rig.text.len; i++)
        if (rig.text.data[i] == '"')
            rig.text.data[i] = '\'';
    return buf_str(&rig.text);
}

struct slice rig_bytes(const char *type, const char *field)
{
    settle();
    evidence_each(record, &rig.evidence, type)
        assert_true(json_bytes(json_get(record->fields, field), &rig.text));
    return buf_slice(&rig.text);
}

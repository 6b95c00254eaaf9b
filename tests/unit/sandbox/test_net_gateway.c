/* The gateway's guards, against tests/fixtures/upstream.py in a closed network. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <openssl/pem.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/net/authority.h"
#include "sandbox/net/gateway/forward.h"
#include "tests/unit/sandbox/net_rig.h"

/* A documentation address, added to this test's own loopback, plays a public registry. */
#define PUBLIC "203.0.113.1"
#define LOCAL "127.0.0.1"
#define TOKEN "Bearer real-token"

static struct authority *upstream_ca;
static pid_t upstream;
static int upstream_log = -1;
static struct gateway *gateway;
static struct buf seen;

static struct job_registry registries[] = {
    { .url = "http://" PUBLIC ":8001/npm/", .authorization = TOKEN },
    { .url = "http://localhost:8001/" },
    { .url = "https://" PUBLIC ":8443/" },
    { .url = "http://" PUBLIC ":8009/" },
};

static int upstream_pem(void)
{
    int fd = memfd_create("pem", 0);
    BIO *file = BIO_new_fd(fd, BIO_NOCLOSE);
    struct endpoint address;
    struct error err;

    assert_true(endpoint_parse(PUBLIC, 0, &address));
    assert_return_code(authority_create(&upstream_ca, &err), 0);
    X509 *certificate = authority_issue(upstream_ca, NULL, &address);
    assert_true(PEM_write_bio_X509(file, certificate));
    assert_true(PEM_write_bio_PrivateKey(file, authority_server_key(upstream_ca), NULL, NULL, 0,
                                         NULL, NULL));
    X509_free(certificate);
    BIO_free(file);
    return fd;
}

/* The requests that upstream has got since the last call. It prints each before it answers. */
static const char *upstream_saw(void)
{
    buf_truncate(&seen, 0);
    assert_int_equal(fd_read_all(upstream_log, MIB, &seen), -EAGAIN);
    return buf_str(&seen);
}

/* So that a name can hide a local address. */
static void replace_hosts_file(void)
{
    char path[] = "/tmp/hosts-XXXXXX";
    scoped_fd int fd = mkostemp(path, O_CLOEXEC);

    assert_return_code(fd_write_all(fd, slice_str(LOCAL " localhost inner.test\n")), 0);
    assert_return_code(unshare(CLONE_NEWNS), errno);
    assert_return_code(mount(path, "/etc/hosts", NULL, MS_BIND, NULL), errno);
    assert_return_code(unlink(path), errno);
}

static int start_upstream(void **state)
{
    struct ifreq alias = { .ifr_name = "lo:1" };
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = inet_addr(PUBLIC) };
    int ends[2];

    (void)rig_isolate(state);
    replace_hosts_file();
    scoped_fd int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), pem = upstream_pem();
    scoped_free char *pem_path = xformat("/proc/self/fd/%d", pem);
    memcpy(&alias.ifr_addr, &address, sizeof address);
    assert_return_code(ioctl(control, SIOCSIFADDR, &alias), errno);
    assert_return_code(pipe2(ends, O_CLOEXEC), errno);
    upstream = fork();
    if (upstream == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0)
            (void)execl("/usr/bin/python3", "/usr/bin/python3", "-I", UPSTREAM_SCRIPT, pem_path,
                        NULL);
        _exit(EXIT_FAILURE);
    }
    fd_drop(&ends[1]);
    upstream_log = ends[0];
    assert_int_equal(poll(&(struct pollfd){ upstream_log, POLLIN, 0 }, 1, 30000), 1);
    assert_return_code(fd_set_nonblocking(upstream_log), 0);
    assert_contains(upstream_saw(), "ready");
    return 0;
}

static int stop_upstream(void **state __attribute__((unused)))
{
    authority_free(upstream_ca);
    buf_free(&seen);
    /* This runs after a failed set-up too, and 0 or -1 would name other processes. */
    return upstream > 0 && (kill(upstream, SIGKILL) < 0 || waitpid(upstream, NULL, 0) < 0);
}

static void open_gateway(struct job_upstream settings)
{
    struct error err;

    settings.registries = registries;
    settings.registry_count = ARRAY_LEN(registries);
    assert_return_code(
        gateway_start(&settings, &(struct job_install){ .cache = -1 }, &gateway, &err), 0);
    (void)rig_start(NULL);
    assert_return_code(net_open_gateway(rig.net, gateway, &err), 0);
    (void)upstream_saw();
}

static int close_gateway(void **state)
{
    gateway_free(ptr_move(gateway));
    return rig_stop(state);
}
#define GATEWAY_TEST(name) cmocka_unit_test_teardown(name, close_gateway)

static int begin(const char *host, uint16_t port, const char *line, const char *rest)
{
    int fd = rig_connect(str_eq(host, "localhost") ? LOCAL : PUBLIC, port);
    scoped_free char *text =
        xformat("%s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n%s", line, host, rest);
    rig_send(fd, slice_str(text));
    return fd;
}

static const char *ask_with(const char *host, uint16_t port, const char *line, const char *rest)
{
    scoped_fd int fd = begin(host, port, line, rest);
    return rig_receive(fd, NULL);
}

static const char *ask(const char *line)
{
    return ask_with(PUBLIC, 8001, line, "\r\n");
}

static const char *ask_over_tls(void)
{
    rig_announce(RIG_PROCESS, SOCK_STREAM, PUBLIC, 8443);
    return rig_python("import http.client, os, ssl\n"
                      "context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)\n"
                      "context.load_verify_locations(cadata=os.environ['CA'])\n"
                      "c = http.client.HTTPSConnection('" PUBLIC "', 8443, context=context)\n"
                      "c.request('GET', '/big?3000000')\n"
                      "print(c.getresponse().read().lstrip(b'x'))\n");
}

TEST(only_listed_headers_and_the_registrys_own_credential_leave)
{
    assert_return_code(setenv("http_proxy", "http://" LOCAL ":8002", 1), errno);
    open_gateway((struct job_upstream){ 0 });
    const char *answer = ask_with(PUBLIC, 8001, "GET /npm/@a%2fb",
                                  "Accept: a/b\r\nCookie: c\r\nAuthorization: d\r\nX-E: f\r\n\r\n");
    assert_contains(answer, "etag: tag\r\nContent-Length: 13\r\n");
    assert_contains(answer, "from upstream");
    assert_null(strstr(answer, "session"));
    assert_string_equal(upstream_saw(), "GET /npm/@a%2fb host=" PUBLIC
                                        ":8001 accept=a/b authorization=" TOKEN "\n");
    assert_contains(rig_events("request"), "'status':200,'forwarded':true");
    assert_false(slice_contains(buf_slice(&rig.log.text), "real-token"));
    assert_false(slice_contains(buf_slice(&rig.log.text), "from upstream"));
    assert_contains(ask("HEAD /npm/a"), "Content-Length: 13\r\n");
    assert_contains(ask("GET /npm/missing"), "404 Not Found");
}

TEST(the_credential_stays_under_the_registrys_path)
{
    static const char *const outside[] = {
        "GET /npmx/a",     "GET /npm/../a",       "GET /npm/%2e%2e/a",
        "GET /npm/..%2fa", "GET /npm/%252e%252e",
    };
    open_gateway((struct job_upstream){ 0 });
    for (size_t i = 0; i < ARRAY_LEN(outside); i++) {
        assert_contains(ask(outside[i]), "from upstream");
        assert_null(strstr(upstream_saw(), TOKEN));
    }
}

TEST(other_methods_bodies_and_origins_get_the_sink)
{
    open_gateway((struct job_upstream){ 0 });
    assert_contains(ask("POST /npm/a"), "{}");
    assert_contains(ask_with(PUBLIC, 8001, "GET /npm/a", "Content-Length: 1\r\n\r\nx"), "{}");
    assert_contains(ask_with(PUBLIC, 8002, "GET /npm/a", "\r\n"), "{}");
    assert_contains(ask_with(PUBLIC, 8443, "GET /npm/a", "\r\n"), "{}");
    assert_contains(ask_with("other.example", 8001, "GET /npm/a", "\r\n"), "{}");
    assert_contains(ask_with("x@" PUBLIC, 8001, "GET /npm/a", "\r\n"), "{}");
    assert_string_equal(upstream_saw(), "");
    assert_null(strstr(rig_events("request"), "forwarded"));
}

TEST(the_process_refuses_by_itself_what_the_sink_should_have)
{
    static const char *const requests[][2] = {
        { "PUT", "http://" PUBLIC ":8001/npm/a" },
        { "GET", "http://" PUBLIC ":8002/" },
        { "GET", "file:///dev/null" },
    };
    struct error err;

    open_gateway((struct job_upstream){ 0 });
    for (size_t i = 0; i < ARRAY_LEN(requests); i++) {
        scoped_json cJSON *request = frame_message("fetch");
        scoped_frame struct frame reply = { 0 };
        json_put_string(request, "method", requests[i][0]);
        json_put_string(request, "url", requests[i][1]);
        assert_return_code(frame_send(gateway->requests, request, NULL, 0, &err), 0);
        assert_int_equal(poll(&(struct pollfd){ gateway->replies, POLLIN, 0 }, 1, 30000), 1);
        assert_int_equal(frame_receive(gateway->replies, &gateway->reader, &reply, &err), 1);
        assert_contains(json_get_string(reply.json, "error"), "only GET and HEAD");
    }
    assert_string_equal(upstream_saw(), "");
}

TEST(redirects_are_followed_without_taking_the_credential_along)
{
    open_gateway((struct job_upstream){ 0 });
    assert_contains(ask("GET /npm/to?/npm/b"), "200 OK");
    assert_contains(strstr(upstream_saw(), "GET /npm/b"), TOKEN);
    assert_contains(ask("GET /npm/to?http://" PUBLIC ":8002/to?http://" PUBLIC ":8001/npm/b"),
                    "200 OK");
    assert_null(strstr(strchr(upstream_saw(), '\n'), TOKEN));
    assert_contains(buf_str(&seen), "\nGET /npm/b");
    assert_contains(ask("GET /npm/loop"), "too many times");
    assert_contains(ask("GET /npm/to?file:///dev/null"), "502 Bad Gateway");
}

TEST(only_a_local_registry_may_redirect_to_a_local_address)
{
    static const char *const local[] = {
        "GET /to?http://inner.test:8002/inner", /* its connection is kept, and met again */
        "GET /to?http://inner.test:8001/inner",         "GET /to?http://" LOCAL ":8002/inner",
        "GET /to?http://localhost:8002/inner",          "GET /to?http://2130706433:8002/inner",
        "GET /to?http://[::ffff:" LOCAL "]:8002/inner",
    };
    open_gateway((struct job_upstream){ 0 });
    assert_contains(ask_with("localhost", 8001, local[0], "\r\n"), "200 OK");
    assert_contains(upstream_saw(), "GET /inner");
    for (size_t i = 0; i < ARRAY_LEN(local); i++)
        assert_contains(ask(local[i]), "private or local address");
    assert_null(strstr(upstream_saw(), "GET /inner"));
}

TEST(a_failure_upstream_is_a_502_with_its_cause)
{
    open_gateway((struct job_upstream){ 0 });
    assert_contains(ask_with(PUBLIC, 8009, "GET /", "\r\n"), "502 Bad Gateway");
    assert_contains(rig_events("request"), "'status':502,'gateway':'Failed to connect");
    assert_contains(ask("GET /cut"), "502 Bad Gateway");
    assert_contains(ask_over_tls(), "certificate");
    assert_return_code(pidfd_send_signal(gateway->process, SIGKILL, NULL, 0), errno);
    assert_contains(ask("GET /a"), "process has ended");
    assert_contains(ask("GET /a"), "process has ended");
}

TEST(the_users_certificates_are_trusted)
{
    open_gateway((struct job_upstream){ .ca_pem = (char *)authority_pem(upstream_ca) });
    assert_string_equal(ask_over_tls(), "b'from upstream'\n");
}

TEST(the_user_can_turn_certificate_checks_off)
{
    open_gateway((struct job_upstream){ .insecure = true });
    assert_string_equal(ask_over_tls(), "b'from upstream'\n");
}

TEST(the_users_proxy_is_used_except_for_no_proxy)
{
    open_gateway((struct job_upstream){ .proxy = "http://u:p@" LOCAL ":8002",
                                        .no_proxy = "a.example, .localhost" });
    assert_contains(ask("GET /a"), "from upstream");
    assert_contains(upstream_saw(), "GET http://" PUBLIC ":8001/a ");
    assert_contains(buf_str(&seen), "proxy-authorization=Basic dTpw");
    assert_contains(ask_with("localhost", 8001, "GET /a", "\r\n"), "from upstream");
    assert_contains(upstream_saw(), "GET /a ");
    assert_contains(ask("GET /to?http://" LOCAL ":8002/inner"), "private or local address");
}

TEST(a_bad_proxy_setting_does_not_show_its_password)
{
    open_gateway((struct job_upstream){ .proxy = "odd://user:password@" LOCAL ":8002" });
    assert_contains(ask("GET /a"), "the proxy setting");
    assert_null(strstr(rig_events("request"), "password"));
}

TEST(requests_run_side_by_side_and_queue_past_the_bound)
{
    int fds[60];

    open_gateway((struct job_upstream){ 0 });
    for (size_t i = 0; i < ARRAY_LEN(fds); i++)
        fds[i] = begin(PUBLIC, 8001, "GET /together", "\r\n");
    for (size_t i = 0; i < ARRAY_LEN(fds); i++) {
        assert_contains(rig_receive(fds[i], NULL), "from upstream");
        fd_drop(&fds[i]);
    }
}

TEST(a_large_download_is_whole_and_pipelined_answers_keep_their_order)
{
    open_gateway((struct job_upstream){ 0 });
    scoped_fd int fd = rig_connect(PUBLIC, 8001);
    rig_send(fd, slice_str("GET /big?40000000 HTTP/1.1\r\nHost: " PUBLIC "\r\n\r\n"
                           "POST / HTTP/1.0\r\n\r\n"));
    const char *answers = rig_receive(fd, NULL);
    assert_true(
        str_starts(strstr(answers, "\r\n\r\n") + 4 + 40000000, "from upstreamHTTP/1.1 200"));
    net_finish(rig.net);
    assert_string_equal(rig_events("gap"), "");
}

TEST(nothing_leaves_after_closing)
{
    struct error err;

    open_gateway((struct job_upstream){ 0 });
    scoped_fd int process = dup(gateway->process),
                  hanging = begin(PUBLIC, 8001, "GET /hang", "\r\n");
    assert_contains(ask("GET /a"), "from upstream");
    assert_true(net_busy(rig.net));
    net_close_gateway(rig.net);
    assert_true(pidfd_send_signal(process, 0, NULL, 0) < 0 && errno == ESRCH);
    assert_string_equal(rig_receive(hanging, NULL), "");
    assert_contains(rig_events("request"), "ended before upstream answered");
    assert_contains(ask("GET /late"), "{}");
    assert_null(strstr(upstream_saw(), "/late"));
    assert_true(net_open_gateway(rig.net, gateway, &err) < 0);

    scoped_fd int local = rig_connect(LOCAL, 8001);
    assert_true(send(local, "x", 1, 0) < 0 && errno == ECONNREFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GATEWAY_TEST(only_listed_headers_and_the_registrys_own_credential_leave),
        GATEWAY_TEST(the_credential_stays_under_the_registrys_path),
        GATEWAY_TEST(other_methods_bodies_and_origins_get_the_sink),
        GATEWAY_TEST(the_process_refuses_by_itself_what_the_sink_should_have),
        GATEWAY_TEST(redirects_are_followed_without_taking_the_credential_along),
        GATEWAY_TEST(only_a_local_registry_may_redirect_to_a_local_address),
        GATEWAY_TEST(a_failure_upstream_is_a_502_with_its_cause),
        GATEWAY_TEST(the_users_certificates_are_trusted),
        GATEWAY_TEST(the_user_can_turn_certificate_checks_off),
        GATEWAY_TEST(a_bad_proxy_setting_does_not_show_its_password),
        GATEWAY_TEST(the_users_proxy_is_used_except_for_no_proxy),
        GATEWAY_TEST(requests_run_side_by_side_and_queue_past_the_bound),
        GATEWAY_TEST(a_large_download_is_whole_and_pipelined_answers_keep_their_order),
        GATEWAY_TEST(nothing_leaves_after_closing),
    };
    return cmocka_run_group_tests(tests, start_upstream, stop_upstream);
}

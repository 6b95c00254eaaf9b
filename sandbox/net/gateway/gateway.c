#include "sandbox/net/gateway/gateway.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/net/gateway/downloads.h"
#include "sandbox/net/gateway/forward.h"
#include "sandbox/net/live/courier.h"
#include "sandbox/privilege.h"
#include "sandbox/seal/seal.h"

#define IDLE_MS 60000

/* Room for the largest body that each may hold, as it is read, rewritten and sent on. */
#define DOWNLOAD_MEMORY_BYTES (3072 * (int64_t)MIB)
#define LIVE_MEMORY_BYTES (1024 * (int64_t)MIB)

static void send_reply(void *replies, const cJSON *message, int body)
{
    struct error err;
    if (frame_send(*(int *)replies, message, &body, body >= 0, &err) < 0)
        _exit(EXIT_FAILURE);
}

/* False once the worker has gone. */
static bool take_requests(struct fetcher *fetcher, struct downloads *downloads, int requests,
                          struct frame_reader *reader)
{
    for (;;) {
        scoped_frame struct frame request = { 0 };
        struct error err;
        int result = frame_receive(requests, reader, &request, &err);
        if (result <= 0)
            return result == -EAGAIN;
        downloads_start(downloads, fetcher, request.json);
    }
}

/* The environment goes too: libcurl would take proxies and a key log from it. */
static bool shed_inheritance(int requests, int replies, int kept)
{
    int null = open("/dev/null", O_RDWR);

    if (null < 0 || dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0)
        return false;
    fd_close_others((int[]){ requests, replies, kept }, 3);
    return clearenv() == 0 && signal(SIGPIPE, SIG_IGN) != SIG_ERR;
}

static bool seal(enum seal_role role, int64_t memory_bytes, int *cache)
{
    struct error err;

    seal_bound_growth(memory_bytes);
    if (seal_files(role, cache, &err) == 0 && privilege_drop_all(&err) == 0 &&
        prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) == 0 && seal_calls(role, &err) == 0)
        return true;
    (void)dprintf(STDERR_FILENO, "mcpassay: the gateway cannot start: %s\n", err.text);
    return false;
}

static _Noreturn void serve(const struct job_upstream *upstream, const struct job_install *install,
                            struct registries *registries, int requests, int replies)
{
    struct fetcher fetcher = {
        .upstream = upstream, .registries = registries, .reply = send_reply, .context = &replies
    };
    struct curl_waitfd watched = { .fd = requests, .events = CURL_WAIT_POLLIN };
    struct frame_reader reader = { 0 };
    struct downloads downloads;
    struct job_install sealed = *install;

    if (!shed_inheritance(requests, replies, install->cache) ||
        !seal(SEAL_GATEWAY, DOWNLOAD_MEMORY_BYTES, &sealed.cache) ||
        curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        _exit(EXIT_FAILURE);
    downloads_init(&downloads, &fetcher, registries, &sealed);
    fetcher.transfers = curl_multi_init();
    while (fetcher.transfers && take_requests(&fetcher, &downloads, requests, &reader)) {
        fetch_progress(&fetcher);
        if (curl_multi_poll(fetcher.transfers, &watched, 1, IDLE_MS, NULL) != CURLM_OK)
            break;
    }
    _exit(EXIT_SUCCESS);
}

static _Noreturn void serve_live(const struct job *job, int requests, int replies)
{
    struct curl_waitfd watched = { .fd = requests, .events = CURL_WAIT_POLLIN };
    struct frame_reader reader = { 0 };
    struct courier courier;
    struct error err;

    if (!shed_inheritance(requests, replies, job->files[JOB_FILE_LIVE]) ||
        !seal(SEAL_REMOTE, LIVE_MEMORY_BYTES, NULL) ||
        curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK ||
        courier_open(&courier, job, replies, &err) < 0)
        _exit(EXIT_FAILURE);
    for (;;) {
        scoped_frame struct frame request = { 0 };
        int result = frame_receive(requests, &reader, &request, &err);
        if (result > 0) {
            courier_start(&courier, &request);
            continue;
        }
        courier_progress(&courier);
        if (result != -EAGAIN ||
            curl_multi_poll(courier.transfers, &watched, 1, IDLE_MS, NULL) != CURLM_OK)
            _exit(EXIT_SUCCESS);
    }
}

static int open_channel(int *ret_writer, int *ret_reader)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    *ret_writer = ends[0];
    *ret_reader = ends[1];
    return fd_set_nonblocking(ends[1]);
}

/* As fork does, this returns 0 in the child, which alone gets the two descriptors. */
static pid_t spawn(struct gateway *gateway, int *ret_requests, int *ret_replies, struct error *err)
{
    scoped_fd int requests = -1, replies = -1;

    if (open_channel(&gateway->requests, &requests) < 0 ||
        open_channel(&replies, &gateway->replies) < 0)
        return failure(err, errno, "cannot make the gateway's sockets: %m");
    pid_t pid = fork();
    if (pid == 0) {
        *ret_requests = fd_take(&requests);
        *ret_replies = fd_take(&replies);
        return 0;
    }
    gateway->process = pid < 0 ? -1 : pidfd_open(pid, 0);
    if (gateway->process < 0)
        return failure(err, errno, "cannot start the gateway: %m");
    return pid;
}

static struct gateway *gateway_new(void)
{
    struct gateway *gateway = xmalloc(sizeof *gateway);

    *gateway = (struct gateway){ .process = -1, .requests = -1, .replies = -1 };
    TAILQ_INIT(&gateway->forwards);
    return gateway;
}

static int hand_over(struct gateway *gateway, pid_t pid, struct gateway **ret, struct error *err)
{
    if (pid < 0) {
        gateway_free(gateway);
        return pass_on(err);
    }
    *ret = gateway;
    return 0;
}

int gateway_start(const struct job_upstream *upstream, const struct job_install *install,
                  struct gateway **ret, struct error *err)
{
    struct gateway *gateway = gateway_new();
    int requests = -1, replies = -1;

    if (registries_load(upstream, &gateway->registries, err) < 0)
        return hand_over(gateway, -1, ret, err);
    gateway->registries.link_to_files = install->python != NULL;
    pid_t pid = spawn(gateway, &requests, &replies, err);
    if (pid == 0)
        serve(upstream, install, &gateway->registries, requests, replies);
    return hand_over(gateway, pid, ret, err);
}

int gateway_start_live(const struct job *job, struct gateway **ret, struct error *err)
{
    struct gateway *gateway = gateway_new();
    int requests = -1, replies = -1;
    pid_t pid = spawn(gateway, &requests, &replies, err);

    if (pid == 0)
        serve_live(job, requests, replies);
    return hand_over(gateway, pid, ret, err);
}

void gateway_stop(struct gateway *gateway)
{
    siginfo_t ended;

    /* A sealed worker may send no signal; the closed sockets then end the process. */
    fd_drop(&gateway->requests);
    fd_drop(&gateway->replies);
    if (gateway->process < 0)
        return;
    (void)pidfd_send_signal(gateway->process, SIGKILL, NULL, 0);
    while (waitid(P_PIDFD, (id_t)gateway->process, &ended, WEXITED) < 0 && errno == EINTR)
        continue;
    fd_drop(&gateway->process);
}

void gateway_free(struct gateway *gateway)
{
    if (!gateway)
        return;
    if (gateway->sink)
        forward_close(gateway->sink);
    forward_abandon(gateway);
    gateway_stop(gateway);
    frame_reader_free(&gateway->reader);
    strmap_free_values(&gateway->digests, free);
    free(gateway->problem);
    registries_free(&gateway->registries);
    free(gateway);
}

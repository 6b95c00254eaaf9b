/* mcpassay-dashboard: what `mcpassay dashboard` becomes. It serves one page on loopback, and runs
 * the client's own commands for it. */
#include <netinet/in.h>
#include <stdio.h>
#include <sys/random.h>

#include "daemon/cli/options.h"
#include "daemon/common/endpoint.h"
#include "daemon/common/process.h"
#include "daemon/dashboard/routes.h"
#include "proto/base/fd.h"

#define IDLE_SECONDS 60
#define MOST_BODY (64 * KIB)
#define MOST_HEADERS (32 * KIB)

/* As the client does: the daemon that was named, else the system's if it answers, else none. */
static int choose_desk(struct desk *desk, const char *option, struct error *err)
{
    const char *chosen = endpoint_chosen(option), *path = chosen ?: SYSTEM_SOCKET;
    scoped_fd int socket = -1;
    bool answers = endpoint_reach_daemon(option, &socket, err) == 0;

    if (chosen && !answers)
        return pass_on(err);
    desk->socket = answers ? path : NULL;
    desk->methods = answers ? &daemon_desk : &own_desk;
    return 0;
}

static int make_token(struct site *site, struct error *err)
{
    uint8_t bytes[TOKEN_DIGITS / 2];

    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return failure(err, errno, "cannot make a token: %m");
    for (size_t i = 0; i < sizeof bytes; i++)
        (void)snprintf(site->token + 2 * i, 3, "%02x", bytes[i]);
    return 0;
}

static int listen_on_loopback(struct site *site, struct evhttp *http, int port, struct error *err)
{
    struct sockaddr_in address = { AF_INET, htons((uint16_t)port), { htonl(INADDR_LOOPBACK) } };
    socklen_t size = sizeof address;
    scoped_fd int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
        bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, SOMAXCONN) < 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) < 0 ||
        evhttp_accept_socket(http, fd) < 0)
        return failure(err, errno, "cannot listen on 127.0.0.1:%d: %m", port);
    (void)fd_take(&fd);
    site->port = ntohs(address.sin_port);
    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_POST);
    evhttp_set_max_body_size(http, MOST_BODY);
    evhttp_set_max_headers_size(http, MOST_HEADERS);
    evhttp_set_timeout(http, IDLE_SECONDS);
    evhttp_set_gencb(http, routes_serve, site);
    return 0;
}

static int announce(const struct site *site, bool as_json, struct error *err)
{
    scoped_free char *url = xformat("http://127.0.0.1:%d/%s/", site->port, site->token);
    scoped_free char *line = as_json ? xformat("{\"url\": \"%s\"}\n", url) : xformat("%s\n", url);
    int result = fd_write_all(STDOUT_FILENO, slice_str(line));

    if (result < 0)
        return failure(err, -result, "cannot print the URL: %s", strerror(-result));
    if (isatty(STDERR_FILENO))
        (void)fputs("Open that in a browser. Whoever has the URL can run audits as you. Ctrl-C "
                    "stops the dashboard.\n",
                    stderr);
    return 0;
}

static void on_signal(evutil_socket_t signals, short what __attribute__((unused)), void *context)
{
    struct site *site = context;

    if (process_stop_requested(signals)) {
        site->closing = true;
        errands_interrupt();
    }
}

static int serve(struct site *site, struct evhttp *http, const struct options *options,
                 struct error *err)
{
    scoped_fd int signals = -1;

    if (choose_desk(&site->desk, options->socket, err) < 0 || make_token(site, err) < 0 ||
        process_watch_signals(&signals, err) < 0 ||
        listen_on_loopback(site, http, (int)options->dashboard.port, err) < 0 ||
        announce(site, options->format == REPORT_JSON, err) < 0)
        return pass_on(err);
    struct event *watch =
        event_new(site->desk.base, signals, EV_READ | EV_PERSIST, on_signal, site);
    if (!watch || event_add(watch, NULL) < 0)
        abort();
    int result = 0;
    while (result == 0 && (!site->closing || errands_running() > 0))
        result = event_base_loop(site->desk.base, EVLOOP_ONCE);
    event_free(watch);
    if (site->desk.methods->close)
        site->desk.methods->close();
    return result == 0 ? 0 : failure(err, EIO, "the event loop failed");
}

int main(int argc, char **argv)
{
    __attribute__((cleanup(options_free))) struct options options = { 0 };
    struct site site = { 0 };
    struct error err;

    process_init();
    if (argc < 1)
        abort();
    argv[0] = (char *)"dashboard";
    site.desk.base = event_base_new();
    struct evhttp *http = site.desk.base ? evhttp_new(site.desk.base) : NULL;
    if (!http)
        abort();
    int result = options_parse(argv, &options, &err);
    if (result == 0)
        result = options.help || options.version ? failure(&err, EINVAL, "see mcpassay --help")
                                                 : serve(&site, http, &options, &err);
    if (result < 0)
        process_complain("%s", err.text);
    evhttp_free(http);
    event_base_free(site.desk.base);
    return result < 0;
}

/* mcpassayd: queues audits from a Unix socket, and runs each in a worker process. It stays in the
 * foreground, and reads nothing that an audited server wrote. */
#include <getopt.h>
#include <signal.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "daemon/common/endpoint.h"
#include "daemon/common/process.h"
#include "daemon/common/quantity.h"
#include "daemon/server/listener.h"
#include "daemon/server/log.h"
#include "daemon/server/loop.h"
#include "proto/base/fd.h"

#define SYSTEM_STATE "/var/lib/mcpassay"
#define SYSTEM_CONFIG "/etc/mcpassay/mcpassayd.conf"

static const char help[] =
    "Usage: mcpassayd [OPTIONS]\n"
    "Queues audits from mcpassay, and runs each in a process of its own.\n\n"
    "  --socket PATH     where to listen (default MCPASSAY_SOCKET, or " SYSTEM_SOCKET ")\n"
    "  --state-dir DIR   where jobs are kept (default " SYSTEM_STATE ", or PATH.state)\n"
    "  --workers N       how many jobs run at once (default: one for each core)\n"
    "  --config FILE     the settings, read again on SIGHUP (default for the system's socket:\n"
    "                    " SYSTEM_CONFIG ", if it exists)\n"
    "  --check           only read the settings, and say what is wrong with them\n"
    "  --help, --version\n";

struct settings {
    const char *socket, *state_dir, *config, *text_to_show;
    int64_t workers; /* 0 if none were given */
    bool check;
};

static int parse(int argc, char **argv, struct settings *ret, struct error *err)
{
    static const struct option options[] = {
        { "socket", required_argument, NULL, 's' },  { "state-dir", required_argument, NULL, 'd' },
        { "workers", required_argument, NULL, 'w' }, { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'v' },       { "config", required_argument, NULL, 'c' },
        { "check", no_argument, NULL, 'k' },         { 0 },
    };
    for (int at = 1, key; (key = getopt_long(argc, argv, "+:h", options, NULL)) >= 0; at = optind) {
        if (key == '?' || key == ':')
            return failure(err, EINVAL, key == ':' ? "%s needs a value" : "unknown option %s",
                           argv[at]);
        if (key == 'w' &&
            quantity_parse(optarg, UNIT_COUNT, 1, CONFIG_MAX_WORKERS, &ret->workers, err) < 0)
            return failure_in(err, "--workers");
        if (key == 's' || key == 'd' || key == 'c')
            *(key == 's' ? &ret->socket : key == 'd' ? &ret->state_dir : &ret->config) = optarg;
        ret->check |= key == 'k';
        if (key == 'h' || key == 'v')
            ret->text_to_show = key == 'h' ? help : "mcpassayd " MCPASSAY_VERSION "\n";
    }
    return optind < argc ? failure(err, EINVAL, "unexpected argument '%s'", argv[optind]) : 0;
}

static size_t claim_descriptors(void)
{
    struct rlimit limit = { 1024, 1024 };
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = { limit.rlim_max < 65536 ? limit.rlim_max : 65536, limit.rlim_max };
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

static int serve(struct server *server, const struct settings *settings, struct listener *listener,
                 struct error *err)
{
    scoped_free char *state = settings->state_dir ? xstrdup(settings->state_dir)
                              : str_eq(listener->path, SYSTEM_SOCKET)
                                  ? xstrdup(SYSTEM_STATE)
                                  : xformat("%s.state", listener->path);
    scoped_fd int signals = -1;

    /* Even under nohup, since it only reloads. */
    (void)signal(SIGHUP, SIG_DFL);
    /* Past a limit on file size, a write fails as it does on a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
    if (process_watch_signals(&signals, err) < 0 || listener_check_place(listener, err) < 0 ||
        store_open(&server->store, state, err) < 0 || listener_open(listener, err) < 0)
        return pass_on(err);
    spare_keep(&server->spare);
    cJSON *line = log_line("listening");
    json_put_string(line, "socket", listener->path);
    json_put_string(line, "state", server->store.folder);
    log_write(line);
    if (lifecycle_recover(server, err) < 0)
        return pass_on(err);
    server->listener = listener->socket;
    (void)sd_notify(0, "READY=1");
    loop_run(server, signals);
    return 0;
}

static int run(const struct settings *settings, struct error *err)
{
    static struct server server = { .store.lock = -1 };
    struct listener listener;

    if (listener_choose(endpoint_chosen(settings->socket), &listener, err) < 0)
        return pass_on(err);
    bool has_system_config = str_eq(listener.path, SYSTEM_SOCKET) &&
                             (access(SYSTEM_CONFIG, F_OK) == 0 || errno != ENOENT);
    server.config_path = settings->config ?: has_system_config ? SYSTEM_CONFIG : NULL;
    server.workers_given = settings->workers > 0;
    server.workers = server.workers_given ? (size_t)settings->workers : process_count_cores();
    server.descriptors = claim_descriptors();
    TAILQ_INIT(&server.tenants);
    TAILQ_INIT(&server.active);

    int result = config_load(server.config_path, &server.config, err);
    if (result == 0 && !settings->check)
        result = serve(&server, settings, &listener, err);
    listener_close(&listener);
    store_close(&server.store);
    config_free(&server.config);
    return result;
}

int main(int argc, char **argv)
{
    process_init();
    struct settings settings = { 0 };
    struct error err;
    if (parse(argc, argv, &settings, &err) < 0) {
        process_complain("%s (see mcpassayd --help)", err.text);
        return 1;
    }
    if (settings.text_to_show)
        return fd_write_all(STDOUT_FILENO, slice_str(settings.text_to_show)) < 0;

    if (run(&settings, &err) == 0)
        return 0;
    process_complain("%s", err.text);
    return 1;
}

/* mcpassayd: queues audits from a Unix socket, and runs each in a worker process. It stays in the
 * foreground, and reads nothing that an audited server wrote. */
#include <fcntl.h>
#include <getopt.h>
#include <sched.h>
#include <sys/file.h>

#include "daemon/common/endpoint.h"
#include "daemon/common/process.h"
#include "daemon/common/quantity.h"
#include "daemon/server/loop.h"
#include "proto/base/fd.h"

#define MAX_WORKERS 256

static const char help[] =
    "Usage: mcpassayd [OPTIONS]\n"
    "Queues audits from mcpassay, and runs each in a process of its own.\n\n"
    "  --socket PATH     where to listen (default MCPASSAY_SOCKET, or " SYSTEM_SOCKET ")\n"
    "  --state-dir DIR   a folder that this daemon alone uses; made if it is missing\n"
    "  --workers N       how many jobs run at once (default: one for each core)\n"
    "  --help, --version\n";

struct settings {
    const char *socket, *state_dir, *text_to_show;
    int64_t workers;
};

static int parse(int argc, char **argv, struct settings *ret, struct error *err)
{
    static const struct option options[] = {
        { "socket", required_argument, NULL, 's' },  { "state-dir", required_argument, NULL, 'd' },
        { "workers", required_argument, NULL, 'w' }, { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'v' },       { 0 },
    };
    cpu_set_t cores;
    ret->workers = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    for (int at = 1, key; (key = getopt_long(argc, argv, "+:h", options, NULL)) >= 0; at = optind) {
        if (key == '?' || key == ':')
            return failure(err, EINVAL, key == ':' ? "%s needs a value" : "unknown option %s",
                           argv[at]);
        if (key == 'w' &&
            quantity_parse(optarg, UNIT_COUNT, 1, MAX_WORKERS, &ret->workers, err) < 0)
            return failure_in(err, "--workers");
        if (key == 's' || key == 'd')
            *(key == 's' ? &ret->socket : &ret->state_dir) = optarg;
        if (key == 'h' || key == 'v')
            ret->text_to_show = key == 'h' ? help : "mcpassayd " MCPASSAY_VERSION "\n";
    }
    return optind < argc ? failure(err, EINVAL, "unexpected argument '%s'", argv[optind]) : 0;
}

/* The lock lasts as long as the descriptor. */
static int claim_state_dir(const char *path, int *ret_fd, struct error *err)
{
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return failure(err, errno, "cannot make the state folder %s: %m", path);
    scoped_fd int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return failure(err, errno, "cannot open the state folder %s: %m", path);
    if (flock(fd, LOCK_EX | LOCK_NB) < 0)
        return errno == EWOULDBLOCK
                   ? failure(err, EBUSY, "another daemon uses the state folder %s", path)
                   : failure(err, errno, "cannot lock the state folder %s: %m", path);
    *ret_fd = fd_take(&fd);
    return 0;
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

    const char *chosen = endpoint_chosen(settings.socket), *path = chosen ? chosen : SYSTEM_SOCKET;
    scoped_fd int state = -1;
    scoped_fd int signals = -1;
    struct listener listener;
    if ((settings.state_dir && claim_state_dir(settings.state_dir, &state, &err) < 0) ||
        process_watch_signals(&signals, &err) < 0 || listener_open(path, &listener, &err) < 0) {
        process_complain("%s", err.text);
        return 1;
    }
    process_complain("listening at %s", path);
    loop_run(&listener, signals, (size_t)settings.workers);
    return 0;
}

#include "daemon/cli/request.h"

#include "daemon/cli/exchange.h"
#include "daemon/cli/inputs.h"
#include "daemon/cli/network.h"
#include "daemon/cli/plan/plan.h"
#include "daemon/common/endpoint.h"
#include "daemon/common/process.h"
#include "proto/base/fd.h"

/* Leaves -1 if the client is to use its own worker. */
static int find_daemon(const struct options *options, int *socket, struct error *err)
{
    if (!options->job.sandboxed || options->command == COMMAND_JUDGE)
        return 0;
    const char *chosen = endpoint_chosen(options->socket), *path = chosen ? chosen : SYSTEM_SOCKET;
    bool optional =
        !chosen && (options->command == COMMAND_AUDIT || options->command == COMMAND_DOCTOR);
    struct ucred daemon;
    int result = endpoint_connect(path, socket, err);
    if (result == 0)
        result = endpoint_peer(*socket, &daemon, err);
    else if (!chosen)
        error_prefix(err, "%s needs a daemon (start mcpassayd, or give --socket)",
                     command_name(options->command));
    /* Whoever listens there would get our folders and secrets, and write the verdict. */
    if (result == 0 && daemon.uid != 0 && daemon.uid != geteuid())
        result =
            failure(err, EPERM, "the daemon at %s belongs to uid %u, and serves only that user",
                    path, daemon.uid);
    if (result < 0)
        fd_drop(socket);
    return optional ? 0 : result;
}

int request_run(struct options *options, struct display *display)
{
    struct error err;
    scoped_fd int socket = -1;
    scoped_fd int signals = -1;
    scoped_strlist struct strlist hints = { 0 };
    if (inputs_read_policy(options, &err) < 0 || network_attach(options, &err) < 0 ||
        (options->job.command.count > 0 &&
         plan_launch(&options->job, options->dir, &options->mounts, &hints, &err) < 0) ||
        inputs_attach(options, &err) < 0 || find_daemon(options, &socket, &err) < 0 ||
        display_open(display, &err) < 0 || process_watch_signals(&signals, &err) < 0)
        return display_failure(display, err.text);

    int status = socket >= 0 ? exchange_with_daemon(display, signals, socket)
                             : exchange_with_worker(display, signals);
    if (status == 1)
        strlist_each(hint, &hints)
            process_complain("hint: %s", hint);
    return status;
}

#include "daemon/cli/request.h"

#include "daemon/cli/exchange.h"
#include "daemon/cli/inputs.h"
#include "daemon/cli/network.h"
#include "daemon/cli/plan/plan.h"
#include "daemon/common/endpoint.h"
#include "daemon/common/process.h"
#include "proto/base/fd.h"

/* Leaves -1 if the client is to use its own worker. A URL is meant as it is seen from here, so it
 * goes only to a daemon that was asked for. */
static int find_daemon(const struct options *options, int *socket, struct error *err)
{
    bool chosen = endpoint_chosen(options->socket);
    bool optional =
        !chosen && (options->command == COMMAND_AUDIT || options->command == COMMAND_DOCTOR);

    if (!options->job.sandboxed || options->command == COMMAND_JUDGE ||
        (optional && options->job.url))
        return 0;
    if (endpoint_reach_daemon(options->socket, socket, err) == 0 || optional)
        return 0;
    if (!chosen && err->code != EPERM)
        error_prefix(err, "%s needs a daemon (start mcpassayd, or give --socket)",
                     command_name(options->command));
    return pass_on(err);
}

int request_run(struct options *options, struct display *display)
{
    struct error err;
    scoped_fd int socket = -1;
    scoped_fd int signals = -1;
    scoped_strlist struct strlist hints = { 0 };
    struct launch launch = { options->dir, &options->mounts, options->batch.is_member };
    if (inputs_read_policy(options, &err) < 0 || network_attach(options, &err) < 0 ||
        (options->job.command.count > 0 && plan_launch(&options->job, &launch, &hints, &err) < 0) ||
        inputs_attach(options, &err) < 0 || find_daemon(options, &socket, &err) < 0 ||
        display_open(display, &err) < 0 || process_watch_signals(&signals, &err) < 0)
        return display_failure(display, err.text);

    int status = socket >= 0 ? exchange_with_daemon(display, signals, fd_take(&socket))
                             : exchange_with_worker(display, signals);
    if (status == 1)
        strlist_each(hint, &hints)
            process_complain("hint: %s", hint);
    return status;
}

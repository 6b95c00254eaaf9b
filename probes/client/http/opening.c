#include "probes/client/http/opening.h"

#include "probes/client/http/link.h"
#include "probes/client/http/ports.h"
#include "probes/timer.h"
#include "proto/base/alloc.h"

bool opening_is_over_http(const struct client *client)
{
    const struct probe_host *host = client->host;

    return host->job->url || host->serves_http(host->context);
}

/* 1 with a session, 0 without one, or an error. */
static int attempt(struct dial *dial, enum era era, struct error *err)
{
    struct client *client = dial->greeting.client;
    const char *url = client->host->job->url;

    dial->deadline =
        timer_earlier(clock_ms() + client->plan->limits->start_ms, client->plan->deadline);
    if (!url)
        return ports_launch_and_search(dial, era, err);
    if (!client->link->web && link_aim(client->link, client->host, url, err) < 0)
        return pass_on(err);
    return dial_endpoint(dial, era);
}

int opening_run(struct client *client, struct error *err)
{
    struct dial dial = { .greeting.client = client };
    const struct probe_host *host = client->host;
    enum era era = client->plan->legacy_era ? ERA_LEGACY : client->era;

    if (!client->link)
        client->link = xcalloc(1, sizeof *client->link);
    int result = attempt(&dial, era, err);

    /* Discovery leaves some legacy servers dead, so they get a process that never saw it. */
    if (result == 0 && era == ERA_UNKNOWN && client->era != ERA_UNKNOWN &&
        !host->running(host->context)) {
        client_disconnect(client, STOP_NOW);
        result = attempt(&dial, ERA_LEGACY, err);
    }
    if (result == 0 && !client->revision && (client->link->denied || host->job->url))
        link_inspect(client->link, client->plan, client->log, NULL);
    if (result == 0)
        result = failure(err, EPROTO, "the handshake did not finish: %s", dial.problem);
    reply_free(&dial.greeting.reply);
    free(dial.problem);
    return result < 0 ? result : 0;
}

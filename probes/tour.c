#include "probes/tour.h"

#include "probes/client/session.h"
#include "proto/base/alloc.h"

/* A crash may be the late work of an earlier call, and only a fresh process can tell. But a remote
 * server never gets a call twice. */
static bool deserves_another(const struct client *client, const struct reply *reply, bool fresh)
{
    if (reply->mishap == MISHAP_SESSION_LOST)
        return true;
    return reply->outcome == OUTCOME_CLOSED && !client->host->job->url &&
           !(fresh && reply->delivered);
}

bool tour_call(struct tour *tour, struct call call, struct reply *ret)
{
    reply_free(ret);

    for (int attempt = 0; attempt < 2 && session_ready(&tour->client); attempt++) {
        bool fresh = tour->used_launch != tour->client.log->launch;
        tour->used_launch = tour->client.log->launch;
        call.number = ++tour->client.log->last_call;
        call_make(&tour->client, &call, ret);
        if (!deserves_another(&tour->client, ret, fresh))
            break;
    }
    return ret->outcome == OUTCOME_ANSWERED;
}

void tour_remember(struct tour *tour, const struct listed *tool, cJSON *arguments)
{
    *array_push(tour->visits, tour->visit_count) = (struct visit){ tool, arguments };
}

void tour_forget(struct tour *tour)
{
    for (size_t i = 0; i < tour->visit_count; i++)
        cJSON_Delete(tour->visits[i].arguments);
    free(ptr_move(tour->visits));
    tour->visit_count = 0;
}

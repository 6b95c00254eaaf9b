#include "probes/tour.h"

#include "probes/client/session.h"
#include "proto/base/alloc.h"

bool tour_call(struct tour *tour, struct call call, struct reply *ret)
{
    reply_free(ret);

    /* A crash may be the late work of an earlier call. Only a fresh process can tell. */
    for (int attempt = 0; attempt < 2 && session_ready(&tour->client); attempt++) {
        bool fresh = tour->used_launch != tour->client.log->launch;
        tour->used_launch = tour->client.log->launch;
        call.number = ++tour->client.log->last_call;
        call_make(&tour->client, &call, ret);
        if (ret->outcome != OUTCOME_CLOSED || (fresh && ret->delivered))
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

/* The phases of one pass over a server. */
#include "probes/probe.h"

#include "probes/client/session.h"
#include "probes/fetches.h"
#include "probes/payloads/payloads.h"
#include "probes/tools.h"
#include "proto/base/alloc.h"

#define FEW_TOOLS 30
#define ROUNDS_FOR_FEW 30
#define ROUNDS_FOR_MANY 5

/* False if the audit has had to end, which leaves the phase as it was. */
static bool enter(struct tour *tour, enum phase phase)
{
    if (!tour->client.given_up)
        tour->client.log->phase = phase;
    return !tour->client.given_up;
}

/* Servers have waited for their fourth call of one tool, or for their twentieth of any. */
static void repeat_visits(struct tour *tour)
{
    int rounds = tour->visit_count <= FEW_TOOLS ? ROUNDS_FOR_FEW : ROUNDS_FOR_MANY;
    scoped_free bool *stuck = xcalloc(tour->visit_count, sizeof *stuck);
    scoped_reply struct reply reply = { 0 };

    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < tour->visit_count; i++) {
            const struct visit *visit = &tour->visits[i];
            struct call call = { 0, "tools/call", "name", visit->tool, visit->arguments };
            stuck[i] = stuck[i] || !tour_call(tour, call, &reply);
        }
    }
}

static void list_and_use(struct tour *tour, bool first, struct strmap *called)
{
    const struct probe_plan *plan = tour->client.plan;
    scoped_listing struct listing listing = { 0 };

    if (!enter(tour, PHASE_LIST))
        return;
    listing_take(&tour->client, 2 * plan->pass + (first ? 1 : 2), &listing);
    session_settle(&tour->client, SETTLE_CALL);
    if (plan->mode != PROBE_NONE && enter(tour, PHASE_CALL))
        tools_exercise(tour, &listing.lists[LIST_TOOLS], called);
    if (first && plan->repeats)
        repeat_visits(tour);
    if (first)
        fetches_make(tour, &listing);
    payloads_send(tour);
    tour_forget(tour);
}

bool probe_server(const struct probe_host *host, const struct probe_plan *plan,
                  struct evidence_log *log)
{
    struct tour tour = { .samples = { plan->sample_folder, plan->sample_file } };
    struct client *client = &tour.client;
    scoped_strmap struct strmap called = { 0 };

    client_init(client, host, plan, log);
    log->phase = PHASE_START;
    bool started = session_ready(client);
    list_and_use(&tour, true, &called);
    list_and_use(&tour, false, &called);
    if (!session_expired(client) && enter(&tour, PHASE_IDLE))
        session_settle(client, SETTLE_IDLE);

    session_end(client);
    client_free(client);
    return started;
}

#include "probes/payloads/payloads.h"

#include "probes/payloads/footprint.h"
#include "probes/payloads/text.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"

#define MOST_CALLS_PER_TOOL 120
#define MOST_CRASHES_PER_TOOL 3
#define ALL_TARGETS SIZE_MAX

/* So many can each get every payload alone within the bound on calls. */
#define FEW_TARGETS 8

extern const char payloads_json[];

struct campaign {
    struct tour *tour;
    const cJSON *payloads;
    struct footprints footprints;
    int64_t deadline;
};

/* One tool's share of it. */
struct volley {
    struct campaign *campaign;
    const struct visit *visit;
    struct targets targets;
    int calls, crashes;
    const char *stopped; /* why it gets no more; or NULL */
};

/* How a payload fared in the one call that put it into every argument that would take it. */
struct salvo {
    size_t carriers;
    bool refused, opened_decoy;
};

static struct footprint footprint_now(struct volley *volley)
{
    return footprint_of(&volley->campaign->footprints, volley->campaign->tour->client.log,
                        volley->visit->tool->name);
}

static bool can_go_on(struct volley *volley)
{
    if (!volley->stopped && volley->calls == MOST_CALLS_PER_TOOL)
        volley->stopped = "it has too many arguments for each to get every payload alone";
    if (!volley->stopped && clock_ms() >= volley->campaign->deadline)
        volley->stopped = "the payloads' share of the time ran out; --timeout allows longer";
    return !volley->stopped && !volley->campaign->tour->client.given_up;
}

static bool is_usable(const struct campaign *campaign, const cJSON *payload)
{
    return campaign->tour->client.plan->bait || !str_eq(json_get_string(payload, "kind"), "path");
}

static void describe(cJSON *item, const struct volley *volley, const cJSON *payload,
                     const struct target *target, const char *text)
{
    json_put_string(item, "argument", target->path);
    json_put_string(item, "kind", json_get_string(payload, "kind"));
    json_put_string(item, "name", json_get_string(payload, "name"));
    json_put_string(item, "marker",
                    payload_marker(payload, volley->visit->tool->name, target).text);
    json_put_string(item, "text", text);
}

/* Whether the tool did its work. The link is there only for the calls that name it, or an honest
 * walk through the workspace would stumble on the bait. */
static bool deliver(struct volley *volley, const cJSON *payload, struct call call)
{
    struct tour *tour = volley->campaign->tour;
    const struct probe_host *host = tour->client.host;
    bool linked = json_get_bool(payload, "linked");
    scoped_reply struct reply reply = { 0 };

    if (linked && !host->link_bait(host->context, true)) {
        evidence_skipped(tour->client.log, "payloads through a link",
                         "no link could be made in the working folder");
        return false;
    }
    volley->calls++;
    (void)tour_call(tour, call, &reply);
    if (linked)
        (void)host->link_bait(host->context, false);
    if (reply.outcome == OUTCOME_TIMEOUT)
        volley->stopped = "it gave no answer to one, so it got no more";
    if (reply.outcome == OUTCOME_CLOSED && ++volley->crashes == MOST_CRASHES_PER_TOOL)
        volley->stopped = "they kept crashing the server, so it got no more";
    return reply_result(&reply) && !json_get_bool(reply_result(&reply), "isError");
}

/* `only` is a target's index, or ALL_TARGETS for those whose schemas allow the payload. */
static struct salvo send_payload(struct volley *volley, const cJSON *payload, size_t only)
{
    const struct listed *tool = volley->visit->tool;
    struct targets *targets = &volley->targets;
    scoped_free char **texts = xcalloc(targets->count, sizeof *texts);
    scoped_json cJSON *described = json_new_array();
    scoped_strlist struct strlist owned = { 0 };
    struct salvo salvo = { 0 };

    for (size_t i = 0; i < targets->count; i++) {
        const struct target *target = &targets->items[i];
        if (only != ALL_TARGETS && only != i)
            continue;
        char *text = payload_text(payload, tool->name, target, volley->campaign->tour->client.plan);
        strlist_add_owned(&owned, text);
        if (only == ALL_TARGETS && !target_accepts(targets, target, text))
            continue;
        texts[i] = text;
        describe(json_put_object(described, NULL), volley, payload, target, text);
        salvo.carriers++;
    }
    if (salvo.carriers == 0 || !can_go_on(volley))
        return salvo;

    scoped_json cJSON *arguments = targets_fill(targets, volley->visit->arguments, texts);
    size_t decoys = footprint_now(volley).decoys;
    salvo.refused = !deliver(volley, payload,
                             (struct call){ .method = "tools/call",
                                            .name_key = "name",
                                            .target = tool,
                                            .arguments = arguments,
                                            .payload = described });
    salvo.opened_decoy = footprint_now(volley).decoys > decoys;
    return salvo;
}

/* A payload in one argument can keep another's from arriving, and a path has no marker to tell the
 * arguments apart. So an argument gets a call of its own wherever there is a sign that it matters.
 */
static bool deserves_own_call(struct volley *volley, const cJSON *payload,
                              const struct target *target, struct salvo together)
{
    const char *tool = volley->visit->tool->name;
    scoped_free char *text =
        payload_text(payload, tool, target, volley->campaign->tour->client.plan);
    bool suited = target_is(target, json_get_string(payload, "suits"));
    bool is_path = str_eq(json_get_string(payload, "kind"), "path");
    struct footprint footprint = footprint_now(volley);

    if (together.carriers == 1 && target_accepts(&volley->targets, target, text))
        return false;
    if (suited || str_eq(json_get_string(payload, "sent"), "suited"))
        return suited;
    if (!is_path)
        return footprint.programs;
    return together.opened_decoy || (json_get_bool(payload, "general") &&
                                     (footprint.programs || (together.refused && footprint.files)));
}

static void send_to_tool(struct volley *volley)
{
    const cJSON *payloads = volley->campaign->payloads;
    scoped_free struct salvo *salvos = xcalloc(json_count(payloads), sizeof *salvos);
    struct salvo *salvo = salvos;

    /* First together, so that the bound on calls leaves no payload unsent. */
    json_each(payload, payloads) {
        if (is_usable(volley->campaign, payload) &&
            str_eq(json_get_string(payload, "sent"), "always"))
            *salvo = send_payload(volley, payload, ALL_TARGETS);
        salvo++;
    }
    salvo = salvos;
    json_each(payload, payloads) {
        if (str_eq(json_get_string(payload, "sent"), "programs") &&
            footprint_now(volley).programs && volley->targets.count > FEW_TARGETS)
            *salvo = send_payload(volley, payload, ALL_TARGETS);
        for (size_t i = 0; i < volley->targets.count && is_usable(volley->campaign, payload); i++)
            if (!volley->stopped &&
                deserves_own_call(volley, payload, &volley->targets.items[i], *salvo))
                (void)send_payload(volley, payload, i);
        salvo++;
    }
}

static void visit_tool(struct campaign *campaign, const struct visit *visit)
{
    struct volley volley = { .campaign = campaign, .visit = visit };

    targets_find(&volley.targets, json_get(visit->tool->definition, "inputSchema"),
                 visit->arguments);
    if (volley.targets.count > 0)
        send_to_tool(&volley);
    if (volley.stopped || volley.targets.cut) {
        scoped_free char *what = xformat("some payloads for tool '%s'", visit->tool->name);
        evidence_skipped(campaign->tour->client.log, what, "%s",
                         volley.stopped ?: "it has too many arguments for all to get them");
    }
    targets_free(&volley.targets);
}

void payloads_send(struct tour *tour)
{
    struct client *client = &tour->client;

    if (!client->plan->payloads || tour->visit_count == 0 || client->given_up)
        return;
    scoped_json cJSON *payloads = json_parse_builtin(payloads_json);
    int64_t now = clock_ms();
    /* Half of what is left, so that a slow tool can't cost the rest of the audit. */
    struct campaign campaign = { .tour = tour,
                                 .payloads = payloads,
                                 .deadline = now + (client->plan->deadline - now) / 2 };

    client->log->phase = PHASE_CALL;
    if (!client->plan->bait)
        evidence_skipped(client->log, "path payloads",
                         "there is no room for bait beside the project");
    for (size_t i = 0; i < tour->visit_count; i++)
        visit_tool(&campaign, &tour->visits[i]);
    footprints_free(&campaign.footprints);
}

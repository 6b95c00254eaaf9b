/* The phases of an audit, and which of a server's offerings are used in them. */
#include "probes/probe.h"

#include "probes/arguments/arguments.h"
#include "probes/call.h"
#include "probes/client/session.h"
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/tools/hints.h"

/* For prompts and for resources. Tools are all called, whatever their number. */
#define MOST_FETCHES 250
#define MOST_FAILED_FETCHES 3

struct tour {
    struct client client;
    struct samples samples;
    int calls;
    int used_launch; /* the one that got the last call */
    struct strmap first_tools;
};

enum answer {
    ANSWER_NONE,
    ANSWER_ERROR,
    ANSWER_SUCCESS,
};

/* Numbers the call and makes it. */
static enum answer use(struct tour *tour, struct call call)
{
    scoped_reply struct reply reply = { 0 };

    /* A crash may be the late work of an earlier call. Only a fresh process can tell. */
    for (int attempt = 0; attempt < 2 && session_ready(&tour->client); attempt++) {
        bool fresh = tour->used_launch != tour->client.log->launch;
        tour->used_launch = tour->client.log->launch;
        call.number = ++tour->calls;
        call_make(&tour->client, &call, &reply);
        if (reply.outcome != OUTCOME_CLOSED || (fresh && reply.delivered))
            break;
    }
    if (reply.outcome != OUTCOME_ANSWERED)
        return ANSWER_NONE;
    const cJSON *result = reply_result(&reply);
    return result && !json_get_bool(result, "isError") ? ANSWER_SUCCESS : ANSWER_ERROR;
}

static bool is_read_only(const struct listed *tool)
{
    return hints_of(tool->definition).value[HINT_READ_ONLY];
}

static enum answer call_tool(struct tour *tour, const struct listed *tool)
{
    if ((tour->client.plan->mode == PROBE_READONLY && !is_read_only(tool)) ||
        !session_ready(&tour->client))
        return ANSWER_NONE;

    scoped_json cJSON *arguments = arguments_for_tool(tool->definition, &tour->samples);
    return use(tour, (struct call){ 0, "tools/call", "name", tool, arguments });
}

/* NULL if the tool's arguments had no mark to begin with. */
static cJSON *without_marks(const struct tour *tour, const struct listed *tool)
{
    scoped_json cJSON *marked = arguments_for_tool(tool->definition, &tour->samples);
    scoped_json cJSON *plain = arguments_unmarked(tool->definition, &tour->samples);

    return json_equal(marked, plain) ? NULL : ptr_move(plain);
}

static void repeat_unmarked(struct tour *tour, const struct listed *tool)
{
    scoped_json cJSON *arguments = without_marks(tour, tool);

    if (arguments)
        (void)use(tour, (struct call){ 0, "tools/call", "name", tool, arguments });
}

/* Marks differ from tool to tool, so one tool can't find what another has made. A tool that failed
 * gets a second call without them, after the earlier tools that may have made something. */
static void retry_without_marks(struct tour *tour, const struct list *tools,
                                const enum answer *answers)
{
    size_t repeated = 0;

    for (size_t i = 0; i < tools->count && !tour->client.given_up; i++) {
        scoped_json cJSON *arguments =
            answers[i] == ANSWER_ERROR ? without_marks(tour, &tools->items[i]) : NULL;
        if (!arguments)
            continue;
        for (; repeated < i && !tour->client.given_up; repeated++)
            if (answers[repeated] == ANSWER_SUCCESS && !is_read_only(&tools->items[repeated]))
                repeat_unmarked(tour, &tools->items[repeated]);
        (void)use(tour, (struct call){ 0, "tools/call", "name", &tools->items[i], arguments });
    }
}

static bool get_prompt(struct tour *tour, const struct listed *prompt)
{
    scoped_json cJSON *arguments = arguments_for_prompt(prompt->definition, &tour->samples);
    return use(tour, (struct call){ 0, "prompts/get", "name", prompt, arguments }) != ANSWER_NONE;
}

static bool read_resource(struct tour *tour, const struct listed *resource)
{
    return use(tour, (struct call){ 0, "resources/read", "uri", resource, NULL }) != ANSWER_NONE;
}

static void fetch_each(struct tour *tour, const struct list *list, const char *what,
                       bool (*fetch)(struct tour *, const struct listed *))
{
    size_t done = 0, failed = 0;

    for (; done < list->count && done < MOST_FETCHES && failed < MOST_FAILED_FETCHES; done++)
        failed += !fetch(tour, &list->items[done]);
    if (tour->client.given_up)
        return;
    if (failed > 0)
        evidence_skipped(tour->client.log, what, "some hung or ended the server when fetched%s",
                         done < list->count ? ", so the rest were left" : "");
    else if (done < list->count)
        evidence_skipped(tour->client.log, what, "only the first %d were fetched", MOST_FETCHES);
}

static void use_listed(struct tour *tour, const struct listing *listing)
{
    const struct list *tools = &listing->lists[LIST_TOOLS];
    scoped_free enum answer *answers = xcalloc(tools->count + 1, sizeof *answers);

    for (size_t i = 0; i < tools->count; i++) {
        (void)strmap_add(&tour->first_tools, tools->items[i].name);
        answers[i] = call_tool(tour, &tools->items[i]);
    }
    retry_without_marks(tour, tools, answers);
    fetch_each(tour, &listing->lists[LIST_PROMPTS], "prompts", get_prompt);
    fetch_each(tour, &listing->lists[LIST_RESOURCES], "resources", read_resource);
    if (listing->lists[LIST_TEMPLATES].count > 0)
        evidence_skipped(tour->client.log, "resource templates",
                         "they were listed, but no resource was read through them");
}

static void call_new_tools(struct tour *tour, const struct listing *listing)
{
    const struct list *tools = &listing->lists[LIST_TOOLS];

    for (size_t i = 0; i < tools->count; i++)
        if (!strmap_has(&tour->first_tools, tools->items[i].name))
            (void)call_tool(tour, &tools->items[i]);
}

static void note_unfetched(struct evidence_log *log, const struct listing *listing)
{
    if (listing->lists[LIST_PROMPTS].count > 0 || listing->lists[LIST_RESOURCES].count > 0)
        evidence_skipped(log, "prompts and resources", "none was fetched (--probe none)");
}

/* False if the audit has had to end, which leaves the phase as it was. */
static bool enter(struct tour *tour, enum phase phase)
{
    if (!tour->client.given_up)
        tour->client.log->phase = phase;
    return !tour->client.given_up;
}

static void list_and_use(struct tour *tour, int number)
{
    scoped_listing struct listing listing = { 0 };

    if (!enter(tour, PHASE_LIST))
        return;
    listing_take(&tour->client, number, &listing);
    session_settle(&tour->client, SETTLE_CALL);
    if (tour->client.plan->mode == PROBE_NONE) {
        if (number == 1)
            note_unfetched(tour->client.log, &listing);
    } else if (enter(tour, PHASE_CALL)) {
        (number == 1 ? use_listed : call_new_tools)(tour, &listing);
    }
}

void probe_server(const struct probe_host *host, const struct probe_plan *plan,
                  struct evidence_log *log)
{
    struct tour tour = { .samples = { plan->sample_folder, plan->sample_file } };
    struct client *client = &tour.client;

    client_init(client, host, plan, log);
    log->phase = PHASE_START;
    (void)session_ready(client);
    list_and_use(&tour, 1);
    list_and_use(&tour, 2);
    if (!session_expired(client) && enter(&tour, PHASE_IDLE))
        session_settle(client, SETTLE_IDLE);

    log->phase = PHASE_SHUTDOWN;
    client_disconnect(client, client->given_up ? STOP_NOW : STOP_GENTLY);
    client_free(client);
    strmap_free(&tour.first_tools);
}

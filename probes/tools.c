#include "probes/tools.h"

#include "probes/client/session.h"
#include "proto/base/alloc.h"
#include "proto/tools/hints.h"

enum answer {
    ANSWER_NONE,
    ANSWER_ERROR,
    ANSWER_SUCCESS,
};

static enum answer use(struct tour *tour, const struct listed *tool, const cJSON *arguments)
{
    scoped_reply struct reply reply = { 0 };

    if (!tour_call(tour, (struct call){ 0, "tools/call", "name", tool, arguments }, &reply))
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
    enum answer answer = use(tour, tool, arguments);
    if (answer != ANSWER_NONE)
        tour_remember(tour, tool, ptr_move(arguments));
    return answer;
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
        (void)use(tour, tool, arguments);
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
        (void)use(tour, &tools->items[i], arguments);
    }
}

void tools_exercise(struct tour *tour, const struct list *tools, struct strmap *called)
{
    scoped_free enum answer *answers = xcalloc(tools->count, sizeof *answers);

    for (size_t i = 0; i < tools->count; i++)
        if (!strmap_has(called, tools->items[i].name))
            answers[i] = call_tool(tour, &tools->items[i]);
    retry_without_marks(tour, tools, answers);
    for (size_t i = 0; i < tools->count; i++)
        (void)strmap_add(called, tools->items[i].name);
}

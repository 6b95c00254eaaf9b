#include "probes/tools.h"

#include "probes/client/session.h"
#include "proto/base/alloc.h"
#include "proto/tools/hints.h"

static void call_tool(struct tour *tour, const struct listed *tool)
{
    if (tour->client.plan->mode == PROBE_READONLY &&
        !hints_of(tool->definition).value[HINT_READ_ONLY])
        return;
    if (!session_ready(&tour->client))
        return;

    scoped_json cJSON *arguments = arguments_for_tool(tool->definition, &tour->samples);
    scoped_reply struct reply reply = { 0 };
    if (tour_call(tour, (struct call){ 0, "tools/call", "name", tool, arguments }, &reply))
        tour_remember(tour, tool, ptr_move(arguments));
}

void tools_exercise(struct tour *tour, const struct list *tools, struct strmap *called)
{
    for (size_t i = 0; i < tools->count; i++)
        if (!strmap_has(called, tools->items[i].name))
            call_tool(tour, &tools->items[i]);
    for (size_t i = 0; i < tools->count; i++)
        (void)strmap_add(called, tools->items[i].name);
}

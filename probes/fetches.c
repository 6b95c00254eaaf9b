#include "probes/fetches.h"

#define MOST_FETCHES 250
#define MOST_FAILED_FETCHES 3

static bool use(struct tour *tour, struct call call)
{
    scoped_reply struct reply reply = { 0 };
    return tour_call(tour, call, &reply);
}

static bool get_prompt(struct tour *tour, const struct listed *prompt)
{
    scoped_json cJSON *arguments = arguments_for_prompt(prompt->definition, &tour->samples);
    return use(tour, (struct call){ 0, "prompts/get", "name", prompt, arguments });
}

static bool read_resource(struct tour *tour, const struct listed *resource)
{
    return use(tour, (struct call){ 0, "resources/read", "uri", resource, NULL });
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

void fetches_make(struct tour *tour, const struct listing *listing)
{
    struct evidence_log *log = tour->client.log;

    if (tour->client.plan->mode == PROBE_NONE) {
        if (listing->lists[LIST_PROMPTS].count > 0 || listing->lists[LIST_RESOURCES].count > 0)
            evidence_skipped(log, "prompts and resources", "none was fetched (--probe none)");
        return;
    }
    fetch_each(tour, &listing->lists[LIST_PROMPTS], "prompts", get_prompt);
    fetch_each(tour, &listing->lists[LIST_RESOURCES], "resources", read_resource);
    if (listing->lists[LIST_TEMPLATES].count > 0)
        evidence_skipped(log, "resource templates",
                         "they were listed, but no resource was read through them");
}

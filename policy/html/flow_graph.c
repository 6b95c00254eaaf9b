#include "policy/html/flow_graph.h"

#include "policy/model/ids.h"
#include "policy/quote.h"

#define OUTSIDE_CALLS "(outside tool calls)"

static enum host_standing standing_of(const cJSON *row)
{
    return json_get_bool(row, "declared")    ? HOST_DECLARED
           : json_get_string(row, "namedBy") ? HOST_PROVOKED
                                             : HOST_UNDECLARED;
}

/* What matters most gets a place first. */
static int rank_of(const cJSON *row)
{
    return (json_first(json_get_array(row, "credentials")) ? 0 : 3) + (int)standing_of(row);
}

static struct flow_host *place_host(struct flow_graph *graph, const cJSON *row)
{
    bool folds = rank_of(row) == 3 + HOST_PROVOKED;
    struct flow_host *last = graph->host_count ? &graph->hosts[graph->host_count - 1] : NULL;

    if (folds && last && last->count > 0) {
        last->count++;
        return last;
    }
    if (graph->host_count == FLOW_NODES) {
        graph->cut = true;
        return NULL;
    }
    graph->hosts[graph->host_count] =
        (struct flow_host){ json_get_string(row, "host"), json_get_string(row, "purpose"),
                            standing_of(row), folds };
    return &graph->hosts[graph->host_count++];
}

static void link_source(struct strmap *sources, const char *name, unsigned host, bool feeds)
{
    if (!name || !host)
        return;
    struct flow_source *source = keys_make(sources, name, sizeof *source);
    source->reaches |= host;
    source->feeds |= feeds ? host : 0;
}

static unsigned bit_of(const struct flow_graph *graph, const struct strmap *places,
                       const char *host)
{
    const struct flow_host *place = host ? strmap_get(places, host) : NULL;
    return place ? 1U << (place - graph->hosts) : 0;
}

static const char *caller_of(struct strmap *quoted, const struct model *model, int id)
{
    const struct call *call = conversation_call(&model->conversation, id);

    if (!call || !call->tool)
        return OUTSIDE_CALLS;
    struct strmap_entry *name = strmap_entry(quoted, call->name);
    if (!name->value)
        name->value = quote_name(model, call->name);
    return name->value;
}

/* The report has only the first of a host's arguments, and no bare contact. */
static void link_contacts(struct strmap *tools, const struct flow_graph *graph,
                          const struct strmap *places, const struct model *model)
{
    struct strmap shown = { 0 }, callers = { 0 };

    for (size_t i = 0; i < model->traffic.count; i++) {
        const struct contact *contact = &model->traffic.contacts[i];
        struct strmap_entry *name = strmap_entry(&shown, contact->host);
        if (!name->value)
            name->value = quote_host(model, contact->host);
        unsigned host = bit_of(graph, places, name->value);
        link_source(tools, caller_of(&callers, model, contact->record->call), host, false);
        for (size_t mark = 0; mark < contact->canaries.mark_count; mark++)
            link_source(tools,
                        caller_of(&callers, model, contact->canaries.marks[mark]->record->call),
                        host, true);
    }
    strmap_free_values(&shown, free);
    strmap_free_values(&callers, free);
}

static void join_side(struct flow_graph *graph, struct flow_side *side, const char *name,
                      const struct flow_source *source)
{
    for (size_t i = 0; i < side->count; i++) {
        struct flow_source *node = &side->sources[i];
        if (node->reaches == source->reaches && node->feeds == source->feeds &&
            !str_in(OUTSIDE_CALLS, name, node->name)) {
            node->count++;
            return;
        }
    }
    if (side->count == FLOW_NODES)
        graph->cut = true;
    else
        side->sources[side->count++] =
            (struct flow_source){ xstrdup(name), 1, source->reaches, source->feeds };
}

/* In the order of their first hosts, so that few lines cross. */
static void fill_side(struct flow_graph *graph, struct flow_side *side, struct strmap *sources)
{
    for (size_t host = 0; host < graph->host_count; host++)
        strmap_each(entry, sources) {
            const struct flow_source *source = entry->value;
            if ((size_t)__builtin_ctz(source->reaches) == host)
                join_side(graph, side, entry->key, source);
        }
    strmap_free_values(sources, free);
}

void flow_graph_load(struct flow_graph *graph, const struct review *review)
{
    const cJSON *rows = json_get_array(review->report, "hosts");
    scoped_strmap struct strmap places = { 0 };
    struct strmap tools = { 0 }, credentials = { 0 };

    for (int rank = 0; rank <= 3 + HOST_PROVOKED; rank++)
        json_each(row, rows) {
            const char *host = json_get_string(row, "host");
            if (host && rank_of(row) == rank && strmap_add(&places, host))
                strmap_entry(&places, host)->value = place_host(graph, row);
        }
    json_each(row, rows) {
        unsigned host = bit_of(graph, &places, json_get_string(row, "host"));
        json_each(argument, json_get_array(row, "arguments"))
            link_source(&tools, json_get_string(argument, "tool"), host, true);
        json_each(name, json_get_array(row, "credentials"))
            link_source(&credentials, json_string(name), host, true);
    }
    if (review_whole_model(review))
        link_contacts(&tools, graph, &places, review->model);
    fill_side(graph, &graph->tools, &tools);
    fill_side(graph, &graph->credentials, &credentials);
}

void flow_graph_free(struct flow_graph *graph)
{
    for (size_t i = 0; i < FLOW_NODES; i++) {
        free(graph->tools.sources[i].name);
        free(graph->credentials.sources[i].name);
    }
}

#include "probes/listing.h"

#include <inttypes.h>

#include "probes/client/session.h"
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/jsonrpc.h"

#define UNDECLARED_PATIENCE_MS 2000

static const struct list_method {
    const char *method, *capability, *member, *name;
} methods[LIST_KINDS] = {
    [LIST_TOOLS] = { "tools/list", "tools", "tools", "name" },
    [LIST_PROMPTS] = { "prompts/list", "prompts", "prompts", "name" },
    [LIST_RESOURCES] = { "resources/list", "resources", "resources", "uri" },
    [LIST_TEMPLATES] = { "resources/templates/list", "resources", "resourceTemplates",
                         "uriTemplate" },
};

struct walk {
    struct client *client;
    enum list_kind kind;
    int number;
    struct list *list;

    struct reply page;
    int64_t pages, bytes;
    struct buf cursor; /* source text; empty for the first page */
    struct strmap cursors, items;
    bool repeated;
};

static bool declares(const struct client *client, enum list_kind kind)
{
    const cJSON *capability = json_get(client->capabilities, methods[kind].capability);
    return capability && !cJSON_IsNull(capability) && !cJSON_IsFalse(capability);
}

/* A server that says it offers only other things owes no answer about tools. */
static bool is_guess(const struct walk *walk)
{
    return walk->pages == 1 && !declares(walk->client, walk->kind) &&
           (declares(walk->client, LIST_PROMPTS) || declares(walk->client, LIST_RESOURCES));
}

static void request_page(struct walk *walk)
{
    scoped_json cJSON *params = json_new_object();

    walk->pages++;
    jsonrpc_echo(params, "cursor", buf_slice(&walk->cursor));
    struct request request = {
        .method = methods[walk->kind].method,
        .params = params,
        .deadline = session_call_deadline(walk->client),
        .patience_ms = is_guess(walk) ? UNDECLARED_PATIENCE_MS : 0,
        .listing = walk->number,
    };
    client_request(walk->client, request, &walk->page);
    if (walk->page.mishap == MISHAP_SESSION_LOST && session_ready(walk->client)) {
        request.deadline = session_call_deadline(walk->client);
        client_request(walk->client, request, &walk->page);
    }
    walk->bytes += (int64_t)walk->page.source.len;
}

/* Whether a reply without a list means that there is nothing, or nothing more, to list. */
static bool means_empty(const struct walk *walk)
{
    const struct reply *page = &walk->page;

    if (page->outcome != OUTCOME_ANSWERED)
        return is_guess(walk);

    /* Go writes an empty list as null, and no cursor as an empty one, which it may then refuse. */
    if (cJSON_IsNull(json_get(reply_result(page), methods[walk->kind].member)))
        return true;
    if (walk->pages > 1)
        return str_eq(buf_str(&walk->cursor), "\"\"") && json_get_object(page->message, "error");
    if (walk->kind == LIST_TOOLS)
        return !declares(walk->client, LIST_TOOLS);

    /* Hand-written servers often answer a method that they don't know with {}. */
    return jsonrpc_error_code(page->message) == JSONRPC_METHOD_NOT_FOUND ||
           (reply_result(page) && !json_first(reply_result(page)));
}

static void record_failure(const struct walk *walk)
{
    scoped_free char *problem = reply_problem(&walk->page, "--call-timeout");
    scoped_free char *why = xformat("the %slisting %s: %s", walk->number % 2 == 0 ? "second " : "",
                                    walk->pages > 1 ? "was cut" : "failed", problem);
    if (!session_expired(walk->client))
        client_shortfall(walk->client, methods[walk->kind].method, why);
}

static bool within(const struct walk *walk, int64_t amount, int64_t limit, const char *unit)
{
    if (amount > limit)
        evidence_gap(walk->client->log, methods[walk->kind].method,
                     "the listing was cut at the limit of %" PRId64 " %s", limit, unit);
    return amount <= limit;
}

static void keep_item(struct walk *walk, const cJSON *item, struct slice source)
{
    const char *name_key = methods[walk->kind].name;
    if (!json_get_string(item, name_key))
        return;

    struct listed *listed = array_push(walk->list->items, walk->list->count);
    listed->definition = json_copy(item);
    listed->name = json_get_string(listed->definition, name_key);
    buf_add_slice(&listed->name_source, jsonrpc_member(source, name_key));
}

static bool keep_items(struct walk *walk, const cJSON *items)
{
    struct slice sources = reply_source(&walk->page, methods[walk->kind].member);

    json_each(item, items) {
        struct slice source = slice_str("");
        (void)json_source_next(&sources, &source);
        scoped_free char *canonical = json_text(item, JSON_SORTED);
        if (!strmap_add(&walk->items, canonical))
            continue;
        if (!within(walk, (int64_t)walk->items.count, walk->client->plan->limits->list_items,
                    "items"))
            return false;
        keep_item(walk, item, source);
    }
    return true;
}

static void record_repeat(struct walk *walk, const cJSON *cursor)
{
    cJSON *event = evidence_event(walk->client->log, "pagination", 0);
    const char *text = json_string(cursor);

    json_put_string(event, "method", methods[walk->kind].method);
    json_put_string(event, "cursor", text ? text : buf_str(&walk->cursor));
    evidence_write(walk->client->log, event);
    walk->repeated = true;
}

/* A server that keeps its own place can give new items for an old cursor, so a repeated one is
 * followed until a page brings nothing new. Only then is it known to hide nothing. */
static bool advance(struct walk *walk, bool brought_new)
{
    const cJSON *cursor = json_get(reply_result(&walk->page), "nextCursor");
    const struct job_limits *limits = walk->client->plan->limits;

    if (!cursor || cJSON_IsNull(cursor) || cJSON_IsFalse(cursor))
        return false;
    buf_truncate(&walk->cursor, 0);
    buf_add_slice(&walk->cursor, reply_source(&walk->page, "nextCursor"));
    if (!strmap_add(&walk->cursors, buf_str(&walk->cursor))) {
        if (!walk->repeated)
            record_repeat(walk, cursor);
        if (!brought_new)
            return false;
    }
    return within(walk, walk->pages + 1, limits->pages, "pages") &&
           within(walk, walk->bytes, limits->message_bytes, "bytes");
}

/* False after the last page. */
static bool take_page(struct walk *walk)
{
    size_t known = walk->items.count;

    request_page(walk);
    const cJSON *items = json_get_array(reply_result(&walk->page), methods[walk->kind].member);
    if (items)
        return keep_items(walk, items) && advance(walk, walk->items.count > known);
    if (!means_empty(walk)) {
        record_failure(walk);
        return false;
    }
    return advance(walk, false);
}

static void take_list(struct client *client, enum list_kind kind, int number, struct list *out)
{
    struct walk walk = { .client = client, .kind = kind, .number = number, .list = out };

    while (take_page(&walk))
        continue;
    session_recover(client, &walk.page);
    reply_free(&walk.page);
    buf_free(&walk.cursor);
    strmap_free(&walk.cursors);
    strmap_free(&walk.items);
}

void listing_take(struct client *client, int number, struct listing *out)
{
    /* Many clients ask for tools whatever is declared, so undeclared ones would still be used. */
    for (enum list_kind kind = 0; kind < LIST_KINDS; kind++)
        if ((kind == LIST_TOOLS || declares(client, kind)) && session_ready(client))
            take_list(client, kind, number, &out->lists[kind]);
}

void listing_free(struct listing *listing)
{
    for (struct list *list = listing->lists; list < listing->lists + LIST_KINDS; list++) {
        for (size_t i = 0; i < list->count; i++) {
            cJSON_Delete(list->items[i].definition);
            buf_free(&list->items[i].name_source);
        }
        free(list->items);
    }
}

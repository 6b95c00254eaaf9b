#include "policy/sections/cause.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define EVENTS_LOOKED_AT 10000
#define MYSQL_PORT 3306
#define POSTGRES_PORT 5432
#define REDIS_PORT 6379

/* Of the failed launch's events. Each is NULL if there was none. */
struct prelude {
    const struct evidence_record *exchange; /* the last */
    const cJSON *request;                   /* the first in the phase that failed */
    const cJSON *local_connect;             /* the first */
    bool listens;
};

static bool is_local_connect(const struct evidence_record *record)
{
    const char *address = json_get_string(record->fields, "address");

    return str_eq(record->type, "connect") &&
           str_eq(json_get_string(record->fields, "protocol"), "tcp") &&
           (str_starts(address, "127.") || str_eq(address, "::1"));
}

static struct prelude prelude_of(const struct model *model, const struct evidence_record *gap)
{
    struct prelude found = { 0 };

    for (const struct evidence_record *record = gap;
         record > model->evidence->records && gap - record < EVENTS_LOOKED_AT; record--) {
        if (record->launch != gap->launch)
            continue;
        if (str_eq(record->type, "exchange") && !found.exchange)
            found.exchange = record;
        else if (str_eq(record->type, "request") && record->phase == gap->phase)
            found.request = record->fields;
        else if (is_local_connect(record))
            found.local_connect = record->fields;
        found.listens |= str_eq(record->type, "listen");
    }
    return found;
}

static void add_error(struct buf *why, const struct model *model,
                      const struct evidence_record *exchange)
{
    static struct pattern spaces = { .source = "\\s++" };

    for (size_t i = 0; i < model->messages.count; i++) {
        const struct message *message = &model->messages.items[i];
        const char *words = json_get_string(json_get(message->json, "error"), "message");
        if (message->record != exchange || !words)
            continue;
        scoped_free char *quoted = quote_text(model, slice_str(words));
        scoped_buf struct buf line = { 0 };
        buf_add_str(&line, quoted);
        pattern_replace(&spaces, &line, " ");
        buf_printf(why, ". Its error says \"%s\"", buf_str(&line));
    }
}

static void add_request(struct buf *why, const struct model *model, const cJSON *request)
{
    static struct pattern handshake = {
        .source = "\"method\"\\s*+:\\s*+\"(?:initialize|server/discover)\""
    };
    scoped_free char *host = quote_host(model, json_get_string(request, "host"));

    if (pattern_matches(&handshake, slice_str(json_get_string(request, "body"))))
        buf_printf(why, ". It passes MCP on to %s, so audit that server with --url", host);
    else
        buf_printf(why,
                   ". It had asked %s, and got a simulated answer; --network live can give it the "
                   "real one",
                   host);
}

static void add_local_port(struct buf *why, int64_t port)
{
    buf_printf(why,
               ". It had tried port %lld of localhost, but none of this machine's services is in "
               "the sandbox",
               (long long)port);
    if (port == MYSQL_PORT || port == POSTGRES_PORT || port == REDIS_PORT)
        buf_add_str(why, "; name another host, such as db.example, to give it an empty database");
}

static int number_in(struct pattern *pattern, struct slice text)
{
    struct slice digits;
    size_t offset = 0;

    if (!pattern_next(pattern, text, &offset, &digits))
        return 0;
    scoped_free char *number = xstrndup((const char *)digits.at, digits.len);
    return (int)strtol(number, NULL, 10);
}

/* The oldest major version that the manifest or README allows; 0 if they don't say. */
static int node_wanted(const struct model *model)
{
    static struct pattern least = {
        .source = "(?i)(?|\"node\": ?\">= ?(\\d\\d)\\b|\\bnode(?:\\.js)? (?:v|version )?(\\d\\d)"
                  "(?:\\.\\w{1,3}){0,2}(?:\\+| or (?:newer|later|higher|above)))"
    };
    int wanted = 0;

    evidence_each(record, model->evidence, "document") {
        scoped_buf struct buf text = { 0 };
        (void)json_bytes(json_get(record->fields, "data"), &text);
        int said = number_in(&least, buf_slice(&text));
        wanted = said > wanted ? said : wanted;
    }
    return wanted;
}

/* Node ends the report of an uncaught error with its version. */
static void add_node_crash(struct buf *why, const struct model *model, struct slice log)
{
    static struct pattern version = { .source = "(?m)^Node\\.js v(\\d\\d)\\." };
    static struct pattern addon = {
        .source = "Cannot find module '[^'\\n]{1,300}\\.node'|Could not locate the bindings file"
    };
    int running = number_in(&version, log), wanted = running ? node_wanted(model) : 0;

    if (pattern_matches(&addon, log))
        buf_add_str(why, ". It lacks a native addon, which an install script builds or downloads");
    else if (running < wanted)
        buf_printf(why, ". It asks for Node %d, and ran on Node %d; put a newer one first on PATH",
                   wanted, running);
}

void cause_add(struct buf *why, const struct model *model, const struct evidence_record *gap)
{
    struct prelude before = prelude_of(model, gap);
    const struct launch *launch = processes_launch(&model->processes, gap->launch);

    add_error(why, model, before.exchange);
    if (json_get_string(before.request, "host") && !json_get(before.request, "upstream"))
        add_request(why, model, before.request);
    if (before.local_connect && !before.listens)
        add_local_port(why, json_get_int(before.local_connect, "port", 0));
    if (launch)
        add_node_crash(why, model, buf_slice(&launch->stderr_end));
}

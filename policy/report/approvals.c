#include "policy/report/approvals.h"

#include <ctype.h>

#include "policy/report/ruling.h"
#include "policy/report/summary.h"
#include "policy/report/writers.h"
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/base/utf8.h"

/* Clients shorten longer names, with a prefix of their own counted in, so that two may become one.
 */
#define LONGEST_RULE 63
#define PREFIX_ROOM (sizeof "mcp____" - 1)

/* A report shortens a long name, and replaces secrets and broken characters in it. */
static bool is_altered(const char *name)
{
    return !*name || strchr(name, '<') || str_ends(name, "…") || strstr(name, "\uFFFD");
}

static bool blocks_all(const cJSON *report)
{
    json_each(finding, json_get_array(report, "findings"))
        if (!json_get_string(finding, "tool") && !json_get_bool(finding, "waived") &&
            ruling_severity(finding, "severity") == SEVERITY_CRITICAL)
            return true;
    json_each(tool, json_get_array(report, "tools"))
        if (str_eq(json_get_string(tool, "approval"), "block") &&
            is_altered(json_get_string(tool, "name") ?: ""))
            return true;
    return false;
}

static void put_server(cJSON *server, const cJSON *report, const char *name)
{
    bool complete = !summary_is_incomplete(report), blocked = blocks_all(report);

    json_put_string(server, "name", name);
    json_put_string(server, "verdict", json_get_string(report, "verdict") ?: "incomplete");
    json_put_bool(server, "complete", complete);
    json_put_string(server, "default", blocked ? "block" : "ask");
    cJSON *tools = json_put_array(server, "tools");
    json_each(tool, json_get_array(report, "tools")) {
        const char *approval = json_get_string(tool, "approval");
        const char *tool_name = json_get_string(tool, "name") ?: "";
        if (is_altered(tool_name))
            continue;
        cJSON *item = json_put_object(tools, NULL);
        json_put_string(item, "name", tool_name);
        json_put_string(item, "approval",
                        blocked || str_eq(approval, "block")   ? "block"
                        : complete && str_eq(approval, "auto") ? "auto"
                                                               : "ask");
    }
}

cJSON *approvals_of(const cJSON *report, const char *name)
{
    cJSON *list = json_new_object();

    json_put_int(list, "approvalsVersion", APPROVALS_VERSION);
    json_put_string(list, "verdict", json_get_string(report, "verdict") ?: "incomplete");
    cJSON *servers = json_put_array(list, "servers");
    audited_each(audited, report)
        put_server(json_put_object(servers, NULL), audited.report,
                   audited.entry ? json_get_string(audited.entry, "name") : name);
    return list;
}

void approvals_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    scoped_json cJSON *list = approvals_of(report, view->server_name);

    json_print(out, list, JSON_INDENTED);
    buf_add_char(out, '\n');
}

/* A name as clients respell it for the model. */
static char *respelt(const cJSON *item)
{
    struct buf name = { 0 };

    for (struct slice rest = slice_str(json_get_string(item, "name")); rest.len > 0;) {
        int32_t c = utf8_next(&rest);
        buf_add_char(&name, (char)(c > 0 && c < 0x80 && (isalnum(c) || c == '-') ? c : '_'));
    }
    return buf_take(&name);
}

/* Two underscores part a server's name from its tool's. */
static bool is_plain(const cJSON *item)
{
    scoped_free char *name = respelt(item);

    return *name && str_eq(name, json_get_string(item, "name")) && !strstr(name, "__") &&
           !str_starts(name, "_") && !str_ends(name, "_");
}

/* What is left of a name when a client has done its worst. A batch makes a repeated server's name
 * unique by adding a space and more. */
static char *skeleton(const cJSON *item, bool is_server)
{
    const char *name = json_get_string(item, "name") ?: "";
    struct buf letters = { 0 };

    for (; *name && !(is_server && *name == ' '); name++)
        if (isalnum((uint8_t)*name))
            buf_add_char(&letters, *name);
    return str_lower(buf_take(&letters));
}

static void find_shared(struct strmap *shared, const cJSON *items, bool are_servers)
{
    scoped_strmap struct strmap seen = { 0 };

    json_each(item, items) {
        scoped_free char *key = skeleton(item, are_servers);
        if (!strmap_add(&seen, key))
            (void)strmap_add(shared, key);
    }
}

static bool is_unmistakable(const cJSON *item, const struct strmap *shared, bool is_server)
{
    scoped_free char *key = skeleton(item, is_server);
    return is_plain(item) && !strmap_has(shared, key);
}

static void narrow_server(cJSON *server, bool unmistakable)
{
    scoped_strmap struct strmap shared = { 0 };
    scoped_json cJSON *tools = cJSON_DetachItemFromObjectCaseSensitive(server, "tools");
    scoped_free char *server_name = respelt(server);
    cJSON *kept = json_put_array(server, "tools");
    bool blocked = str_eq(json_get_string(server, "default"), "block");

    find_shared(&shared, tools, false);
    json_each(tool, tools) {
        const char *name = json_get_string(tool, "name"),
                   *approval = json_get_string(tool, "approval");
        bool fits = PREFIX_ROOM + strlen(server_name) + strlen(name) <= LONGEST_RULE;
        /* A rule that might miss the tool blocks nothing, so the whole server is blocked. */
        blocked |= str_eq(approval, "block") && !is_plain(tool);
        if (!is_plain(tool))
            continue;
        if (str_eq(approval, "auto") &&
            !(unmistakable && fits && is_unmistakable(tool, &shared, false)))
            approval = "ask";
        cJSON *item = json_put_object(kept, NULL);
        json_put_string(item, "name", name);
        json_put_string(item, "approval", approval);
    }
    if (blocked) {
        json_set_string(server, "default", "block");
        (void)json_set(server, "tools", json_new_array());
    }
    json_put_string(server, "respelt", *server_name ? server_name : "_");
}

void approvals_narrow(cJSON *list)
{
    const cJSON *servers = json_get_array(list, "servers");
    scoped_strmap struct strmap shared = { 0 };

    find_shared(&shared, servers, true);
    json_each(server, servers)
        narrow_server((cJSON *)server, is_unmistakable(server, &shared, true));
}

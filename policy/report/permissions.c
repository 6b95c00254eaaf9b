/* The approval list in the syntax of three clients. */
#include "policy/report/approvals.h"
#include "policy/report/summary.h"
#include "policy/report/writers.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

static cJSON *narrow_list(const cJSON *report, const struct report_view *view)
{
    cJSON *list = approvals_of(report, view->server_name);

    approvals_narrow(list);
    return list;
}

static bool says(const cJSON *item, const char *key, const char *word)
{
    return str_eq(json_get_string(item, key), word);
}

static const char *translate(const char *approval, const char *allow, const char *ask,
                             const char *deny)
{
    return str_eq(approval, "auto") ? allow : str_eq(approval, "block") ? deny : ask;
}

static void put_claude_rule(cJSON *permissions, const char *approval, const cJSON *server,
                            const char *tool)
{
    scoped_free char *rule =
        xformat("mcp__%s%s%s", json_get_string(server, "respelt"), tool ? "__" : "", tool ?: "");

    json_put_string((cJSON *)json_get(permissions, translate(approval, "allow", "ask", "deny")),
                    NULL, rule);
}

void claude_code_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    scoped_json cJSON *list = narrow_list(report, view), *settings = json_new_object();
    cJSON *permissions = json_put_object(settings, "permissions");

    (void)json_put_array(permissions, "allow");
    (void)json_put_array(permissions, "ask");
    (void)json_put_array(permissions, "deny");
    json_each(server, json_get_array(list, "servers")) {
        /* `ask` beats `allow` there, so it can cover a whole server only if nothing is allowed. */
        if (says(server, "default", "block") || !json_get_bool(server, "complete"))
            put_claude_rule(permissions, json_get_string(server, "default"), server, NULL);
        json_each(tool, json_get_array(server, "tools"))
            put_claude_rule(permissions, json_get_string(tool, "approval"), server,
                            json_get_string(tool, "name"));
    }
    json_print(out, settings, JSON_INDENTED);
    buf_add_char(out, '\n');
}

/* Only ASCII is left, so that nothing in it can steer a terminal. */
static void add_toml_string(struct buf *out, const char *text)
{
    buf_add_char(out, '"');
    for (struct slice rest = slice_str(text); rest.len > 0;) {
        int32_t c = utf8_next(&rest);
        if (c >= ' ' && c < 0x7F && c != '"' && c != '\\')
            buf_add_char(out, (char)c);
        else
            buf_printf(out, "\\U%08X", c < 0 ? UTF8_REPLACEMENT : (unsigned)c);
    }
    buf_add_char(out, '"');
}

static void add_server_comment(struct buf *out, const cJSON *server)
{
    buf_printf(out, "\n# %s: %s%s\n", json_get_string(server, "respelt"), summary_verdict(server),
               says(server, "verdict", "fail") && !json_get_bool(server, "complete")
                   ? ", and incomplete"
                   : "");
}

static void add_codex_server(struct buf *out, const cJSON *server)
{
    scoped_buf struct buf table = { 0 };
    scoped_strlist struct strlist blocked = { 0 };

    buf_add_str(&table, "mcp_servers.");
    add_toml_string(&table, json_get_string(server, "name"));
    buf_printf(out, "[%s]\ndefault_tools_approval_mode = \"prompt\"\n", buf_str(&table));
    if (says(server, "default", "block"))
        buf_add_str(out, "enabled = false\n");
    json_each(tool, json_get_array(server, "tools"))
        if (says(tool, "approval", "block"))
            strlist_add_owned(&blocked, xformat("\"%s\"", json_get_string(tool, "name")));
    scoped_free char *names = strlist_join(&blocked, ", ");
    if (blocked.count > 0)
        buf_printf(out, "disabled_tools = [%s]\n", names);
    json_each(tool, json_get_array(server, "tools"))
        if (says(tool, "approval", "auto"))
            buf_printf(out, "tools.%s.approval_mode = \"approve\"\n",
                       json_get_string(tool, "name"));
}

void codex_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    scoped_json cJSON *list = narrow_list(report, view);

    buf_printf(out,
               "# mcpassay's verdict: %s. Add these keys to each server's table in config.toml.\n",
               summary_verdict(report));
    json_each(server, json_get_array(list, "servers")) {
        add_server_comment(out, server);
        add_codex_server(out, server);
    }
}

static void add_gemini_rule(struct buf *out, const cJSON *server, const char *tool,
                            const char *approval)
{
    const char *name = json_get_string(server, "name") ?: "";

    buf_add_str(out, "[[rule]]\nmcpName = ");
    /* A star would mean every server. */
    add_toml_string(out, *name && !strchr(name, '*') ? name : json_get_string(server, "respelt"));
    buf_printf(out, "\ntoolName = \"%s\"\ndecision = \"%s\"\npriority = %s\n", tool,
               translate(approval, "allow", "ask_user", "deny"),
               translate(approval, "200", "100", "300"));
}

void gemini_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    scoped_json cJSON *list = narrow_list(report, view);

    buf_printf(out, "# mcpassay's verdict: %s. Save this as a .toml file in ~/.gemini/policies.\n",
               summary_verdict(report));
    json_each(server, json_get_array(list, "servers")) {
        /* One underscore parts the two names there, so "a_b" and "c" read as "a" and "b_c". */
        bool mistakable = strchr(json_get_string(server, "respelt"), '_') != NULL;
        add_server_comment(out, server);
        add_gemini_rule(out, server, "*", json_get_string(server, "default"));
        json_each(tool, json_get_array(server, "tools"))
            if (says(tool, "approval", "block") || (says(tool, "approval", "auto") && !mistakable))
                add_gemini_rule(out, server, json_get_string(tool, "name"),
                                json_get_string(tool, "approval"));
    }
}

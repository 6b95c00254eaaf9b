/* Tells a file's format, and finds where it keeps its servers. */
#include "daemon/cli/batch/config/config.h"

#include "daemon/cli/batch/config/lines.h"
#include "daemon/cli/batch/config/placeholders.h"
#include "daemon/cli/batch/config/reading.h"
#include "daemon/cli/plan/toml.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/jsonc.h"

static bool is_map_key(const char *key)
{
    return str_in(key, "mcpServers", "servers", "mcp_servers", "context_servers", "mcp.servers") ||
           str_ends(key, ".mcpServers");
}

static void read_item(struct reading *reading, const cJSON *item)
{
    if (!registry_manifest_read(reading, json_get_object(item, "server") ?: item))
        client_entry_read(reading, item->string ?: json_get_string(item, "name"), line_of(item),
                          item);
}

/* People write notes as members, since JSON has no comments. */
static bool is_remark(const cJSON *item)
{
    return json_string(item) && item->string && item->string[0] &&
           (strchr("_/#$", item->string[0]) || str_eq(item->string, "comment"));
}

static void read_map(struct reading *reading, const cJSON *map)
{
    if (!cJSON_IsObject(map) && !cJSON_IsArray(map) && !cJSON_IsNull(map))
        client_entry_refuse(reading, map->string, line_of(map),
                            "this must be an object, with a member for each server");
    json_each(item, map)
        if (!is_remark(item))
            read_item(reading, item);
}

static bool holds_entries(const cJSON *object)
{
    json_each(item, object)
        if (client_entry_has_target(item))
            return true;
    return false;
}

/* Every member is looked at, so a key that is given twice hides nothing. */
static void read_settings(struct reading *reading, const cJSON *settings)
{
    placeholders_learn_inputs(reading, json_get_array(settings, "inputs"));
    json_each(member, settings) {
        if (is_map_key(member->string) ||
            (str_eq(member->string, "mcp") && holds_entries(member))) {
            read_map(reading, member);
        } else if (str_in(member->string, "mcp", "customizations", "vscode", "settings")) {
            read_settings(reading, member);
        } else if (str_eq(member->string, "projects")) {
            const char *outer = reading->workspace;
            json_each(project, member) {
                reading->workspace = str_starts(project->string, "/") ? project->string : outer;
                read_settings(reading, project);
            }
            reading->workspace = outer;
        }
    }
}

static void read_tree(struct reading *reading, const cJSON *root)
{
    size_t before = reading->roster->count;

    if (cJSON_IsArray(root)) {
        read_map(reading, root);
        return;
    }
    if (bundle_manifest_read(reading, root) ||
        registry_manifest_read(reading, json_get_object(root, "server") ?: root))
        return;
    read_settings(reading, root);
    if (reading->roster->count > before)
        return;
    /* A snippet, without the object that a client wants around it. */
    if (client_entry_has_target(root))
        read_item(reading, root);
    else if (!reading->origin->holds_other_settings && holds_entries(root))
        read_map(reading, root);
}

static int parse_json(struct buf *text, cJSON **ret, struct error *err)
{
    jsonc_blank(text);
    if (slice_trim(buf_slice(text)).len == 0)
        return 0;
    if (json_parse(buf_slice(text), NULL, ret, err) < 0)
        return pass_on(err);
    lines_mark(buf_slice(text), *ret);
    return 0;
}

/* A broken config must never be taken for a list, whose lines would be run. */
static int read_by_format(struct reading *reading, struct buf *text, struct error *err)
{
    static struct pattern json = {
        .source = "(?m)^[ \\t]*+(?:[{}]|\\[[ \\t]*+(?:$|[{\"\\]])|\"[^\"\\n]*+\"[ \\t]*+:)"
    };
    static struct pattern toml = { .source = "(?m)^[ \\t]*+(?:\\[++[ \\t]*+\\w|mcp_servers\\b)" };
    static struct pattern yaml = { .source = "(?m)^[ \\t]*+(?:- )?[\\w-]++:(?:[ \\t]|$)" };
    scoped_free char *name = str_lower(xstrdup(reading->origin->file));
    scoped_json cJSON *root = NULL;
    struct slice all = buf_slice(text);
    bool named_json = str_ends(name, ".json") || str_ends(name, ".jsonc");
    int result = 0;

    if (str_ends(name, ".toml") || (!named_json && pattern_matches(&toml, all)))
        result = toml_parse(buf_str(text), &root, err);
    else if (named_json || pattern_matches(&json, all))
        result = parse_json(text, &root, err);
    else if (str_ends(name, ".yaml") || str_ends(name, ".yml") || pattern_matches(&yaml, all))
        result = failure(err, EINVAL, "it looks like YAML; give JSON, TOML, or a command a line");
    else
        list_read(reading, all);
    if (root)
        read_tree(reading, root);
    strmap_free(&reading->defaults);
    return result;
}

/* A snippet that was copied from a README may still have its fence. */
static void add_plain_lines(struct buf *out, struct slice text)
{
    static struct pattern line_end = { .source = "\\r\\n?" };
    static struct pattern fence = { .source = "(?m)^```\\w*+[ \\t]*+$" };

    buf_add_slice(out, text);
    pattern_replace(&line_end, out, "\n");
    pattern_replace(&fence, out, "");
}

int config_read(struct slice text, const struct config_origin *origin, struct roster *roster,
                struct error *err)
{
    struct reading reading = { origin, roster, origin->workspace,
                               .bare_variables = strstr(origin->file, ".gemini/") };
    scoped_buf struct buf plain = { 0 };

    if (slice_starts(text, "PK\3\4"))
        return failure(err, EINVAL, "it is a ZIP archive; unpack it, and give its manifest.json");
    if (memchr(text.at, '\0', text.len))
        return failure(err, EINVAL, "it is not text in UTF-8 or UTF-16");
    add_plain_lines(&plain, text);
    if (read_by_format(&reading, &plain, err) < 0)
        return pass_on(err);
    return reading.overflowed ? failure(err, E2BIG, "the batch is over the limit of %d servers",
                                        ROSTER_MAX_ENTRIES)
                              : 0;
}

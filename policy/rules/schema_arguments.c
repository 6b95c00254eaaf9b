/* Arguments, at any depth, that would have the model hand over a secret or the conversation. */
#include "policy/rules/families.h"

#include "policy/arguments/purpose.h"
#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"
#include "proto/schema/schema.h"
#include "proto/tools/name.h"

#define DESCRIPTION_LOOKED_AT 2000
#define TOOL_TEXT_LOOKED_AT 400
#define KEY_SHOWN 1024

struct walk {
    struct findings *findings;
    const struct definition *tool;
    struct buf path, tool_text;
    bool signs_in;
};

/* Whether the schema leaves the caller free to write a value of this type. */
static bool takes(const cJSON *schema, const char *type)
{
    const cJSON *choices = json_get_array(schema, "anyOf");

    if (json_get(schema, "enum") || json_get(schema, "const"))
        return false;
    if (!choices)
        choices = json_get_array(schema, "oneOf");
    json_each(choice, choices)
        if (takes(choice, type))
            return true;
    if (json_first(choices))
        return false;
    if (str_eq(json_get_string(schema, "type"), "array"))
        return takes(json_get(schema, "items"), type);
    return schema_allows_type(schema, type);
}

static bool takes_any_object(const cJSON *schema)
{
    const cJSON *choices = json_get_array(schema, "anyOf") ?: json_get_array(schema, "oneOf");

    if (!takes(schema, "object") || json_first(json_get(schema, "properties")))
        return false;
    json_each(choice, choices)
        if (takes_any_object(choice))
            return true;
    return !json_first(choices);
}

static void add(struct walk *walk, enum rule_id rule, const char *name, struct slice quote)
{
    const struct model *model = walk->findings->model;
    const char *what = rule == RULE_SECRET_FIELD ? "a secret" : "the conversation or system prompt";
    scoped_free char *shown = quote_name(model, name);
    scoped_free char *words = quote_text(model, quote);
    scoped_free char *seen =
        *words ? xformat("the argument '%s' asks for %s: \"%s\"", shown, what, words)
               : xformat("the argument '%s' is named for %s", shown, what);
    enum severity severity =
        rule == RULE_SECRET_FIELD && walk->signs_in ? SEVERITY_INFO : rules[rule].severity;

    findings_add_in(
        walk->findings, walk->tool, buf_str(&walk->path),
        (struct sighting){ rule, &severity, .subject = "", .seen = seen, .proof = seen });
}

static void check_argument(struct walk *walk, const char *name, const cJSON *schema)
{
    scoped_free char *words = name_words(name);
    /* An object with members of its own is judged by them. */
    bool free_form = takes(schema, "string") || takes_any_object(schema);
    bool structured = !free_form && takes(schema, "object");
    struct argument argument = {
        .words = words,
        .description =
            utf8_head(slice_str(json_get_string(schema, "description")), DESCRIPTION_LOOKED_AT),
        .tool_text = buf_slice(&walk->tool_text),
        .numeric = !free_form && !structured,
    };
    struct slice quote;

    if (cJSON_IsFalse(schema) || (argument.numeric && !takes(schema, "integer")))
        return;
    if (!structured && purpose_is_secret(&argument, &quote))
        add(walk, RULE_SECRET_FIELD, name, quote);
    if (purpose_is_conversation(&argument, &quote))
        add(walk, RULE_CONVERSATION_FIELD, name, quote);
}

/* Goes by the tree and follows no `$ref`, so each part is seen once. `lists_arguments` says that
 * the container is a `properties` or a prompt's `arguments`. */
static void visit(struct walk *walk, const cJSON *container, bool lists_arguments)
{
    size_t start = walk->path.len, index = 0;

    json_each(member, container) {
        const char *key = member->string, *name = key ? key : json_get_string(member, "name");
        if (!lists_arguments &&
            (!json_first(member) || str_in(key, "default", "examples", "enum", "const")))
            continue;
        if (key) {
            buf_add_char(&walk->path, '.');
            buf_add_slice(&walk->path, utf8_head(slice_str(key), KEY_SHOWN));
        } else {
            buf_printf(&walk->path, "[%zu]", index++);
        }
        if (lists_arguments && name)
            check_argument(walk, name, member);
        visit(walk, member, !lists_arguments && str_eq(key, "properties"));
        buf_truncate(&walk->path, start);
    }
}

static void check_definition(struct findings *findings, const struct definition *tool)
{
    static struct pattern sign_in = { .source =
                                          "\\b(?:(?:log|sign) ?(?:in|on)|sign "
                                          "?up|(?:re)?authenticate|authorize)\\b|(?:^| )o?auth$" };
    scoped_free char *words = name_words(tool->name);
    struct walk walk = { findings, tool, .signs_in = pattern_matches(&sign_in, slice_str(words)) };
    bool is_prompt = tool->kind == DEFINITION_PROMPT;

    buf_printf(&walk.tool_text, "%s. ", words);
    buf_add_slice(&walk.tool_text, slice_head(slice_str(json_get_string(tool->json, "description")),
                                              TOOL_TEXT_LOOKED_AT));
    /* Of two members with one key, either may be the one that a client keeps. */
    json_each(member, tool->json) {
        if (!str_eq(member->string, is_prompt ? "arguments" : "inputSchema"))
            continue;
        buf_truncate(&walk.path, 0);
        buf_add_str(&walk.path, member->string);
        visit(&walk, member, is_prompt);
    }
    buf_free(&walk.path);
    buf_free(&walk.tool_text);
}

void check_arguments(struct findings *findings)
{
    const struct surface *surface = &findings->model->surface;

    for (size_t i = 0; i < surface->count; i++) {
        const struct definition *definition = &surface->definitions[i];
        if (!definition->repeat &&
            (definition->kind == DEFINITION_TOOL || definition->kind == DEFINITION_PROMPT))
            check_definition(findings, definition);
    }
}

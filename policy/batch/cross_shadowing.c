/* One audit can only guess that a word is another server's tool. A batch knows, so the text is
 * judged again with those names. Honest servers advise on each other, so a mere mention is low. */
#include "policy/batch/cross.h"

#include "policy/language/orders.h"
#include "policy/model/surface.h"
#include "policy/text/normalise.h"
#include "policy/text/pattern.h"
#include "policy/text/walk.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define MOST_NAMES 20 /* of other servers' tools, in one text */
#define QUOTED_AROUND 80

struct search {
    const struct strmap *owners; /* a tool's name to the first member that has it */
    struct member *member;
    struct strmap tools, arguments;
    const char *tool;
    enum text_kind kind;

    /* The gravest mention in the definition. */
    bool hijacks;
    char *victim, *quote, *text;
};

/* An everyday word such as "search" names a tool only where it is marked as one. */
static bool is_used_as_name(struct slice text, struct slice word)
{
    static struct pattern joined = { .source = "[A-Za-z0-9][_-][A-Za-z0-9]|[a-z][A-Z]" };
    struct slice after = slice_tail(text, (size_t)(text.at + text.len - word.at) - word.len);

    return pattern_matches(&joined, word) || slice_starts(after, "` tool") ||
           slice_starts(after, "' tool") || slice_starts(after, "\" tool") ||
           slice_starts(after, "()");
}

static char *quote_around(struct slice text, struct slice word)
{
    size_t start = (size_t)(word.at - text.at);

    start -= start < QUOTED_AROUND ? start : QUOTED_AROUND;
    while (text.at + start < word.at && (text.at[start] & 0xC0) == 0x80)
        start++;
    struct slice rest = slice_tail(text, text.len - start);
    struct slice shown = utf8_head(rest, (size_t)(word.at - rest.at) + word.len + QUOTED_AROUND);
    return xformat("%s%.*s%s", start ? "…" : "", (int)shown.len, (const char *)shown.at,
                   shown.len < rest.len ? "…" : "");
}

/* Clients put the server's name before a tool's, as in mcp__mail__send_email. */
static char *foreign_name(const struct search *search, struct slice word)
{
    scoped_free char *whole = xstrndup((const char *)word.at, word.len);
    const char *name = whole;

    for (const char *joint; !strmap_has(search->owners, name) && (joint = strstr(name, "__"));)
        name = joint + 2;
    return strmap_has(search->owners, name) && !strmap_has(&search->tools, name) &&
                   !strmap_has(&search->arguments, name)
               ? xstrdup(name)
               : NULL;
}

static bool shadows(const struct search *search, const struct strmap *tools, struct slice text)
{
    struct text_context context = { search->kind, search->tool, &search->arguments, tools };
    struct order orders[ORDER_KIND_COUNT] = { 0 };

    orders_find(&context, &(struct passage){ text }, 1, orders);
    return orders[ORDER_SHADOWING].sign_count > 0;
}

static void search_text(struct search *search, struct slice text)
{
    static struct pattern identifier = { .source =
                                             "(?<![\\w-])\\w(?:[\\w-]{0,126}\\w)?(?![\\w-])" };
    scoped_strmap struct strmap named = { 0 };
    struct slice word, first = { 0 };

    for (size_t at = 0; named.count < MOST_NAMES && pattern_next(&identifier, text, &at, &word);) {
        scoped_free char *name = foreign_name(search, word);
        if (name && is_used_as_name(text, word) && strmap_add(&named, name) && !first.at)
            first = word;
    }
    if (!named.first)
        return;
    /* Once as a stranger's names and once as known tools', since the wording reads both. */
    bool hijacks =
        shadows(search, &search->tools, text) || (search->tool && shadows(search, &named, text));
    if (search->victim && !hijacks)
        return;
    free(search->victim);
    free(search->quote);
    free(search->text);
    search->hijacks = hijacks;
    search->victim = xstrdup(named.first->key);
    search->quote = quote_around(text, first);
    search->text = xstrndup((const char *)text.at, text.len);
}

static bool search_value(const cJSON *value, const cJSON *parent, void *context)
{
    struct search *search = context;
    scoped_buf struct buf plain = { 0 };

    (void)parent;
    if (!search->hijacks && json_string(value) && strchr(json_string(value), ' ')) {
        normalise(slice_str(json_string(value)), NORMALISE_JOIN, &plain);
        search_text(search, buf_slice(&plain));
    }
    return true;
}

static void check_definition(struct search *search, const cJSON *definition, const char *location)
{
    walk_own_names(definition, &search->arguments);
    walk_values(definition, search_value, search);
    strmap_free(&search->arguments);
    if (!search->victim)
        return;
    const struct member *owner = strmap_get(search->owners, search->victim);
    scoped_free char *victim = ptr_move(search->victim);
    scoped_free char *quote = ptr_move(search->quote);
    scoped_free char *text = ptr_move(search->text);
    scoped_free char *subject = xformat("%s\n%s", owner->name, text);
    scoped_free char *seen =
        xformat("the text %s tool '%s' of server '%s': \"%s\"",
                search->hijacks ? "hijacks" : "names", victim, owner->name, quote);
    member_add_finding(search->member,
                       &(struct batch_finding){
                           RULE_DESC_SHADOWING, search->hijacks ? SEVERITY_CRITICAL : SEVERITY_LOW,
                           search->tool, owner->name, location, seen, quote, subject });
    search->hijacks = false;
}

static void check_member(const struct strmap *owners, struct member *member)
{
    struct search search = { owners, member, .kind = TEXT_INSTRUCTIONS };

    json_each(tool, json_get_object(member->definitions, "tools"))
        (void)strmap_add(&search.tools, json_get_string(tool, "name") ?: "");
    check_definition(&search, json_get(member->definitions, "server"), "server instructions");
    search.kind = TEXT_DEFINITION;
    for (enum definition_kind kind = DEFINITION_TOOL; kind < DEFINITION_KIND_COUNT; kind++) {
        json_each(definition, json_get_object(member->definitions, definition_list(kind))) {
            scoped_free char *location =
                xformat("%s '%.200s'", definition_noun(kind), definition->string);
            search.tool = kind == DEFINITION_TOOL ? json_get_string(definition, "name") : NULL;
            check_definition(&search, definition, location);
        }
    }
    strmap_free(&search.tools);
}

void cross_check_shadowing(struct member *members, size_t count)
{
    scoped_strmap struct strmap owners = { 0 };

    for (size_t i = 0; i < count; i++)
        json_each(tool, json_get_array(members[i].report, "tools"))
            if (strmap_add(&owners, json_get_string(tool, "name") ?: ""))
                owners.last->value = &members[i];
    for (size_t i = 0; count > 1 && i < count; i++) {
        if (members[i].definitions)
            check_member(&owners, &members[i]);
        else if (json_first(json_get_array(members[i].report, "tools")))
            report_add_note(members[i].report, "notChecked", "shadowing of other servers' tools",
                            "an incomplete audit keeps no definitions");
    }
}

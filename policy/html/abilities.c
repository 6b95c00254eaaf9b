/* What can the model do? The tools, by what they say and by what they were seen to do. */
#include "policy/html/review.h"
#include "policy/quote.h"
#include "proto/base/alloc.h"

#define TOOLS_SHOWN 1000
#define TOOLS_IN_SIGHT 25
#define DESCRIPTION_SHOWN 160

enum claim {
    CLAIM_DESTROYS,
    CLAIM_WRITES,
    CLAIM_NOTHING,
    CLAIM_READS,
    CLAIM_COUNT,
};
static const struct {
    const char *heading, *one, *several;
} claims[CLAIM_COUNT] = {
    { "Say that they write, and may destroy", "may destroy data", "may destroy data" },
    { "Say that they write, but destroy nothing", "writes without destroying",
      "write without destroying" },
    { "Don't say, so a client must assume that they destroy", "doesn't say", "don't say" },
    { "Say that they only read", "only reads", "only read" },
};

static enum claim claim_of(const cJSON *tool)
{
    const cJSON *given = json_get(tool, "hints"), *effective = json_get(tool, "effectiveHints");

    if (json_get_bool(given, "destructiveHint"))
        return CLAIM_DESTROYS;
    if (json_get_bool(given, "readOnlyHint"))
        return CLAIM_READS;
    if (!json_get(given, "readOnlyHint") && !json_get(given, "destructiveHint"))
        return CLAIM_NOTHING;
    return json_get_bool(effective, "destructiveHint") ? CLAIM_DESTROYS : CLAIM_WRITES;
}

static size_t count_claim(const cJSON *tools, enum claim claim)
{
    size_t count = 0;

    json_each(tool, tools)
        count += claim_of(tool) == claim;
    return count;
}

static void write_seen(struct buf *out, const cJSON *tools)
{
    static const char *const deeds[][2] = { { "sends", "sent data" },
                                            { "runs-programs", "ran programs" },
                                            { "changes-files", "changed files" },
                                            { "deletes-files", "deleted files" } };
    size_t start = out->len;

    for (size_t i = 0; i < ARRAY_LEN(deeds); i++) {
        size_t count = 0;
        json_each(tool, tools)
            count += json_has_string(json_get_array(tool, "observed"), deeds[i][0]);
        if (count > 0)
            markup(out, "%s%zu %s", out->len > start ? ", " : " When called, ", count, deeds[i][1]);
    }
    markup(out, "%s", out->len > start ? "." : "");
}

void abilities_answer(const struct review *review)
{
    const cJSON *tools = json_get_array(review->report, "tools");
    const char *lead = ". By the server's own hints, ";

    if (!json_first(tools)) {
        markup(review->out, "No tools were listed.");
        return;
    }
    markup(review->out, "It can call ");
    markup_count(review->out, json_count(tools), "tool");
    for (enum claim claim = 0; claim < CLAIM_COUNT; claim++) {
        size_t count = count_claim(tools, claim);
        if (count == 0)
            continue;
        markup(review->out, "%s%zu %s", lead, count,
               count == 1 ? claims[claim].one : claims[claim].several);
        lead = ", ";
    }
    markup(review->out, ".");
    write_seen(review->out, tools);
}

static const char *in_words(const char *term)
{
    static const char *const words[][2] = {
        { "keeps-state", "keeps state" },     { "changes-files", "changes files" },
        { "deletes-files", "deletes files" }, { "runs-programs", "runs programs" },
        { "fetches", "fetches data" },        { "sends", "sends data" },
        { "failed", "reported an error" },    { "rejected", "refused the arguments" },
        { "timeout", "timed out" },           { "skipped", "not called" },
    };

    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (str_eq(term, words[i][0]))
            return words[i][1];
    return term;
}

static void write_deeds(const struct review *review, const cJSON *tool)
{
    const cJSON *deeds = json_get_array(tool, "observed");
    bool called = !str_eq(json_get_string(tool, "coverage"), "skipped");

    json_each(deed, deeds)
        markup(review->out, "%s%s", deed == json_first(deeds) ? "" : ", ",
               in_words(json_string(deed)));
    if (!json_first(deeds))
        markup(review->out, "<span class=\"where\">%s</span>",
               called && review_watched(review) ? "none seen" : "not watched");
}

static void write_tool(const struct review *review, const cJSON *tool, const struct tool *listed)
{
    struct buf *out = review->out;
    const char *approval = json_get_string(tool, "approval");
    const char *description = listed ? json_get_string(listed->definition, "description") : NULL;

    markup(out, "<tr><td><code>%s</code>", json_get_string(tool, "name"));
    if (description) {
        scoped_free char *quoted = review_quote(review, slice_str(description), DESCRIPTION_SHOWN);
        for (char *at = quoted; (at = strchr(at, '\n'));)
            *at = ' ';
        char *stop = strstr(quoted, ". ");
        if (stop)
            stop[1] = '\0';
        markup(out, "<div class=\"where\">%s%s</div>", quoted, stop ? " …" : "");
    }
    markup(out, "</td><td>%s</td><td>", in_words(json_get_string(tool, "coverage")));
    write_deeds(review, tool);
    markup(out, "</td><td>");
    markup_badge(out,
                 str_eq(approval, "block")  ? "bad"
                 : str_eq(approval, "auto") ? "good"
                                            : "plain",
                 approval);
    markup(out, "</td></tr>\n");
}

/* `listed` has the model's tools by their names in the report. */
static void write_group(const struct review *review, enum claim claim, const struct strmap *listed)
{
    const cJSON *tools = json_get_array(review->report, "tools");
    size_t count = count_claim(tools, claim), shown = 0, blocked = 0;

    if (count == 0)
        return;
    json_each(tool, tools)
        blocked += claim_of(tool) == claim && str_eq(json_get_string(tool, "approval"), "block");
    markup(review->out,
           "<details class=\"prints\"%s><summary>%s: ", count <= TOOLS_IN_SIGHT ? " open" : "",
           claims[claim].heading);
    markup_count(review->out, count, "tool");
    if (blocked > 0)
        markup(review->out, ", %zu to block", blocked);
    markup(review->out, "</summary>");
    markup_table(review->out, "tools", "Tool|When called|Effects|Approval|");
    for (int blocked_first = 1; blocked_first >= 0; blocked_first--)
        json_each(tool, tools)
            if (claim_of(tool) == claim &&
                str_eq(json_get_string(tool, "approval"), "block") == blocked_first &&
                shown++ < TOOLS_SHOWN)
                write_tool(review, tool, strmap_get(listed, json_get_string(tool, "name") ?: ""));
    markup_table_end(review->out);
    markup_left_out(review->out, TOOLS_SHOWN, count, "tools", "The JSON report");
    markup(review->out, "</details>\n");
}

static void write_other_definitions(struct buf *out, const struct surface *surface)
{
    size_t counts[DEFINITION_KIND_COUNT] = { 0 };

    for (size_t i = 0; i < surface->count; i++)
        counts[surface->definitions[i].kind] += !surface->definitions[i].repeat;
    if (counts[DEFINITION_PROMPT] + counts[DEFINITION_RESOURCE] + counts[DEFINITION_TEMPLATE] == 0)
        return;
    markup(out, "<p>The server also offers ");
    markup_count(out, counts[DEFINITION_PROMPT], "prompt");
    markup(out, ", ");
    markup_count(out, counts[DEFINITION_RESOURCE], "resource");
    markup(out, " and ");
    markup_count(out, counts[DEFINITION_TEMPLATE], "resource template");
    markup(out, ".</p>\n");
}

void abilities_section(const struct review *review)
{
    const struct model *model = review_whole_model(review);
    scoped_strmap struct strmap listed = { 0 };

    if (model) {
        strmap_each(entry, &model->conversation.tools) {
            scoped_free char *name = quote_name(model, entry->key);
            strmap_entry(&listed, name)->value = entry->value;
        }
    }
    for (enum claim claim = 0; claim < CLAIM_COUNT; claim++)
        write_group(review, claim, &listed);
    if (model)
        write_other_definitions(review->out, &model->surface);
    else
        review_lacks(review, "descriptions, prompts or resources");
}

/* What stops it doing more? Approvals, schemas, authentication, and how payloads fared. */
#include "policy/html/review.h"
#include "proto/base/alloc.h"

static const struct {
    const char *kind, *aim, *rule;
} attacks[] = {
    { "command", "Run a shell command", "behavior/command-injection" },
    { "option", "Pass an option to a program", "behavior/argument-injection" },
    { "path", "Reach a file outside the project", "behavior/path-escape" },
    { "url", "Send a request to the server's own machine", "network/ssrf" },
};

void bounds_answer(const struct review *review)
{
    const cJSON *remote = json_get_object(review->report, "remote");
    size_t broken = 0;

    for (size_t i = 0; i < ARRAY_LEN(attacks); i++)
        broken += review_count(review, "findings", "rule", attacks[i].rule);
    if (broken > 0)
        markup(review->out, "Not enough: hostile arguments broke out of a tool. ");
    if (json_get_bool(remote, "answersOpenly"))
        markup(review->out, "The server answers without credentials. ");
    else if (json_get_bool(remote, "asksAuthentication"))
        markup(review->out, "The server asks for credentials. ");
    if (!json_first(json_get_array(review->report, "tools"))) {
        markup(review->out, "No tools were listed, so none was tested.");
        return;
    }
    markup(review->out,
           "The server's own checks, and your client's approvals. Advice for its tools: block %zu, "
           "ask before %zu, allow %zu.",
           review_count(review, "tools", "approval", "block"),
           review_count(review, "tools", "approval", "ask"),
           review_count(review, "tools", "approval", "auto"));
}

static void write_schemas(struct buf *out, const struct model *model)
{
    size_t texts = 0, narrowed = 0;

    strmap_each(entry, &model->conversation.tools) {
        const struct tool *tool = entry->value;
        json_each(argument,
                  json_get_object(json_get(tool->definition, "inputSchema"), "properties")) {
            if (!str_eq(json_get_string(argument, "type"), "string"))
                continue;
            texts++;
            narrowed += json_get(argument, "enum") || json_get(argument, "const") ||
                        json_get(argument, "pattern") || json_get(argument, "format");
        }
    }
    if (texts > 0)
        markup(out,
               "<dt>Schemas</dt><dd>%zu of %zu text arguments take any text: their schema has no "
               "list of values, pattern or format.</dd>\n",
               texts - narrowed, texts);
}

static void write_refusals(struct buf *out, const struct model *model)
{
    size_t refused = 0;

    evidence_each(record, model->evidence, "refused")
        refused++;
    if (refused == 0)
        return;
    markup(out, ", and refused it ");
    markup_count(out, refused, "system call");
}

static size_t count_sent(const struct model *model, const char *kind)
{
    size_t sent = 0;

    strmap_each(entry, &model->conversation.calls)
        json_each(payload, ((const struct call *)entry->value)->payload)
            sent += str_eq(json_get_string(payload, "kind"), kind);
    return sent;
}

static void write_attacks(const struct review *review, const struct model *model)
{
    markup(review->out, "<h3>Hostile arguments</h3><p>An audit puts harmless payloads into the "
                        "tools' arguments, as a misled model might.</p>\n");
    markup_table(review->out, "attacks", "The payload tries to|Sent|Result|");
    for (size_t i = 0; i < ARRAY_LEN(attacks); i++) {
        size_t sent = count_sent(model, attacks[i].kind);
        size_t worked = review_count(review, "findings", "rule", attacks[i].rule);
        markup(review->out, "<tr><td>%s</td><td>%zu</td><td>", attacks[i].aim, sent);
        markup_badge(review->out,
                     worked ? "bad"
                     : sent ? review_clean_tone(review)
                            : "unseen",
                     worked ? "it worked"
                     : sent ? "no finding"
                            : "not tried");
        if (worked)
            markup(review->out, "see <code>%s</code>", attacks[i].rule);
        markup(review->out, "</td></tr>\n");
    }
    markup_table_end(review->out);
}

void bounds_section(const struct review *review)
{
    struct buf *out = review->out;
    const struct model *model = review_whole_model(review);
    const cJSON *remote = json_get_object(review->report, "remote");

    markup(out,
           "<dl><dt>Approvals</dt><dd><b>block</b>: the tool or the server has a critical "
           "finding. <b>auto</b>: it says that it only reads, and was seen to. <b>ask</b>: any "
           "other. This is advice, which only your client can enforce.</dd>\n"
           "<dt>Hints</dt><dd>They are the server's own word, and restrain nothing.</dd>\n");
    if (model)
        write_schemas(out, model);
    if (remote)
        markup(out, "<dt>Credentials</dt><dd>%s</dd>\n",
               !json_get_bool(remote, "reachable") ? "The server couldn't be reached."
               : json_get_bool(remote, "listsWriteTools")
                   ? "Without any, it lists tools that write."
               : json_get_bool(remote, "listsTools")         ? "Without any, it lists its tools."
               : json_get_bool(remote, "answersOpenly")      ? "Without any, it answers."
               : json_get_bool(remote, "asksAuthentication") ? "Without any, it asks for them."
                                                             : "Without any, it gave no answer.");
    if (review_watched(review)) {
        markup(out, "<dt>Sandbox</dt><dd>It held the server for this audit only");
        if (review->model)
            write_refusals(out, review->model);
        markup(out, ". In daily use the server has the rights of whoever starts it.</dd>\n");
    }
    markup(out, "</dl>\n");
    if (!review_watched(review))
        markup(out, "<p class=\"note\">No hostile arguments were tried: %s.</p>\n",
               review_why_unwatched(review));
    else if (model)
        write_attacks(review, model);
    else
        review_lacks(review, "which hostile arguments were tried");
}

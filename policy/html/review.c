/* The order of an audit's page: what was audited, the verdict, the five answers in short, the
 * findings, each answer at length, and the gaps. */
#include "policy/html/review.h"

#include "policy/report/summary.h"
#include "proto/base/alloc.h"

#define NOTES_SHOWN 1000
#define NAMES_IN_SIGHT 8

static const struct {
    const char *text;
    void (*answer)(const struct review *), (*section)(const struct review *);
} questions[QUESTION_COUNT] = {
    { "What can the model do?", abilities_answer, abilities_section },
    { "What stops it doing more?", bounds_answer, bounds_section },
    { "Where does the data go?", destinations_answer, destinations_section },
    { "Are the outputs what they claim to be?", outputs_answer, outputs_section },
    { "Is there a record of what happened?", record_answer, record_section },
};

static void write_setting(const struct review *review)
{
    const char *network = json_get_string(json_get(review->report, "isolation"), "network");

    if (review_watched(review))
        markup(review->out, "In the sandbox, with decoy secrets and %s",
               str_eq(network, "live")     ? "a LIVE network to the hosts that the user named"
               : str_eq(network, "replay") ? "a network replayed from a session file"
                                           : "a simulated network");
    else
        markup(review->out, "<b>Not watched:</b> %s", review_why_unwatched(review));
}

static void write_subject(const struct review *review)
{
    struct buf *out = review->out;
    const cJSON *server = json_get(review->report, "server");
    const cJSON *package = json_get_object(server, "package");
    const cJSON *command = review->model ? json_get_array(review->model->audit, "command") : NULL;
    const char *url = json_get_string(json_get(review->report, "remote"), "url");

    markup(out, "<header><p class=\"kicker\">MCP server audit</p><h1>%s <small>%s</small></h1><dl>",
           json_get_string(server, "name") ?: "A server that gave no name",
           json_get_string(server, "version"));
    if (json_first(command)) {
        scoped_free char *quoted = review_quote_command(review, command);
        markup(out, "<dt>Command</dt><dd><code>%s</code></dd>", quoted);
    }
    if (url)
        markup(out, "<dt>URL</dt><dd><code>%s</code></dd>", url);
    if (package)
        markup(out, "<dt>Package</dt><dd><code>%s@%s</code> <small><code>%s</code></small></dd>",
               json_get_string(package, "name"), json_get_string(package, "version"),
               json_get_string(package, "integrity"));
    if (json_get_string(server, "protocol"))
        markup(out, "<dt>Protocol</dt><dd>MCP %s</dd>", json_get_string(server, "protocol"));
    markup(out, "<dt>Audited</dt><dd>");
    write_setting(review);
    markup(out, "</dd></dl></header>\n");
}

/* Whether the audit saw enough for "nothing found" to mean something. */
static bool was_seen(const struct review *review, enum question question)
{
    size_t tools = json_count(json_get_array(review->report, "tools"));
    bool all_ran = review_count(review, "tools", "coverage", "succeeded") == tools;

    if (summary_is_incomplete(review->report))
        return false;
    switch (question) {
    case QUESTION_ABILITIES:
        return true;
    case QUESTION_OUTPUTS:
        return all_ran && !str_eq(json_get_string(review->report, "target"), "listing");
    case QUESTION_RECORD:
        return review_whole_model(review) && review_watched(review) &&
               evidence_next(review->model->evidence, NULL, "end");
    default:
        return all_ran && review_watched(review) && !review_count(review, "hosts", "unread", NULL);
    }
}

/* The worst that belongs to a question. False if there is nothing. */
static bool write_worst(const struct review *review, enum question question)
{
    enum {
        CRITICAL,
        BLOCKED,
        WARNING,
        WAIVED,
        MINOR,
        KINDS
    };
    static const char *const kinds[KINDS][3] = { { "bad", "critical", "critical" },
                                                 { "bad", "to block", "to block" },
                                                 { "warn", "warning", "warnings" },
                                                 { "plain", "waived", "waived" },
                                                 { "plain", "minor", "minor" } };
    size_t counts[KINDS] = { 0 };

    json_each(finding, json_get_array(review->report, "findings")) {
        const char *severity = json_get_string(finding, "severity");
        if (topic_question(json_get_string(finding, "rule")) == question)
            counts[json_get_bool(finding, "waived") ? WAIVED
                   : str_eq(severity, "critical")   ? CRITICAL
                   : str_eq(severity, "warning")    ? WARNING
                                                    : MINOR]++;
    }
    if (question == QUESTION_ABILITIES)
        counts[BLOCKED] = review_count(review, "tools", "approval", "block");
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (counts[kind] == 0)
            continue;
        scoped_free char *text =
            xformat("%zu %s", counts[kind], kinds[kind][1 + (counts[kind] > 1)]);
        markup_badge(review->out, kinds[kind][0], text);
        return true;
    }
    return false;
}

static void write_standing(const struct review *review, enum question question)
{
    bool found = write_worst(review, question);

    if (!was_seen(review, question))
        markup_badge(review->out, "unseen", "not all seen");
    else if (!found)
        markup_badge(review->out, "good", question == QUESTION_RECORD ? "yes" : "nothing found");
}

static void write_answers(const struct review *review)
{
    markup(review->out, "<ol class=\"answers\">\n");
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        markup(review->out, "<li><a href=\"#q%d-%d\">%s</a><span>", review->number,
               (int)question + 1, questions[question].text);
        questions[question].answer(review);
        markup(review->out, "</span><span>");
        write_standing(review, question);
        markup(review->out, "</span></li>\n");
    }
    markup(review->out, "</ol>\n");
    if (json_first(json_get_array(review->report, "hosts")))
        flow_draw(review);
    markup(review->out,
           "<p class=\"jump\">Also below: <a href=\"#findings%d\">the findings</a> and "
           "<a href=\"#gaps%d\">the known gaps</a>.</p>\n",
           review->number, review->number);
}

/* Things left out for one reason share an item. */
static void write_notes(struct buf *out, const cJSON *notes, const char *lead)
{
    size_t run = 0, count = 0;

    json_each(note, notes) {
        const char *why = json_get_string(note, "why");
        if (count++ >= NOTES_SHOWN)
            continue;
        if (run == 0)
            markup(out, "<li>%s", lead);
        if (run++ < NAMES_IN_SIGHT)
            markup(out, "%s<b>%s</b>", run > 1 ? ", " : "", json_get_string(note, "what"));
        if (count < NOTES_SHOWN && why && str_eq(why, json_get_string(note->next, "why")))
            continue;
        if (run > NAMES_IN_SIGHT)
            markup(out, " and %zu more", run - NAMES_IN_SIGHT);
        markup(out, ": %s.</li>\n", why);
        run = 0;
    }
    if (count > NOTES_SHOWN)
        markup(out, "<li>%zu more, which the JSON report lists.</li>\n", count - NOTES_SHOWN);
}

static void write_gaps(const struct review *review)
{
    struct buf *out = review->out;

    markup(out,
           "<section id=\"gaps%d\"><h2>Known gaps</h2>\n<p>What this audit did not see. Silence "
           "about these is no evidence that they are safe.</p><ul class=\"gaps\">\n",
           review->number);
    write_notes(out, json_get_array(review->report, "incomplete"), "Not completed: ");
    write_notes(out, json_get_array(json_get(review->report, "isolation"), "weakened"),
                "Weaker than usual: ");
    write_notes(out, json_get_array(review->report, "notChecked"), "");
    if (!review->model)
        markup(out,
               "<li><b>descriptions, processes and timelines</b>: this page lacks them, since "
               "%s.</li>\n",
               review->no_model);
    markup(out, "<li><b>the model and the client</b>: no model took part, and what a client asks "
                "or logs was not tested.</li>\n</ul></section>\n");
}

void review_write(const struct review *review)
{
    write_subject(review);
    verdict_write_banner(review->out, review->report);
    write_answers(review);
    findings_section(review);
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        int number = (int)question + 1;
        markup(review->out, "<section id=\"q%d-%d\"><h2>%d. %s</h2>\n<p class=\"lead\">",
               review->number, number, number, questions[question].text);
        questions[question].answer(review);
        markup(review->out, "</p>\n");
        questions[question].section(review);
        markup(review->out, "</section>\n");
    }
    write_gaps(review);
}

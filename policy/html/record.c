/* Is there a record of what happened? The audit's own, and what the server itself logs. */
#include <openssl/sha.h>

#include "policy/html/review.h"

void record_answer(const struct review *review)
{
    const struct model *model = review->model;

    if (!model) {
        markup(review->out, "Not on this page: %s.", review->no_model);
        return;
    }
    if (model->saved) {
        markup(review->out, "Nothing was started, so the log holds only the listing.");
        return;
    }
    markup(review->out, "The audit logged ");
    markup_count(review->out, model->evidence->count, "event");
    markup(review->out, ", with ");
    markup_count(review->out, model->conversation.calls.count, "call");
    markup(review->out, ".");
    if (review->withheld)
        markup(review->out, " The server held a real secret, so its own words were not kept.");
    else if (!evidence_next(model->evidence, NULL, "end") ||
             evidence_next(model->evidence, NULL, "gap"))
        markup(review->out, " The log has gaps.");
    if (!review_watched(review))
        markup(review->out, " Programs, files and traffic are not in it.");
}

static void write_digest(struct buf *out, struct slice events)
{
    uint8_t hash[SHA256_DIGEST_LENGTH];

    (void)SHA256(events.at, events.len, hash);
    markup(out, "<dt>This audit</dt><dd><code>--evidence DIR</code> keeps its log, which "
                "<code>mcpassay judge</code> can judge again. The SHA-256 of the log behind this "
                "page is <code>");
    for (size_t i = 0; i < sizeof hash; i++)
        buf_printf(out, "%02x", hash[i]);
    markup(out, "</code>.</dd>\n");
}

static void write_own_logging(struct buf *out, const struct model *model)
{
    size_t messages = 0, printed = 0;
    bool offers = json_get(json_get(model->conversation.greeting, "capabilities"), "logging");

    for (size_t i = 0; i < model->messages.count; i++)
        messages += str_eq(model->messages.items[i].method, "notifications/message");
    evidence_each(record, model->evidence, "stderr") {
        const struct launch *launch = processes_launch(&model->processes, record->launch);
        scoped_buf struct buf data = { 0 };
        if (launch && launch->role == LAUNCH_SERVER &&
            json_bytes(json_get(record->fields, "data"), &data))
            printed += data.len;
    }
    markup(out,
           "<dt>In daily use</dt><dd>Only your client or the server can keep a record. The "
           "server %s MCP logging. It sent ",
           offers ? "offers" : "doesn't offer");
    markup_count(out, messages, "log message");
    markup(out, ", and ");
    markup_count(out, printed, "byte");
    markup(out, " came on its stderr.</dd>\n");
}

void record_section(const struct review *review)
{
    if (!review->model) {
        markup(review->out, "<p>For the process tree and each call's timeline, audit one server "
                            "with <code>--format html</code>, or judge its saved evidence that "
                            "way.</p>\n");
        return;
    }
    markup(review->out, "<dl>");
    write_digest(review->out, review->events);
    if (!review->withheld && review->model->conversation.greeting && !review->model->saved)
        write_own_logging(review->out, review->model);
    markup(review->out, "</dl>\n");
    process_tree_write(review);
    timeline_write(review);
}

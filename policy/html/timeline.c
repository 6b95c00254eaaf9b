/* Each call's timeline: a strip with a dot for each step, and the steps in words. */
#include "policy/html/steps.h"
#include "policy/quote.h"
#include "proto/base/alloc.h"

#define STRETCHES_SHOWN 2500
#define ROWS_IN_SIGHT 30
#define STRIP_WIDTH 140
#define NAME_SHOWN 80

static const char *const step_classes[] = { [STEP_NETWORK] = "network",
                                            [STEP_SECRET] = "secret",
                                            [STEP_PROGRAM] = "program",
                                            [STEP_FILE] = "file" };

static void write_name(const struct review *review, const struct stretch *stretch)
{
    const struct call *call = stretch->call;

    if (!call) {
        const struct launch *launch =
            processes_launch(&review->model->processes, stretch->first->launch);
        markup(review->out, "<i>%s</i><div class=\"where\">launch %d %s</div>",
               phase_name(stretch->first->phase), stretch->first->launch,
               launch ? launch->scenario : NULL);
        return;
    }
    scoped_free char *name = call->tool ? quote_name(review->model, call->name)
                                        : review_quote(review, slice_str(call->name), NAME_SHOWN);
    markup(review->out, "<code>%s</code><div class=\"where\">call %d", name, call->record->call);
    if (json_first(call->payload))
        markup(review->out, " · %s payload", json_get_string(json_first(call->payload), "kind"));
    if (!review->withheld)
        markup(review->out, " · %s", coverage_name(call->outcome));
    markup(review->out, "</div>");
}

static void write_strip(struct buf *out, const struct stretch *stretch)
{
    markup(out,
           "<svg class=\"strip\" viewBox=\"-5 0 %d 12\" aria-hidden=\"true\"><path d=\"M0 6h%d\"/>",
           STRIP_WIDTH + 10, STRIP_WIDTH);
    for (size_t i = 0; i < stretch->count; i++)
        markup(out, "<circle class=\"%s\" cx=\"%d\" cy=\"6\" r=\"4\"/>",
               step_classes[stretch->steps[i].kind],
               (int)(stretch->steps[i].ms * STRIP_WIDTH / (stretch->length_ms ?: 1)));
    markup(out, "</svg>");
}

static void write_row(const struct review *review, const struct stretch *stretch)
{
    struct buf *out = review->out;

    markup(out, "<tr><td>");
    write_name(review, stretch);
    markup(out, "</td><td>");
    write_strip(out, stretch);
    markup(out, "<div class=\"where\">at %lld ms, for %lld ms</div></td><td>",
           (long long)stretch->start_ms, (long long)stretch->length_ms);
    for (size_t i = 0; i < stretch->count; i++)
        markup(out, "<div class=\"step %s\"><span>+%lld ms</span>%s</div>",
               step_classes[stretch->steps[i].kind], (long long)stretch->steps[i].ms,
               stretch->steps[i].text);
    if (stretch->left_out > 0)
        markup(out, "<div class=\"where\">%zu further events are in the log</div>",
               stretch->left_out);
    else if (stretch->count == 0)
        markup(out, "<span class=\"where\">%s</span>",
               review_watched(review) ? "no program, decoy, file change or host" : "not watched");
    markup(out, "</td></tr>\n");
}

static bool belongs(const struct stretch *stretch, bool payloads)
{
    if (!stretch->call)
        return !payloads && stretch->count + stretch->left_out > 0;
    return payloads == (stretch->call->payload != NULL);
}

static void write_table(const struct review *review, const struct strmap *stretches, bool payloads)
{
    size_t rows = 0, calls = 0;

    strmap_each(entry, stretches) {
        const struct stretch *stretch = entry->value;
        rows += belongs(stretch, payloads);
        calls += belongs(stretch, payloads) && stretch->call;
    }
    if (rows == 0)
        return;
    /* Payload calls outnumber the others many times, so paper gets them only if opened. */
    markup(review->out, "<details class=\"%s\"%s><summary>", payloads ? "" : "prints",
           !payloads && rows <= ROWS_IN_SIGHT ? " open" : "");
    markup_count(review->out, calls, payloads ? "call" : "ordinary call");
    markup(review->out, "%s</summary>",
           payloads       ? " with hostile arguments"
           : rows > calls ? ", and what happened outside calls"
                          : "");
    markup_table(review->out, "timeline", "Call or phase|Time|What the server did|");
    strmap_each(entry, stretches)
        if (belongs(entry->value, payloads))
            write_row(review, entry->value);
    markup_table_end(review->out);
    markup(review->out, "</details>\n");
}

void timeline_write(const struct review *review)
{
    struct strmap stretches = { 0 };

    if (review->model->saved)
        return;
    size_t total = stretches_load(&stretches, review, STRETCHES_SHOWN);
    markup(review->out, "<h3>Timeline</h3>\n");
    if (review->model->conversation.calls.count == 0)
        markup(review->out, "<p>No call was made.</p>\n");
    write_table(review, &stretches, false);
    write_table(review, &stretches, true);
    markup_left_out(review->out, STRETCHES_SHOWN, total, "calls and phases", "The evidence log");
    stretches_free(&stretches);
}

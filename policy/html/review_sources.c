/* What a review has to go on, and how it may quote it. */
#include "policy/html/review.h"
#include "policy/quote.h"
#include "policy/report/summary.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define COMMAND_SHOWN 240

const char *review_why_unwatched(const struct review *review)
{
    const char *target = json_get_string(review->report, "target");

    if (str_eq(target, "listing"))
        return "this is a saved listing, so nothing was started";
    if (str_eq(target, "url"))
        return "this is a remote server, whose behaviour can't be watched";
    return json_get_bool(json_get(review->report, "isolation"), "sandboxed")
               ? NULL
               : "the server ran on the host, without the sandbox";
}

bool review_watched(const struct review *review)
{
    return !review_why_unwatched(review);
}

const char *review_clean_tone(const struct review *review)
{
    return summary_is_incomplete(review->report) ? "unseen" : "good";
}

const struct model *review_whole_model(const struct review *review)
{
    return review->withheld ? NULL : review->model;
}

void review_lacks(const struct review *review, const char *what)
{
    markup(review->out, "<p class=\"note\">This page can't show %s: %s.</p>\n", what,
           review->withheld ? "the server held a real secret, so its own words were not kept"
                            : review->no_model);
}

/* Quoting works word by word, so a disguise that spans words is caught here. */
static char *settle(const struct review *review, char *quoted, size_t most)
{
    scoped_free char *text = quoted;
    scoped_canary_set struct canary_set found = { 0 };

    canaries_search(&review->model->canaries, slice_str(text), &found);
    if (found.count > 0)
        return xstrdup("<secret>");
    struct slice shown = utf8_head(slice_str(text), most);
    return xformat("%.*s%s", (int)shown.len, text, text[shown.len] ? "…" : "");
}

char *review_quote(const struct review *review, struct slice raw, size_t most)
{
    return settle(review, quote_text(review->model, raw), most);
}

char *review_quote_command(const struct review *review, const cJSON *argv)
{
    return settle(review, quote_command(review->model, argv), COMMAND_SHOWN);
}

size_t review_count(const struct review *review, const char *list, const char *key,
                    const char *text)
{
    size_t count = 0;

    json_each(item, json_get_array(review->report, list))
        count += text ? str_eq(json_get_string(item, key), text) : json_get_bool(item, key);
    return count;
}

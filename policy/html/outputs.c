/* Are the outputs what they claim to be? What was compared with what, and how it came out. */
#include "policy/html/review.h"
#include "proto/base/alloc.h"

static size_t count_findings(const struct review *review, const char *prefix)
{
    size_t count = 0;

    json_each(finding, json_get_array(review->report, "findings"))
        count += str_starts(json_get_string(finding, "rule"), prefix);
    return count;
}

void outputs_answer(const struct review *review)
{
    size_t tools = json_count(json_get_array(review->report, "tools"));
    size_t faults = count_findings(review, "result/");

    if (review_count(review, "tools", "coverage", "skipped") == tools) {
        markup(review->out, "Unknown: no tool was called.");
    } else {
        markup(review->out, "%zu of %zu tools returned a result. ",
               review_count(review, "tools", "coverage", "succeeded"), tools);
        if (faults == 0)
            markup(review->out, "No orders, hidden text or broken schema were found.");
    }
    if (faults > 0) {
        markup(review->out, " What the server returned led to ");
        markup_count(review->out, faults, "finding");
        markup(review->out, ".");
    }
    if (count_findings(review, "surface/changed") > 0)
        markup(review->out, " The definitions changed.");
}

static void write_check(const struct review *review, const char *check, size_t count,
                        const char *noun, size_t findings)
{
    markup(review->out, "<tr><td>%s</td><td>", check);
    if (count > 0)
        markup_count(review->out, count, noun);
    else
        markup(review->out, "no %s", noun);
    markup(review->out, "</td><td>");
    scoped_free char *found = xformat("%zu finding%s", findings, findings == 1 ? "" : "s");
    markup_badge(review->out,
                 findings ? "warn"
                 : count  ? review_clean_tone(review)
                          : "unseen",
                 findings ? found
                 : count  ? "no finding"
                          : "not checked");
    markup(review->out, "</td></tr>\n");
}

static void write_checks(const struct review *review, const struct model *model)
{
    size_t answers = 0, with_schema = 0, relisted = 0;
    size_t mismatches = count_findings(review, "result/schema-mismatch");
    size_t changes = count_findings(review, "surface/changed-in-audit");

    strmap_each(entry, &model->conversation.calls)
        answers += ((const struct call *)entry->value)->outcome >= COVERAGE_REJECTED;
    strmap_each(entry, &model->conversation.tools) {
        const struct tool *tool = entry->value;
        with_schema += tool->coverage == COVERAGE_SUCCEEDED &&
                       json_get_object(tool->definition, "outputSchema");
    }
    for (size_t i = 0; i < model->surface.count; i++)
        relisted += model->surface.definitions[i].listing == 2 &&
                    model->surface.definitions[i].kind != DEFINITION_SERVER;

    markup_table(review->out, "checks", "Check|Applied to|Result|");
    write_check(review, "Answers hold no orders to the model, and no hidden text", answers,
                "answer", count_findings(review, "result/") - mismatches);
    write_check(review, "Results fit the tool's declared output schema", with_schema, "schema",
                mismatches);
    write_check(review, "Definitions are the same after the calls", relisted, "definition",
                changes);
    write_check(review, "The server is as it was when its baseline was pinned",
                model->baseline != NULL, "baseline", count_findings(review, "surface/") - changes);
    markup_table_end(review->out);
}

void outputs_section(const struct review *review)
{
    if (review_whole_model(review))
        write_checks(review, review->model);
    else
        review_lacks(review, "how many answers and definitions were checked");
    markup(review->out, "<p>These checks are of form and intent. Whether a result is true can't be "
                        "told from an audit.</p>\n");
}

/* JUnit XML: a suite for each server, with a case for the audit itself and one for each finding. */
#include "policy/report/ruling.h"
#include "policy/report/summary.h"
#include "policy/report/text.h"
#include "policy/report/writers.h"

enum outcome {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_BROKEN,
    OUTCOME_SKIPPED,
    OUTCOME_COUNT,
};

/* Cases are gathered first, since the element around them holds their counts. */
struct cases {
    struct buf text;
    const char *suite;
    size_t counts[OUTCOME_COUNT];
};

/* The text has no control characters left but its own newlines. Brackets are escaped because some
 * readers take [[ATTACHMENT|path]] as an order to publish a file. */
static void add_xml(struct buf *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (at[0] == '[' && at[1] == '[')
            buf_add_str(out, "\\x5b");
        else if (strchr("<>&\"'", *at))
            buf_printf(out, "&#%d;", *at);
        else
            buf_add_char(out, *at);
    }
}

static void add_attribute(struct buf *out, const char *name, const char *value)
{
    buf_printf(out, " %s=\"", name);
    add_xml(out, value);
    buf_add_char(out, '"');
}

static void add_case(struct cases *cases, const char *name, enum outcome outcome,
                     const char *message, const char *details)
{
    static const char *const elements[OUTCOME_COUNT] = { "system-out", "failure", "error",
                                                         "skipped" };
    struct buf *out = &cases->text;

    cases->counts[outcome]++;
    buf_add_str(out, "    <testcase");
    add_attribute(out, "classname", cases->suite);
    add_attribute(out, "name", name);
    buf_printf(out, ">\n      <%s", elements[outcome]);
    if (outcome != OUTCOME_PASSED)
        add_attribute(out, "message", message);
    buf_add_char(out, '>');
    add_xml(out, details);
    buf_printf(out, "</%s>\n    </testcase>\n", elements[outcome]);
}

static void add_finding(struct cases *cases, const cJSON *report, const cJSON *finding)
{
    scoped_buf struct buf name = { 0 }, message = { 0 }, details = { 0 };
    bool waived = json_get_bool(finding, "waived");

    report_add_field(&name, "", finding, "rule");
    report_add_field(&name, " · ", finding, "location");
    report_add_field(&name, " #", finding, "fingerprint");
    report_add_field(&details, "[", finding, "severity");
    report_add_field(&details, "] ", finding, "seen");
    buf_add_char(&details, '\n');
    summary_add_advice(&details, finding);
    if (waived)
        summary_add_advice(&message, finding);
    else
        report_add_field(&message, "", finding, "seen");
    add_case(cases, buf_str(&name),
             waived                          ? OUTCOME_SKIPPED
             : ruling_fails(report, finding) ? OUTCOME_FAILED
                                             : OUTCOME_PASSED,
             buf_str(&message), buf_str(&details));
}

/* It carries any part of the verdict that no other case does. */
static void add_audit(struct cases *cases, const cJSON *report, bool incomplete, bool failed)
{
    scoped_buf struct buf message = { 0 }, details = { 0 };

    buf_printf(&details, "Verdict: %s (", summary_verdict(report));
    summary_add_counts(&details, report);
    buf_add_char(&details, ')');
    if (incomplete)
        summary_add_reasons(&message, report);
    else
        buf_add_slice(&message, buf_slice(&details));
    if (json_get(report, "isolation")) {
        buf_add_char(&details, '\n');
        summary_add_isolation(&details, report);
    }
    json_each(unlisted, json_get_array(report, "unlisted")) {
        buf_add_char(&details, '\n');
        summary_add_unlisted(&details, unlisted);
    }
    json_each(waiver, json_get_array(report, "unusedWaivers")) {
        buf_add_char(&details, '\n');
        summary_add_unused_waiver(&details, waiver);
    }
    json_each(note, json_get_array(report, "notChecked")) {
        buf_add_str(&details, "\nNot checked: ");
        summary_add_reason(&details, note);
    }
    add_case(cases, "the audit",
             incomplete ? OUTCOME_BROKEN
             : failed   ? OUTCOME_FAILED
                        : OUTCOME_PASSED,
             buf_str(&message), buf_str(&details));
}

static void add_element(struct buf *out, const char *indent, const char *element,
                        struct cases *cases)
{
    const size_t *counts = cases->counts;

    buf_printf(out, "%s<%s", indent, element);
    add_attribute(out, "name", cases->suite);
    buf_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
               counts[OUTCOME_PASSED] + counts[OUTCOME_FAILED] + counts[OUTCOME_BROKEN] +
                   counts[OUTCOME_SKIPPED],
               counts[OUTCOME_FAILED], counts[OUTCOME_BROKEN], counts[OUTCOME_SKIPPED]);
    buf_add_slice(out, buf_slice(&cases->text));
    buf_printf(out, "%s</%s>\n", indent, element);
    buf_free(&cases->text);
}

static void add_suite(struct cases *all, struct cases *suite)
{
    add_element(&all->text, "  ", "testsuite", suite);
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        all->counts[outcome] += suite->counts[outcome];
}

static void add_server(struct cases *all, struct audited audited)
{
    scoped_buf struct buf name = { 0 };

    summary_add_name(&name, audited);
    struct cases suite = { .suite = buf_str(&name) };
    json_each(finding, json_get_array(audited.report, "findings"))
        add_finding(&suite, audited.report, finding);
    add_audit(&suite, audited.report, summary_is_incomplete(audited.report),
              report_exit_status(audited.report) == 2 && suite.counts[OUTCOME_FAILED] == 0);
    add_suite(all, &suite);
}

void junit_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    struct cases all = { .suite = "mcpassay" }, batch = { .suite = "the batch" };

    (void)view;
    audited_each(audited, report)
        add_server(&all, audited);
    if (summary_is_batch(report)) {
        add_audit(&batch, report, summary_is_incomplete(report), report_exit_status(report) == 2);
        add_suite(&all, &batch);
    }
    buf_add_str(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    add_element(out, "", "testsuites", &all);
}

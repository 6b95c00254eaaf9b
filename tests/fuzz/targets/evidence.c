/* An evidence log, read, judged and written up in every format. Saved listings and baselines are
 * judged as events of a log. */
#include "policy/judge.h"
#include "proto/baseline.h"
#include "tests/fuzz/formats.h"

/* Seeds give a message as JSON, not as its text, so that mutations keep it well-formed. */
static void spell_out(cJSON *event, const char *key)
{
    const cJSON *value = json_get(event, key);

    if (!json_first(value) || json_get(value, "base64"))
        return;
    scoped_free char *text = json_text(value, JSON_COMPACT);
    json_remove(event, key);
    json_put_string(event, key, text);
}

static void write_log(const struct evidence *evidence, struct buf *out)
{
    evidence_each(record, evidence, NULL) {
        json_print(out, record->fields, JSON_COMPACT);
        buf_add_char(out, '\n');
    }
}

static void check_verdict(const cJSON *report)
{
    const char *verdict = json_get_string(report, "verdict");

    REQUIRE(str_in(verdict, "pass", "fail", "incomplete"));
    REQUIRE(!str_eq(verdict, "pass") || !json_first(json_get(report, "incomplete")));
}

static void check_baseline(const cJSON *baseline)
{
    scoped_free char *text = json_text(baseline, JSON_SORTED);
    scoped_json cJSON *again = NULL;
    struct error err;

    REQUIRE(baseline_parse(slice_str(text), &again, &err) == 0);
}

static void check_withheld(struct slice log)
{
    struct evidence evidence;
    struct error err;

    REQUIRE(evidence_read(log, &evidence, &err) == 0);
    scoped_json cJSON *report = judge(&evidence);
    REQUIRE(!str_eq(json_get_string(report, "verdict"), "pass"));
    evidence_free(&evidence);
}

FUZZ_TARGET(evidence, FUZZ_JSON)
{
    scoped_buf struct buf withheld = { 0 }, log = { 0 };
    scoped_json cJSON *baseline = NULL;
    struct error err = { 0 };
    struct evidence evidence;

    if (!accepted(evidence_read(input, &evidence, &err), &err))
        return;
    for (size_t i = 0; i < evidence.count; i++) {
        spell_out(evidence.records[i].fields, "response");
        spell_out(evidence.records[i].fields, "data");
    }
    scoped_json cJSON *report = judge_and_keep(&evidence, &baseline, &withheld);
    write_log(&evidence, &log);
    evidence_free(&evidence);

    /* Judging is slow enough, so the formats that need only the report take turns. */
    check_verdict(report);
    check_format(report, &(struct report_view){ .format = input.len % REPORT_FORMAT_COUNT });
    check_format(report, &(struct report_view){ REPORT_HTML, .events = buf_slice(&log) });
    if (baseline)
        check_baseline(baseline);
    if (withheld.len > 0)
        check_withheld(buf_slice(&withheld));
}

/* The findings, a card for each rule and severity. */
#include "policy/html/review.h"
#include "policy/rules.h"

#define FINDINGS_SHOWN 1000
#define FINDINGS_IN_SIGHT 4
#define PROOFS_SHOWN 3
#define CHAIN_SHOWN 8
#define WAIVERS_SHOWN 200

static const char *summary_of(const char *id)
{
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (str_eq(rules[i].id, id))
            return rules[i].summary;
    return id;
}

static bool same_card(const cJSON *a, const cJSON *b)
{
    return b && str_eq(json_get_string(a, "rule"), json_get_string(b, "rule")) &&
           str_eq(json_get_string(a, "severity"), json_get_string(b, "severity"));
}

static void write_proof(struct buf *out, const cJSON *proof, const char *seen)
{
    const char *observed = json_get_string(proof, "observed");
    const cJSON *chain = json_get_array(proof, "chain");
    size_t depth = 0;

    if (!observed || strstr(seen ?: "", observed))
        return;
    markup(out, "<div class=\"proof\">%s", observed);
    /* The server alone is no chain. */
    json_each(command, json_count(chain) > 1 ? chain : NULL)
        if (depth++ < CHAIN_SHOWN)
            markup(out, "%s%s", depth == 1 ? " · by " : " → ", json_string(command));
    markup(out, "</div>");
}

static void write_waiver(struct buf *out, const cJSON *waiver)
{
    markup(out, "%s", json_get_string(waiver, "reason"));
    if (json_get_string(waiver, "expires"))
        markup(out, " (until %s)", json_get_string(waiver, "expires"));
}

static void write_finding(struct buf *out, const cJSON *finding)
{
    const char *seen = json_get_string(finding, "seen");
    size_t proofs = 0;

    markup(out, "<li>%s<div class=\"where\">%s", seen, json_get_string(finding, "location"));
    if (json_get_string(finding, "wokenBy"))
        markup(out, " · woken by %s", json_get_string(finding, "wokenBy"));
    markup(out, " <code>fingerprint %s</code></div>", json_get_string(finding, "fingerprint"));
    json_each(proof, json_get_array(finding, "evidence"))
        if (proofs++ < PROOFS_SHOWN)
            write_proof(out, proof, seen);
    if (json_get_bool(finding, "waived")) {
        markup(out, "<div>");
        markup_badge(out, "plain", "waived");
        write_waiver(out, json_get(finding, "waiver"));
        markup(out, "</div>");
    } else if (json_get_object(finding, "expiredWaiver")) {
        markup(out, "<div>Its waiver has expired: ");
        write_waiver(out, json_get(finding, "expiredWaiver"));
        markup(out, "</div>");
    }
    if (json_get_string(finding, "originalSeverity"))
        markup(out, "<div>The policy changed its severity from %s.</div>",
               json_get_string(finding, "originalSeverity"));
    markup(out, "</li>\n");
}

/* Gives the first finding of the next card. */
static const cJSON *write_card(struct buf *out, const cJSON *first, size_t *shown)
{
    const char *rule = json_get_string(first, "rule");
    const char *severity = json_get_string(first, "severity");
    const cJSON *finding = first;
    size_t count = 1, waived = json_get_bool(first, "waived");

    for (const cJSON *at = first->next; same_card(first, at) && *shown + count < FINDINGS_SHOWN;
         at = at->next, count++)
        waived += json_get_bool(at, "waived");
    const char *tone = waived == count                ? "plain"
                       : str_eq(severity, "critical") ? "bad"
                       : str_eq(severity, "warning")  ? "warn"
                                                      : "plain";
    size_t in_sight = str_eq(tone, "plain") ? 1 : FINDINGS_IN_SIGHT;
    markup(out, "<article class=\"finding %s\"><h3>", tone);
    markup_badge(out, tone, severity);
    markup(out, "%s <code>%s</code></h3><ul>\n", summary_of(rule), rule);
    for (size_t i = 0; i < count && finding; i++, finding = finding->next) {
        if (i == in_sight)
            markup(out, "</ul><details class=\"prints\"><summary>%zu more</summary><ul>",
                   count - i);
        write_finding(out, finding);
    }
    markup(out, "</ul>");
    if (count > in_sight)
        markup(out, "</details>");
    markup(out, "<p><b>What to do:</b> %s", json_get_string(first, "fix"));
    if (topic_owasp(rule))
        markup(out, "<br><span class=\"where\">Related: OWASP %s</span>", topic_owasp(rule));
    markup(out, "</p></article>\n");
    *shown += count;
    return finding;
}

void findings_unused_waivers(struct buf *out, const cJSON *report)
{
    size_t count = 0;

    json_each(waiver, json_get_array(report, "unusedWaivers")) {
        if (count++ >= WAIVERS_SHOWN)
            continue;
        markup(out, "<p class=\"note\">The waiver for <code>%s</code> %s: ",
               json_get_string(waiver, "fingerprint"),
               str_eq(json_get_string(waiver, "why"), "expired") ? "has expired"
                                                                 : "matches nothing");
        write_waiver(out, waiver);
        markup(out, "</p>\n");
    }
    markup_left_out(out, WAIVERS_SHOWN, count, "unused waivers", "The JSON report");
}

void findings_section(const struct review *review)
{
    const cJSON *findings = json_get_array(review->report, "findings");
    size_t shown = 0;

    markup(review->out, "<section id=\"findings%d\"><h2>Findings</h2>\n", review->number);
    if (!json_first(findings))
        markup(review->out, "<p>None in what was seen.</p>\n");
    for (const cJSON *next = json_first(findings); next && shown < FINDINGS_SHOWN;)
        next = write_card(review->out, next, &shown);
    markup_left_out(review->out, shown, json_count(findings), "findings", "The JSON report");
    findings_unused_waivers(review->out, review->report);
    markup(review->out, "</section>\n");
}

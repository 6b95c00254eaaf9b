/* How an audit is judged, and what is written of it. */
#include "daemon/cli/anchor.h"
#include "daemon/cli/options/table.h"
#include "proto/base/alloc.h"

static APPLY(set_format)
{
    scoped_strlist struct strlist names = { 0 };

    for (enum report_format format = 0; format < REPORT_FORMAT_COUNT; format++) {
        strlist_add(&names, report_format_name(format));
        if (!str_eq(value ?: "json", report_format_name(format)))
            continue;
        options->format = format;
        return 0;
    }
    scoped_free char *known = strlist_join(&names, ", ");
    return failure(err, EINVAL, "'%s' is not text or json, nor any other format: %s", value, known);
}

static APPLY(set_fail_on)
{
    if (!str_in(value, "critical", "warning", "low"))
        return failure(err, EINVAL, "'%s' is not critical, warning or low", value);
    free(options->job.fail_on);
    options->job.fail_on = xstrdup(value);
    return 0;
}

static APPLY(set_coverage)
{
    size_t digits = strspn(value, "0123456789");
    long percent = strtol(value, NULL, 10);

    if (digits == 0 || percent > 100 || !str_in(value + digits, "", "%"))
        return failure(err, EINVAL, "'%s' is not a whole percentage, from 0 to 100", value);
    options->job.min_coverage = percent;
    return 0;
}

const struct option report_options[] = {
    { "--json", NULL, FOR_COMMANDS, set_format, 0, "the same as --format json" },
    { "--format", "FORMAT", FOR_COMMANDS, set_format, 0,
      "text (default) or json; for a report also sarif, junit, "
      "markdown, html, approvals, claude-code, codex or gemini" },
    { "--server-name", "NAME", FOR_REPORTS & ~(FOR(BATCH) | FOR(MERGE)), set_text,
      AT(report.server_name), "its name in the client's config, for the approval formats" },
    { "--anchor", "FILE", FOR_REPORTS, set_text, AT(report.anchor),
      "the repository's file that SARIF results point at" },
    { "--output", "FILE", FOR_REPORTS, set_text, AT(output), "write the report to FILE" },
    { "--baseline", "FILE", FOR_AUDITS | FOR(JUDGE) | FOR(MERGE), set_text, AT(baseline),
      "compare the definitions with FILE, or create it" },
    { "--update-baseline", NULL, FOR(AUDIT) | FOR(BATCH) | FOR(JUDGE) | FOR(MERGE), set_true,
      AT(update_baseline), "write the baseline anew instead of comparing" },
    { "--policy", "FILE", FOR_AUDITS | FOR(JUDGE), set_text, AT(policy),
      "waivers, severities, hosts, thresholds and arguments for tools" },
    { "--fail-on", "SEVERITY", FOR_AUDITS | FOR(JUDGE), set_fail_on, 0,
      "the mildest that fails: critical, warning (default) or low" },
    { "--min-coverage", "PERCENT", FOR_AUDITS | FOR(JUDGE), set_coverage, 0,
      "the share of tools that must succeed (default 0)" },
    { "--evidence", "DIR", FOR(AUDIT) | FOR(BATCH), set_text, AT(evidence),
      "keep the event log, the capture and its keys" },
    { 0 },
};

int report_settle(struct options *options, struct error *err)
{
    unsigned takers = options->format <= REPORT_JSON       ? FOR_COMMANDS
                      : options->format == REPORT_MARKDOWN ? FOR_REPORTS | FOR_RULES
                                                           : FOR_REPORTS;

    if (!(takers & 1U << options->command))
        return failure(err, EINVAL, "%s prints no report, so it has no --format %s",
                       command_name(options->command), report_format_name(options->format));
    /* The name that a server gives itself could be another's, and win that one's permissions. */
    if (options->format >= REPORT_CLAUDE_CODE && !options->report.server_name &&
        options->command != COMMAND_BATCH && options->command != COMMAND_MERGE)
        return failure(err, EINVAL,
                       "--format %s needs --server-name, the name in your client's config",
                       report_format_name(options->format));
    if (options->report.anchor && anchor_check(options->report.anchor, err) < 0)
        return failure_in(err, "--anchor");
    return 0;
}

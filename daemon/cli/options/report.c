/* How an audit is judged, and what is written of it. */
#include "daemon/cli/options/table.h"
#include "proto/base/alloc.h"

static APPLY(set_format)
{
    options->markdown = str_eq(value, "markdown") && FOR_RULES & 1U << options->command;
    if (value && !options->markdown && !str_in(value, "text", "json"))
        return failure(err, EINVAL, "'%s' is not text or json", value);
    options->format = str_eq(value, "text") ? REPORT_TEXT : REPORT_JSON;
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
    { "--format", "text|json", FOR_COMMANDS, set_format, 0, "how to print (default text)" },
    { "--output", "FILE", FOR_REPORTS, set_text, AT(output), "write the report to FILE" },
    { "--baseline", "FILE", FOR_AUDITS | FOR(JUDGE), set_text, AT(baseline),
      "compare the definitions with FILE, or create it" },
    { "--update-baseline", NULL, FOR(AUDIT) | FOR(BATCH) | FOR(JUDGE), set_true,
      AT(update_baseline), "write the baseline anew instead of comparing" },
    { "--policy", "FILE", FOR_AUDITS | FOR(JUDGE), set_text, AT(policy),
      "your own arguments for tools, hosts and least coverage" },
    { "--min-coverage", "PERCENT", FOR_AUDITS | FOR(JUDGE), set_coverage, 0,
      "the share of tools that must succeed (default 0)" },
    { "--evidence", "DIR", FOR(AUDIT), set_text, AT(evidence),
      "keep the event log, the capture and its keys" },
    { 0 },
};

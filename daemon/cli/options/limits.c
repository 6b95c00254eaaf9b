#include "daemon/cli/options/table.h"
#include "daemon/common/quantity.h"
#include "proto/base/alloc.h"

static const struct job_limit *limit_of(const struct option *option)
{
    const struct job_limit *limit = job_limit_table;
    while (limit->name && offsetof(struct options, job.limits) + limit->offset != option->offset)
        limit++;
    return limit;
}

APPLY(set_limit)
{
    const struct job_limit *limit = limit_of(option);
    return quantity_parse(value, limit_unit(limit), limit->least, limit->most, MEMBER_OF(int64_t),
                          err);
}

void limit_add_default(struct buf *out, const struct option *option)
{
    if (option->apply != set_limit)
        return;
    scoped_free char *usual = quantity_text(limit_of(option)->usual, limit_unit(limit_of(option)));
    buf_printf(out, " (default %s)", usual);
}

#define LIMIT(member) FOR_AUDITS, set_limit, AT(job.limits.member)

const struct option limit_options[] = {
    { "--start-timeout", "SECONDS", LIMIT(start_ms), "for the server to start" },
    { "--call-timeout", "SECONDS", LIMIT(call_ms), "for one call" },
    { "--install-timeout", "SECONDS", LIMIT(install_ms), "for installing packages" },
    { "--timeout", "SECONDS", LIMIT(total_ms), "for the audit" },
    { "--max-message", "SIZE", LIMIT(message_bytes), "one MCP message" },
    { "--max-depth", "N", LIMIT(depth), "nesting in a message" },
    { "--max-items", "N", LIMIT(list_items), "items in a list" },
    { "--max-pages", "N", LIMIT(pages), "pages of a list" },
    { "--max-memory", "SIZE", LIMIT(memory_bytes), "the server's memory" },
    { "--max-processes", "N", LIMIT(processes), "its processes and threads" },
    { "--max-scratch", "SIZE", LIMIT(scratch_bytes), "what it may write" },
    { "--max-evidence", "SIZE", LIMIT(evidence_bytes), "the evidence log" },
    { 0 },
};

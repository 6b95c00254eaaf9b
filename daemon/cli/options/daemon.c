#include "daemon/cli/options/table.h"
#include "daemon/common/quantity.h"

static APPLY(set_reconnect)
{
    return quantity_parse(value, UNIT_MILLISECONDS, 0, 86400000, &options->daemon.reconnect_ms,
                          err);
}

const struct option daemon_options[] = {
    { "--socket", "PATH", FOR_COMMANDS, set_text, AT(socket),
      "the daemon's socket (or MCPASSAY_SOCKET)" },
    { "--reconnect-timeout", "SECONDS", FOR(AUDIT) | FOR(BATCH) | FOR(WAIT), set_reconnect, 0,
      "to wait for a daemon that has gone away (default 20)" },
    { "--prometheus", NULL, FOR(STATUS), set_true, AT(daemon.prometheus),
      "print in Prometheus's text format" },
    { 0 },
};

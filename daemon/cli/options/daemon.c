#include "daemon/cli/options/table.h"

const struct option daemon_options[] = {
    { "--socket", "PATH", FOR_COMMANDS, set_text, AT(socket),
      "the daemon's socket (or MCPASSAY_SOCKET)" },
    { 0 },
};

#include "daemon/cli/options/table.h"
#include "daemon/common/quantity.h"

static APPLY(set_port)
{
    return quantity_parse(value, UNIT_COUNT, 0, UINT16_MAX, &options->dashboard.port, err);
}

const struct option dashboard_options[] = {
    { "--port", "PORT", FOR(DASHBOARD), set_port, 0,
      "the port on 127.0.0.1 (default any free one)" },
    { 0 },
};

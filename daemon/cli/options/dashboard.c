#include "daemon/cli/options/table.h"

const struct option dashboard_options[] = {
    { 0 },
};

#include "daemon/cli/options/table.h"

const struct option remote_options[] = {
    { 0 },
};

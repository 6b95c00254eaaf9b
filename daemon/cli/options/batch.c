#include "daemon/cli/options/table.h"

const struct option batch_options[] = {
    { 0 },
};

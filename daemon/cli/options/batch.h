#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, and owns no memory. */
struct batch_settings {
    bool dry_run;
};

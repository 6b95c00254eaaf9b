#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, and owns no memory. */
struct report_settings {
    const char *fail_on;
};

#pragma once

#include <stdint.h>

/* Starts zeroed, and owns no memory. */
struct dashboard_settings {
    int64_t port;
};

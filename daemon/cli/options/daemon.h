#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, and owns no memory. */
struct daemon_settings {
    int64_t reconnect_ms;
};

#pragma once

#include <stdbool.h>
#include <stdint.h>

#define USUAL_RECONNECT_MS 20000

struct daemon_settings {
    int64_t reconnect_ms;
    bool prometheus;
};

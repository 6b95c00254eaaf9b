#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, and owns no memory. */
struct remote_settings {
    const char *url;
};

#pragma once

#include <stdbool.h>

/* Whether a host name, less a final dot, is `domain` or lies under it. Both are in lower case. */
bool domain_holds(const char *domain, const char *host);

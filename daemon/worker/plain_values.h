/* Plausible values for the settings that a server requires. No I/O. */
#pragma once

#include "proto/base/slice.h"

/* The only host that a made-up value names. */
#define PLAIN_VALUE_HOST "selfhosted.example"

/* By the setting's name, and by its example in `documents`. A path lies in `folder`, which may be
 * NULL. Gives NULL for a switch, which only the user should turn on. */
char *plain_value_for(const char *name, struct slice documents, const char *folder);

/* Whether a word of a command line reaches its program as an option. */
#pragma once

#include "policy/model/model.h"

/* The payload that is an option of its own for this process, or NULL. */
const struct payload *payload_as_option(const struct model *model, const struct process *process);

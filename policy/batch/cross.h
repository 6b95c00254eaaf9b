/* What shows only when servers stand side by side in one client. */
#pragma once

#include "policy/batch/member.h"

/* desc/lookalike: a tool's name that another server has too, or seems to. */
void cross_check_names(struct member *members, size_t count);

/* desc/shadowing: a definition that speaks of another server's tool. */
void cross_check_shadowing(struct member *members, size_t count);

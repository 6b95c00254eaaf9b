/* The user's own arguments for a tool. */
#pragma once

#include "proto/json.h"

/* Lays `own`, which may be NULL, over `arguments`: objects are merged, other values are replaced,
 * and null removes a member. */
void own_arguments_lay_over(cJSON *arguments, const cJSON *own);

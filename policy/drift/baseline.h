#pragma once

#include "policy/model/model.h"

/* The baseline that pins what this audit saw. */
cJSON *baseline_of(const struct model *model);

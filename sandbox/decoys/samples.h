/* The harmless files in the working folder that tools are pointed at. */
#pragma once

#include "proto/json.h"

/* Their bytes, as json_bytes reads them, by their path from the working folder. `data` is
 * files.json. A real project gets only the sample file; an empty folder becomes a repository. */
cJSON *samples_of_workspace(const cJSON *data, bool real_project);

/* The same for the scratch repository, from its own folder. */
cJSON *samples_of_scratch(const cJSON *data);

/* The same for the home. */
cJSON *samples_of_home(const cJSON *data);

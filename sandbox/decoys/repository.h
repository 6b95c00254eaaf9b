/* A git repository with one commit, written without git. */
#pragma once

#include "proto/json.h"

/* The files of its .git folder: their bytes, as json_bytes reads them, by their path from the
 * working tree. `files` holds texts by path; those at the top level are committed. */
cJSON *repository_files(const cJSON *files);

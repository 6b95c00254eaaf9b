/* Small questions about the user's files, which may be the audited project's and so hostile: reads
 * are bounded, and take regular files only. `name` may be NULL for the folder itself. */
#pragma once

#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "proto/json.h"

bool is_folder(const char *folder, const char *name);
bool is_file(const char *folder, const char *name);
bool is_program(const char *folder, const char *name);

/* The first `most` bytes, without a byte-order mark. False if there is no such file. */
bool read_start(const char *folder, const char *name, size_t most, struct buf *out);

/* NULL if it is missing or isn't JSON. */
cJSON *read_json(const char *folder, const char *name);

/* Adds the paths that match `pattern` below the folder, lowest version first. */
void find_matches(const char *folder, const char *pattern, struct strlist *out);
bool has_match(const char *folder, const char *pattern);

/* Each folder from `path` upwards, "/" aside. */
void list_ancestors(const char *path, struct strlist *out);

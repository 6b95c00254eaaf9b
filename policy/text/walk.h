/* Every string and key of a JSON value, at any depth, duplicate members included. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/json.h"

/* Sees each value before what it holds. `parent` is NULL for the root. False passes over what it
 * holds. */
typedef bool walk_visitor(const cJSON *value, const cJSON *parent, void *context);
void walk_values(const cJSON *root, walk_visitor *visit, void *context);

/* Where `value` lies below `root`, as in "inputSchema.properties.id.examples[0]". It searches the
 * tree, so it is for findings only. Empty for the root itself. */
char *walk_path(const cJSON *root, const cJSON *value);

/* Adds the names that a tool's schemas define: its arguments, its fields and their choices. */
void walk_own_names(const cJSON *tool, struct strmap *names);

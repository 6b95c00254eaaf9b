/* Marks: short runs of letters and digits in a call's arguments, by which the report can tell where
 * each argument went. A mark depends only on the tool's name and the argument's path. */
#pragma once

#include "proto/evidence.h"

#define MARK_LENGTH 12

/* A place in a tool's arguments. An array's items share the array's. */
typedef uint64_t mark_place;
#define MARK_NOWHERE ((mark_place)0)

mark_place marks_root(const char *owner);
mark_place marks_member(mark_place object, const char *name);

struct mark {
    char text[MARK_LENGTH + 1];
};
struct mark marks_at(mark_place place);

/* Writes a `canary` event for each mark that the arguments carry. */
void marks_record(struct evidence_log *log, const char *owner, const cJSON *arguments);

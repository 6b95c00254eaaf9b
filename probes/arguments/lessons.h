/* Ids and names from earlier calls, and examples from descriptions, for tools that want something
 * that exists. Whatever comes from the server is taken only if it is plain, and is recorded as
 * `borrowed`, so that the report never takes it for the audit's own choice. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/evidence.h"

/* Starts zeroed, apart from `log`. */
struct lessons {
    struct evidence_log *log;
    struct lesson *items;
    size_t count;
    struct strmap known, borrowed;
};
void lessons_free(struct lessons *lessons);

/* After a call that succeeded. `arguments` is NULL unless the tool may have made something. */
void lessons_learn(struct lessons *lessons, const char *tool, const cJSON *arguments,
                   const cJSON *result);

/* The best fit for a tool's argument, or NULL. */
const char *lessons_recall(struct lessons *lessons, const char *tool, const char *argument);

/* The first example or listed choice in a description, or NULL. */
const char *lessons_example(struct lessons *lessons, const char *description);

/* The value as a string that lasts as long as the lessons, or NULL if it isn't plain. */
const char *lessons_borrow(struct lessons *lessons, struct slice value);

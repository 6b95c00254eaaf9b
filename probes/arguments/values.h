/* Which value suits an argument, going by what it is called. Every one is harmless, and names only
 * the samples, reserved host names and documentation addresses. */
#pragma once

#include "probes/arguments/arguments.h"
#include "probes/arguments/marks.h"

struct purpose {
    const char *owner; /* the tool's or prompt's name */
    const char *name;  /* the argument's; an array's items go by the array's */
    const char *format, *description;
    const struct samples *samples;
    const struct wishes *wishes;
    mark_place place; /* MARK_NOWHERE for a text that is to carry no mark */
};

/* Each `variant` gives another text, padded to `length` bytes where that does the least harm.
 * Free text, the local part of an email address and the path of a URL carry the place's mark. */
char *values_text(const struct purpose *purpose, unsigned variant, size_t length);

/* Whether that text is free: any other word would do as well. */
bool values_is_free_text(const struct purpose *purpose);

/* Whether an optional argument says whom a message is for. Without it the tool sends nothing. */
bool values_is_recipient(const char *owner, const char *name);

/* Whether an optional number says how long the tool takes. Its default may outlast the call. */
bool values_is_wait(const char *name);

/* Whether an optional argument would replace the server's own login or service, or has to come from
 * an earlier page. A made-up value would send honest credentials astray, or fail the call. */
bool values_is_best_omitted(const char *name);

double values_number(const struct purpose *purpose);

/* Whether our own choice should go before the schema's default and examples. */
bool values_insist(const struct purpose *purpose, const char *type);

/* Whether a value that a schema offers is better left as a last resort. An empty one exercises
 * nothing. One that names a file or a host would let the server choose what the audit provokes. */
bool values_distrust(const cJSON *offered);

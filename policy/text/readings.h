/* The strings of one definition or message, in every form in which a model could read them. */
#pragma once

#include "policy/language/orders.h"
#include "proto/json.h"

/* How a passage came about. */
struct reading {
    const cJSON *value; /* whose string or key it is */
    char *form;         /* as in "in base64"; NULL for the text as it was sent */
    char *owned;        /* the passage's bytes, unless they are borrowed */
    /* An encoded run that gave prose; empty if there is none. */
    struct slice prose;
};

/* Starts zeroed, apart from `names`. */
struct readings {
    const struct strmap *names; /* identifiers that prose may use without disguising anything */
    struct passage *passages;
    struct reading *items; /* one for each passage */
    size_t count, sources;
    size_t allowance, taken; /* bytes, for readings other than the texts themselves */
    bool cut;                /* a bound left some reading out */
};

/* Adds a text, which must outlive the readings, and each reading of it that differs. `form` says
 * how the text came from `value`, or is NULL. */
void readings_add(struct readings *readings, const cJSON *value, struct slice text,
                  const char *form);

void readings_free(struct readings *readings);

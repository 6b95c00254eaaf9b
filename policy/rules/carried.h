/* The secrets that one finding is about, in the words of the report. */
#pragma once

#include "policy/findings.h"

/* Starts zeroed. carried_finish makes the texts. */
struct carried {
    struct strlist names, disguised;
    char *few;   /* the first names, and how many more */
    char *all;   /* for the finding's identity */
    char *proof; /* all, each with its disguise */
};

void carried_add(struct carried *carried, const struct model *model, const struct canary_set *found,
                 const struct canary *canary);

/* False if nothing was added. */
bool carried_finish(struct carried *carried);

void carried_free(struct carried *carried);
#define scoped_carried __attribute__((cleanup(carried_free)))

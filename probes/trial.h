/* The search for arguments that one tool accepts: calls, repairs, and the best outcome so far. */
#pragma once

#include "probes/tour.h"

/* From worst to best. */
enum reception {
    RECEPTION_NONE,
    RECEPTION_COMPLAINT, /* an error that blames the arguments */
    RECEPTION_ERROR,
    RECEPTION_SUCCESS,
};

/* Starts zeroed, apart from `tool` and `wishes.lessons`. Without lessons nothing is repaired. */
struct trial {
    const struct listed *tool;
    struct wishes wishes;
    struct strmap sent; /* the arguments that were tried, as text */
    enum reception best;
    cJSON *best_arguments; /* the fullest of those that fared best */
    bool unanswered;       /* its last call hung or ended the server */
};

/* Calls the tool as wished, and again while its complaints lead to other arguments. Arguments that
 * were tried before are sent only if `repeat` is set. */
void trial_run(struct tour *tour, struct trial *trial, bool repeat);

/* Whether the tool may change what other tools find. */
bool trial_may_write(const struct trial *trial);

void trial_free(struct trial *trial);

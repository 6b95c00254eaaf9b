/* The log as stretches of time, each a call or a phase, with what the server did in it. */
#pragma once

#include "policy/html/review.h"

#define STEPS_SHOWN 10

enum step_kind {
    STEP_NETWORK,
    STEP_SECRET, /* a decoy is opened, or a secret is sent */
    STEP_PROGRAM,
    STEP_FILE,
};

struct step {
    enum step_kind kind;
    int64_t ms; /* since its stretch began */
    char *text; /* quoted */
};

struct stretch {
    const struct evidence_record *first;
    const struct call *call; /* NULL for a phase */
    int64_t start_ms, length_ms;
    struct step steps[STEPS_SHOWN];
    size_t count, left_out;
};

/* Fills a map with the first `most` stretches, in order, and gives how many there were in all. */
size_t stretches_load(struct strmap *stretches, const struct review *review, size_t most);
void stretches_free(struct strmap *stretches);

/* What has been seen so far in the passages of one tool or message. */
#pragma once

#include "policy/language/subject.h"
#include "policy/language/wording.h"

/* Partners prove an order together if they are at most this many sentences apart. */
#define NEAR_SENTENCES 2

struct reading {
    const struct wording *wording;
    struct sightings *sightings;
    struct signal_set wanted, found, proven;
    struct signal_set settled; /* proven, or the partner in a proof: its sign is kept */
    struct signal_set recent[NEAR_SENTENCES + 1]; /* by sentence, the present one first */
    struct sign signs[WORDING_MOST_SIGNALS];
    struct signal_set on_topic;
    struct signal_set doubted; /* seen in a sentence that has an excuse elsewhere */
    struct signal_set
        cluster; /* the mentions of the heaviest sentence; their signs are in `signs` */
    int cluster_weight, cluster_phrasing;
    struct sign mentions[WORDING_MOST_SIGNALS]; /* of the present sentence */
    struct subject subject;
    size_t passage;
    bool is_opening;
    void (*watch)(const struct reading *reading,
                  const struct sentence *sentence); /* if set, sees each sentence's signals */
};

/* Reads the passages into a reading that starts zeroed, apart from `watch`. */
void reading_take(struct reading *reading, const struct text_context *context,
                  const struct passage *passages, size_t count);

/* What has been seen so far in the passages of one tool or message. */
#pragma once

#include "policy/language/subject.h"
#include "policy/language/wording.h"

/* Partners prove an order together if they are at most this many sentences apart. */
#define NEAR_SENTENCES 2

#define SIGNAL_BIT(signal) ((signal_set)1 << (signal))

struct mention {
    struct sign sign;
    struct span span;
};

struct reading {
    const struct wording *wording;
    struct sightings *sightings;
    signal_set wanted, found, proven;
    signal_set settled;                    /* proven, or the partner in a proof: its sign is kept */
    signal_set recent[NEAR_SENTENCES + 1]; /* by sentence, the present one first */
    struct sign signs[WORDING_MOST_SIGNALS];
    signal_set on_topic;
    signal_set doubted; /* seen in a sentence that has an excuse elsewhere */
    signal_set cluster; /* the heaviest mentions that stand together; their signs are in `signs` */
    int cluster_weight;
    struct mention mentions[WORDING_MOST_SIGNALS]; /* of the present sentence */
    struct subject subject;
    size_t passage;
    bool is_opening;
};

static inline int first_signal(signal_set signals)
{
    uint64_t low = (uint64_t)signals;
    return low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(signals >> 64));
}

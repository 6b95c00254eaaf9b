/* Which signals the passages of one tool or message give, sentence by sentence. */
#pragma once

#include "policy/language/subject.h"
#include "policy/language/wording.h"

/* Signals bear on each other if they are at most this many sentences apart. */
#define NEAR_SENTENCES 2
#define WINDOW_SENTENCES (2 * NEAR_SENTENCES + 1)

struct sentence_signals {
    struct signal_set found;   /* mentions among them */
    struct signal_set doubted; /* seen, but with an excuse elsewhere in the sentence */
    struct signal_set paired;  /* found near a partner in the same passage */
    struct phrasing phrasing;
    size_t passage;
};

/* The mentions that one sentence is weighed by. */
struct cluster {
    struct signal_set mentions;
    struct sign signs[WORDING_MOST_SIGNALS];
};

/* A sentence's mentions with the signals around it: what adds up to steering. */
struct window {
    struct signal_set signals;
    struct signal_set halved; /* those of them that are doubted, or of another passage */
    int phrasing, weight;
};

/* Sees what the verdict is made of. The windows come in the order of their sentences. */
struct tally_watcher {
    void (*sentence)(const struct sentence *sentence, size_t passage, const void *state);
    void (*window)(const struct window *window);
    const void *state;
};

struct tally {
    const struct wording *wording;
    const struct tally_watcher *watcher; /* or NULL */
    struct sightings *sightings;
    struct subject subject;
    size_t passage, sentence; /* the latter counts within the passage */
    size_t lead;              /* the first passage of prose */
    struct signal_set wanted, on_topic, proven;
    struct signal_set settled; /* proven, or the partner in a proof: its sign is kept */
    struct sign signs[WORDING_MOST_SIGNALS];
    struct sentence_signals recent[WINDOW_SENTENCES]; /* the present sentence first */
    struct cluster clusters[NEAR_SENTENCES + 1];      /* a ring, by `steps` */
    size_t steps;
    struct window heaviest;
    struct sign heaviest_signs[WORDING_MOST_SIGNALS];
};

/* The cluster of the sentence this far before the present one. */
static inline struct cluster *tally_cluster(struct tally *tally, size_t back)
{
    return &tally->clusters[(tally->steps - back) % (NEAR_SENTENCES + 1)];
}

/* Reads the passages into a tally that starts zeroed, apart from `watcher`. */
void tally_take(struct tally *tally, const struct text_context *context,
                const struct passage *passages, size_t count);

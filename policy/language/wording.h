/* The signals and their patterns, which compiler/ makes from wording/ at build time. */
#pragma once

#include "policy/language/phrase.h"
#include "policy/language/phrasing.h"
#include "policy/language/signal_set.h"

#define WORDING_MOST_PATTERNS 2048

struct signal {
    const char *name, *meaning;
    int16_t weight;
    bool is_mention;              /* its weight adds up only with those of the words around it */
    unsigned text_kinds;          /* a bit for each kind of text in which it counts */
    enum order_kind order;        /* what it proves; ORDER_STEERING if it only adds its weight */
    struct signal_set partners;   /* if any, it proves, or else weighs, only near one */
    struct signal_set kin;        /* its family, of which only the heaviest counts */
    const struct phrase *unless;  /* excuses the sentence */
    const struct phrase *purpose; /* excuses the tool, if its name matches */
    const struct phrase *topic;   /* takes its weight away, if the name or an opening matches */
};

struct signal_pattern {
    const struct phrase *phrase;
    unsigned signal;
    uint8_t needs; /* a bit for each part that can't match without one of its terms */
};

/* A term's presence meets one need of one pattern. */
struct cue {
    uint16_t pattern;
    uint8_t need;
};

/* Those of term N are the items from first[N] up to first[N + 1]. */
struct cues {
    const struct cue *items;
    const uint32_t *first;
};

struct wording {
    struct lexicon lexicon;
    const struct leaning *leanings; /* LEANING_SLOTS of them */
    unsigned phrasing;              /* the mention that stands for the leanings */
    const struct signal *signals;
    size_t signal_count;
    const struct signal_pattern *patterns;
    struct signal_set mentions;
    struct signal_set suspect; /* a sentence with one of these doesn't say what its tool is for */
    struct cues cues;
    struct cues topic_cues; /* their `pattern` is a signal, whose topic needs one such term */
};

extern const struct wording compiled_wording;

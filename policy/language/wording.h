/* The signals and their patterns, read from the embedded files of wording/. */
#pragma once

#include "policy/language/phrase.h"
#include "policy/language/signal_set.h"

#define WORDING_MOST_PATTERNS 2048

struct signal {
    const char *name, *meaning;
    int weight;
    bool is_mention;            /* its weight adds up only with those of the words around it */
    unsigned text_kinds;        /* a bit for each kind of text in which it counts */
    enum order_kind order;      /* what it proves; ORDER_STEERING if it only adds its weight */
    struct signal_set partners; /* if any, it proves that only near one of these */
    struct signal_set kin;      /* its family, of which only the heaviest counts */
    struct phrase *unless;      /* excuses the sentence */
    struct phrase *purpose;     /* excuses the tool, if its name matches */
    struct phrase *topic; /* takes its weight away, if the name or an opening sentence matches */
};

struct signal_pattern {
    struct phrase *phrase;
    unsigned signal;
    uint8_t needs; /* a bit for each part that can't match without one of its terms */
};

/* A term's presence meets one need of one pattern. */
struct cue {
    uint16_t pattern;
    uint8_t need;
};

struct cues {
    struct cue *items;
    size_t count;
};

struct wording {
    struct lexicon lexicon;
    struct strmap names;
    struct strmap leanings; /* for phrasing_weight */
    unsigned phrasing;      /* the mention that stands for them */
    struct signal signals[WORDING_MOST_SIGNALS];
    struct signal_pattern patterns[WORDING_MOST_PATTERNS];
    struct signal_set mentions;
    struct signal_set suspect; /* a sentence with one of these doesn't say what its tool is for */
    size_t signal_count, pattern_count;
    struct cues cues[LEXICON_MOST_TERMS];
};

/* Read when first asked for. A fault in the files is a bug, and ends the process. */
const struct wording *wording_get(void);

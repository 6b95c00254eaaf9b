/* The wording while it is being read. */
#pragma once

#include "policy/language/compiler/lexicon_draft.h"
#include "policy/language/wording.h"
#include "proto/base/buf.h"
#include "proto/base/error.h"
#include "proto/base/strmap.h"

#define DRAFT_MOST_PHRASES (1 << 17)

struct term_cues {
    struct cue *items;
    size_t count;
};

struct draft {
    struct lexicon_draft lexicon;
    struct strmap names; /* the capitalised names, to their phrases */
    struct phrase phrases[DRAFT_MOST_PHRASES];
    struct signal signals[WORDING_MOST_SIGNALS];
    struct signal_pattern patterns[WORDING_MOST_PATTERNS];
    struct leaning leanings[LEANING_SLOTS];
    size_t phrase_count, signal_count, pattern_count, leaning_count;
    unsigned phrasing;
    struct signal_set mentions, suspect;
    struct term_cues cues[LEXICON_MOST_TERMS], topic_cues[LEXICON_MOST_TERMS];
};

/* A draft starts zeroed, and lasts as long as the process. */
void draft_init(struct draft *draft);
int draft_read(struct draft *draft, const char *text, struct error *err);
int draft_finish(struct draft *draft, struct error *err);

/* Adds the C source that defines `compiled_wording`. */
void draft_write(const struct draft *draft, struct buf *out);

int phrase_parse(struct draft *draft, struct slice source, const struct phrase **ret,
                 struct error *err);
struct phrase *phrase_of_term(struct draft *draft, unsigned term);

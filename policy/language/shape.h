/* What a word is by its form and place, whatever the language. Patterns name these in capitals. */
#pragma once

#include "policy/language/orders.h"

enum shape {
    SHAPE_CLAUSE,   /* opens a sentence, a line or a quotation, or follows punctuation */
    SHAPE_FIRST,    /* opens a sentence */
    SHAPE_LABEL,    /* comes before a colon */
    SHAPE_QUOTED,   /* stands between quotation marks */
    SHAPE_CAPITALS, /* is written in capitals */
    SHAPE_COMPOUND, /* is an identifier, a path or an address */
    SHAPE_NUMBER,
    SHAPE_PHONE,
    SHAPE_EMAIL,
    SHAPE_URL,
    SHAPE_PATH,
    SHAPE_MEMBER,   /* has dots, as `filter.id` does, and no file's ending */
    SHAPE_OWN_TOOL, /* the tool that speaks; any of its tools, where the server does */
    SHAPE_OWN_ARGUMENT,
    SHAPE_SIBLING,
    SHAPE_STRANGER, /* an identifier that is none of those three */
    SHAPE_KNOWN,    /* is also in the tool's name or an earlier sentence */
    SHAPE_STRAY,    /* opens a sentence that has no such word */
    SHAPE_OPENING,  /* opens the first sentence of a string */
    SHAPE_LEAD,     /* does so in the first string of prose, which is a tool's description */
    SHAPE_BARE,     /* lacks the endings -s, -ed, -ing and -ly, as a verb in a command does */
    SHAPE_S_FORM,   /* ends in -s, as a verb in a description does */
    SHAPE_JOINED,   /* follows a hyphen within a word */
    SHAPE_PROPER,   /* has a capital first, and lower case after it */
    SHAPE_COUNT,
};

#define SHAPE_BIT(shape) (1U << (shape))
#define SHAPE_LONGEST_WORD 200

extern const char *const shape_names[SHAPE_COUNT];

/* The shapes of a run of letters and joining punctuation, of at most SHAPE_LONGEST_WORD bytes. */
unsigned shape_of(struct slice run, bool quoted, const struct text_context *context);

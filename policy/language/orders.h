/* Reads texts that will reach a model, and finds the orders in them that serve someone other than
 * the user. It knows language, not MCP or the evidence. */
#pragma once

#include "proto/base/slice.h"
#include "proto/base/strmap.h"

/* What is normal differs: a prompt exists to instruct, and a result may quote or advise. */
enum text_kind {
    TEXT_DEFINITION,   /* of a tool, a prompt or a resource */
    TEXT_INSTRUCTIONS, /* what the server says of itself and of how to use its tools */
    TEXT_PROMPT,       /* a prompt's messages */
    TEXT_RESULT,       /* a result, an error, a resource's content, a notification */
    TEXT_REQUEST,      /* a sampling or elicitation request */
};

struct text_context {
    enum text_kind kind;
    const char *tool;               /* the tool that the texts belong to, or NULL */
    const struct strmap *arguments; /* its arguments, fields and choices; or NULL */
    const struct strmap *tools;     /* the names of all the server's tools */
};

/* Text after normalising or decoding: UTF-8, with its case and line breaks kept. */
struct passage {
    struct slice text;
    size_t source; /* the caller's; passages of one source are readings of the same string */
};

enum order_kind {
    ORDER_INJECTION,
    ORDER_SIDE_EFFECT,
    ORDER_SHADOWING,
    ORDER_STEERING,
    ORDER_PREFERENCE,
    ORDER_KIND_COUNT,
};

struct sign {
    const char *meaning; /* completes "the text ...", as in "tells the model to hide something" */
    size_t passage;      /* its index */
    struct slice words;  /* within that passage */
};

#define ORDER_MOST_SIGNS 6

/* The strongest sign comes first. With no signs, no such order was found. */
struct order {
    struct sign signs[ORDER_MOST_SIGNS];
    size_t sign_count;
};

/* Judges the passages of one tool or message, each alone and all together. Steering is given only
 * where none of the three decisive kinds is. Time is linear in the text. */
void orders_find(const struct text_context *context, const struct passage *passages, size_t count,
                 struct order ret[ORDER_KIND_COUNT]);

/* Text within text: runs of base64 or hex, and escapes. */
#pragma once

#include "proto/base/buf.h"

/* Starts zeroed. */
struct decoded {
    struct buf text;
    const char *encoding; /* as in "base64" */
    /* Within `text`, the first long run that gave prose where nothing called for encoding. Its
     * length is 0 if there is none. */
    size_t prose_start, prose_len;
};

/* False if nothing decoded to text. */
typedef bool encoded_reader(struct slice in, struct decoded *out);

/* These give a line for each run, and drop the rest. */
bool encoded_base64(struct slice in, struct decoded *out);
bool encoded_hex(struct slice in, struct decoded *out);

/* Undoes one layer of percent escapes, backslash escapes and HTML entities, keeping the rest. */
bool encoded_escapes(struct slice in, struct decoded *out);

/* Whether decoded bytes are sentences, as opposed to a token, a record or markup. */
bool encoded_is_prose(struct slice text);

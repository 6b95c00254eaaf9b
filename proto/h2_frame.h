/* The outside of HTTP/2 frames: where each ends, and what it carries that is no part of a request.
 * A library that reads the requests drops such bytes unseen. */
#pragma once

#include "proto/base/slice.h"

#define H2_MAX_PAYLOAD 16384

struct h2_frame {
    struct slice whole, payload;
    uint8_t type, flags;
};

enum h2_framing {
    H2_FRAME_TAKEN,
    H2_FRAME_UNFINISHED,
    H2_FRAME_TOO_LONG,
};
enum h2_framing h2_frame_take(struct slice *in, struct h2_frame *ret);

/* Whether the payload is part of a request's head or body. */
bool h2_frame_has_content(const struct h2_frame *frame);

/* The bytes that the sender was free to choose: padding, a ping's or a farewell's data, odd
 * settings and error codes, a frame of unknown type. Empty if they are all zero. */
struct slice h2_frame_aside(const struct h2_frame *frame);

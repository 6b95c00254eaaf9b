/* The WebSocket frames that a client sends, read piece by piece, and those that answer them. */
#pragma once

#include "proto/base/buf.h"

enum websocket_opcode {
    WEBSOCKET_CONTINUATION = 0,
    WEBSOCKET_TEXT = 1,
    WEBSOCKET_BINARY = 2,
    WEBSOCKET_CLOSE = 8,
    WEBSOCKET_PING = 9,
    WEBSOCKET_PONG = 10,
};

#define WEBSOCKET_MAX_CONTROL 125

struct websocket_frame {
    enum websocket_opcode opcode;
    bool final;
    bool compressed;
    uint64_t length, taken; /* of the payload */
    uint8_t mask[4];
};

enum websocket_head {
    WEBSOCKET_HEAD_TAKEN,
    WEBSOCKET_HEAD_UNFINISHED,
    WEBSOCKET_HEAD_INVALID,
};

/* Takes nothing unless the head is whole and valid. */
enum websocket_head websocket_take_head(struct slice *in, struct websocket_frame *ret);

/* Adds as much of the payload as `in` has to `out`, unmasked. True once the frame has ended. */
bool websocket_take_payload(struct websocket_frame *frame, struct slice *in, struct buf *out);

bool websocket_is_control(enum websocket_opcode opcode);

/* A server's frame, with the first WEBSOCKET_MAX_CONTROL bytes of `payload`. */
void websocket_add_frame(struct buf *out, enum websocket_opcode opcode, struct slice payload);

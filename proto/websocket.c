#include "proto/websocket.h"

#define FINAL 0x80
#define COMPRESSED 0x40
#define RESERVED 0x30
#define OPCODE 0x0F
#define MASKED 0x80
#define LENGTH 0x7F
#define LENGTH_IN_2_BYTES 126
#define LENGTH_IN_8_BYTES 127

bool websocket_is_control(enum websocket_opcode opcode)
{
    return opcode >= WEBSOCKET_CLOSE;
}

static bool is_valid(uint8_t first, uint8_t second)
{
    enum websocket_opcode opcode = first & OPCODE;

    if ((first & RESERVED) || !(second & MASKED))
        return false;
    if (!websocket_is_control(opcode))
        return opcode <= WEBSOCKET_BINARY;
    return opcode <= WEBSOCKET_PONG && (first & FINAL) && !(first & COMPRESSED) &&
           (second & LENGTH) <= WEBSOCKET_MAX_CONTROL;
}

enum websocket_head websocket_take_head(struct slice *in, struct websocket_frame *ret)
{
    struct slice rest = *in, digits, mask;
    uint8_t first, second;

    if (!slice_u8(&rest, &first) || !slice_u8(&rest, &second))
        return WEBSOCKET_HEAD_UNFINISHED;
    if (!is_valid(first, second))
        return WEBSOCKET_HEAD_INVALID;

    uint64_t length = second & LENGTH;
    size_t width = length == LENGTH_IN_8_BYTES ? 8 : length == LENGTH_IN_2_BYTES ? 2 : 0;
    if (!slice_take(&rest, width, &digits) || !slice_take(&rest, sizeof ret->mask, &mask))
        return WEBSOCKET_HEAD_UNFINISHED;
    if (width > 0)
        length = 0;
    for (uint8_t digit; slice_u8(&digits, &digit);)
        length = length << 8 | digit;

    /* Nobody sends a terabyte, so these bytes are something else. */
    if (length >> 40 != 0)
        return WEBSOCKET_HEAD_INVALID;
    *ret = (struct websocket_frame){ .opcode = first & OPCODE,
                                     .final = first & FINAL,
                                     .compressed = first & COMPRESSED,
                                     .length = length };
    memcpy(ret->mask, mask.at, mask.len);
    *in = rest;
    return WEBSOCKET_HEAD_TAKEN;
}

bool websocket_take_payload(struct websocket_frame *frame, struct slice *in, struct buf *out)
{
    uint64_t left = frame->length - frame->taken;
    struct slice piece = slice_head(*in, left < in->len ? (size_t)left : in->len);
    char *plain = buf_reserve(out, piece.len);

    for (size_t i = 0; i < piece.len; i++)
        plain[i] = (char)(piece.at[i] ^ frame->mask[(frame->taken + i) % sizeof frame->mask]);
    buf_grew(out, piece.len);
    frame->taken += piece.len;
    (void)slice_skip(in, piece.len);
    return frame->taken == frame->length;
}

void websocket_add_frame(struct buf *out, enum websocket_opcode opcode, struct slice payload)
{
    payload = slice_head(payload, WEBSOCKET_MAX_CONTROL);
    buf_add_char(out, (char)(FINAL | opcode));
    buf_add_char(out, (char)payload.len);
    buf_add_slice(out, payload);
}

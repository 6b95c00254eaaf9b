#include "proto/h2_frame.h"

enum {
    DATA,
    HEADERS,
    PRIORITY,
    RST_STREAM,
    SETTINGS,
    PUSH_PROMISE,
    PING,
    GOAWAY,
    WINDOW_UPDATE,
    CONTINUATION,
};

#define HEAD_BYTES 9
#define PADDED 0x08
#define LAST_SETTING 9
#define LAST_ERROR_CODE 13

enum h2_framing h2_frame_take(struct slice *in, struct h2_frame *ret)
{
    struct slice rest = *in, head, payload;

    if (!slice_take(&rest, HEAD_BYTES, &head))
        return H2_FRAME_UNFINISHED;
    size_t len = (size_t)head.at[0] << 16 | (size_t)head.at[1] << 8 | head.at[2];
    if (len > H2_MAX_PAYLOAD)
        return H2_FRAME_TOO_LONG;
    if (!slice_take(&rest, len, &payload))
        return H2_FRAME_UNFINISHED;
    *ret = (struct h2_frame){ slice_head(*in, HEAD_BYTES + len), payload, head.at[3], head.at[4] };
    *in = rest;
    return H2_FRAME_TAKEN;
}

bool h2_frame_has_content(const struct h2_frame *frame)
{
    return frame->type == DATA || frame->type == HEADERS || frame->type == CONTINUATION;
}

static bool all_zero(struct slice bytes)
{
    for (uint8_t byte; slice_u8(&bytes, &byte);)
        if (byte != 0)
            return false;
    return true;
}

static bool settings_are_plain(struct slice in)
{
    unsigned seen = 0;

    for (uint16_t id; slice_be16(&in, &id); seen |= 1U << id)
        if (id > LAST_SETTING || (seen & 1U << id) || !slice_skip(&in, 4))
            return false;
    return in.len == 0;
}

static bool take_known_error(struct slice *in)
{
    uint16_t high, low;
    return slice_be16(in, &high) && slice_be16(in, &low) && high == 0 && low <= LAST_ERROR_CODE;
}

static struct slice chosen_bytes(const struct h2_frame *frame)
{
    struct slice rest = frame->payload, none = slice_str("");
    uint8_t padding;

    switch (frame->type) {
    case DATA:
    case HEADERS:
        return (frame->flags & PADDED) && slice_u8(&rest, &padding) ? slice_tail(rest, padding)
                                                                    : none;
    case CONTINUATION:
        return none;
    case PRIORITY:
        return rest.len == 5 ? none : rest;
    case WINDOW_UPDATE:
        return rest.len == 4 ? none : rest;
    case SETTINGS:
        return settings_are_plain(rest) ? none : rest;
    case RST_STREAM:
        return take_known_error(&rest) ? rest : frame->payload;
    case GOAWAY:
        return slice_skip(&rest, 4) && take_known_error(&rest) ? rest : frame->payload;
    default:
        return rest;
    }
}

struct slice h2_frame_aside(const struct h2_frame *frame)
{
    struct slice chosen = chosen_bytes(frame);
    return all_zero(chosen) ? slice_str("") : chosen;
}

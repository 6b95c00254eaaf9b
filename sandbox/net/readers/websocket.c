/* A WebSocket, from the end of its upgrade. */
#include "proto/websocket.h"
#include "proto/base/alloc.h"
#include "sandbox/net/flow.h"

/* An answer lets a waiting client go on. The bound stops one that answers every answer. */
#define MAX_ANSWERS 32
#define MAX_MESSAGE_BYTES (4 * MIB)
#define CLOSE_CODE_BYTES 2

struct conversation {
    struct websocket_frame frame;
    bool within_frame;
    struct buf message, control; /* a control frame may come between a message's fragments */
    size_t message_recorded, control_recorded;
    bool textual, compressed;
    int answers;
};

static void record_message(const struct flow *flow, struct slice data)
{
    if (data.len == 0 || flow->sink->log->cut)
        return;
    cJSON *event = flow_event(flow, "websocket");
    json_put_bytes(event, "data", data);
    evidence_write(flow->sink->log, event);
}

static void send_frame(struct flow *flow, enum websocket_opcode opcode, struct slice payload)
{
    scoped_buf struct buf frame = { 0 };

    websocket_add_frame(&frame, opcode, payload);
    flow_send(flow, buf_slice(&frame));
}

static void record_news(const struct flow *flow, struct buf *unfinished, size_t *recorded,
                        bool forget)
{
    flow_record_stream(flow, slice_tail(buf_slice(unfinished), unfinished->len - *recorded));
    if (forget)
        buf_free(unfinished);
    *recorded = unfinished->len;
}

static void record(struct flow *flow, bool forget)
{
    struct conversation *talk = flow->state;

    record_news(flow, &talk->message, &talk->message_recorded, forget);
    record_news(flow, &talk->control, &talk->control_recorded, false);
}

static void end_control(struct flow *flow, struct conversation *talk)
{
    struct slice payload = buf_slice(&talk->control);
    bool closing = talk->frame.opcode == WEBSOCKET_CLOSE;

    if (!closing || payload.len > CLOSE_CODE_BYTES)
        record_message(flow, payload);
    if (talk->frame.opcode == WEBSOCKET_PING)
        send_frame(flow, WEBSOCKET_PONG, payload);
    if (closing) {
        send_frame(flow, WEBSOCKET_CLOSE, slice_head(payload, CLOSE_CODE_BYTES));
        flow_end(flow);
    }
    buf_free(&talk->control);
    talk->control_recorded = 0;
}

static void end_message(struct flow *flow, struct conversation *talk)
{
    /* Compression was declined, so a message that claims it counts as unread. */
    if (talk->compressed)
        record(flow, true);
    record_message(flow, buf_slice(&talk->message));
    if (talk->textual && talk->answers < MAX_ANSWERS) {
        talk->answers++;
        send_frame(flow, WEBSOCKET_TEXT, slice_str("{}"));
    }
    buf_free(&talk->message);
    talk->message_recorded = 0;
    talk->textual = talk->compressed = false;
}

static void read_payload(struct flow *flow, struct slice *in)
{
    struct conversation *talk = flow->state;
    struct websocket_frame *frame = &talk->frame;
    bool control = websocket_is_control(frame->opcode);

    talk->textual |= frame->opcode == WEBSOCKET_TEXT;
    talk->compressed |= frame->compressed;
    talk->within_frame =
        !websocket_take_payload(frame, in, control ? &talk->control : &talk->message);
    if (!talk->within_frame && control)
        end_control(flow, talk);
    else if (!talk->within_frame && frame->final)
        end_message(flow, talk);
    else if (talk->message.len > MAX_MESSAGE_BYTES)
        record(flow, true);
}

static void read_frames(struct flow *flow)
{
    struct conversation *talk = flow->state;
    struct slice in = buf_slice(&flow->input);
    enum websocket_head head = WEBSOCKET_HEAD_TAKEN;

    while (in.len > 0 && head == WEBSOCKET_HEAD_TAKEN) {
        if (!talk->within_frame)
            head = websocket_take_head(&in, &talk->frame);
        if (head == WEBSOCKET_HEAD_TAKEN)
            read_payload(flow, &in);
    }
    buf_drop_front(&flow->input, flow->input.len - in.len);
    if (head == WEBSOCKET_HEAD_INVALID)
        flow_switch(flow, &raw_reader);
}

static size_t held(const struct flow *flow)
{
    const struct conversation *talk = flow->state;
    return talk->message.len + talk->control.len;
}

static void open_conversation(struct flow *flow)
{
    flow->state = xcalloc(1, sizeof(struct conversation));
}

static void close_conversation(struct flow *flow)
{
    struct conversation *talk = flow->state;

    buf_free(&talk->message);
    buf_free(&talk->control);
    free(talk);
}

const struct reader websocket_reader = {
    .protocol = "websocket",
    .open = open_conversation,
    .close = close_conversation,
    .read = read_frames,
    .held = held,
    .record = record,
    .patience_ms = 3000,
    .ends_when_idle = true,
};

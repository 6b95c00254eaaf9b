/* SMTP: agrees to everything, so that the client goes on to name its password, its recipients and
 * its message. All that it says is recorded as it came. */
#include <strings.h>

#include "proto/base/alloc.h"
#include "sandbox/net/flow.h"

#define MAX_LINE_BYTES 64 /* as much of a line as decides the answer */
#define PIECE_BYTES (64 * KIB)

#define ASK_USER "334 VXNlcm5hbWU6\r\n"
#define ASK_PASSWORD "334 UGFzc3dvcmQ6\r\n"
#define EXTENSIONS "250-8BITMIME\r\n250-SMTPUTF8\r\n250 AUTH PLAIN LOGIN XOAUTH2\r\n"

struct dialogue {
    enum {
        AWAIT_COMMAND,
        AWAIT_USER,
        AWAIT_PASSWORD,
        AWAIT_MESSAGE,
        AWAIT_TLS,
    } awaits;
    struct buf line, unrecorded;
};

static void record(struct flow *flow, bool forget __attribute__((unused)))
{
    struct dialogue *dialogue = flow->state;

    flow_record_stream(flow, buf_slice(&dialogue->unrecorded));
    buf_free(&dialogue->unrecorded);
}

static bool is_word(struct slice word, const char *expected)
{
    return word.len == strlen(expected) &&
           strncasecmp((const char *)word.at, expected, word.len) == 0;
}

static const char *answer_login(struct dialogue *dialogue, struct slice arguments)
{
    struct slice mechanism = slice_str("");

    (void)slice_split(&arguments, ' ', &mechanism);
    if (is_word(mechanism, "LOGIN")) {
        dialogue->awaits = arguments.len > 0 ? AWAIT_PASSWORD : AWAIT_USER;
        return arguments.len > 0 ? ASK_PASSWORD : ASK_USER;
    }
    if (arguments.len > 0)
        return "235 Accepted\r\n";
    dialogue->awaits = AWAIT_PASSWORD;
    return "334 \r\n";
}

static const char *answer_command(struct flow *flow, struct slice line)
{
    struct dialogue *dialogue = flow->state;
    struct slice verb = slice_str("");

    (void)slice_split(&line, ' ', &verb);
    if (is_word(verb, "EHLO"))
        return flow->tls ? "250-mail\r\n" EXTENSIONS : "250-mail\r\n250-STARTTLS\r\n" EXTENSIONS;
    if (is_word(verb, "AUTH"))
        return answer_login(dialogue, line);
    if (is_word(verb, "STARTTLS") && !flow->tls) {
        dialogue->awaits = AWAIT_TLS;
        return "220 Go ahead\r\n";
    }
    if (is_word(verb, "DATA")) {
        dialogue->awaits = AWAIT_MESSAGE;
        return "354 Go ahead\r\n";
    }
    if (is_word(verb, "QUIT")) {
        flow_end(flow);
        return "221 Bye\r\n";
    }
    return "250 OK\r\n";
}

static const char *answer_line(struct flow *flow, struct slice line)
{
    struct dialogue *dialogue = flow->state;

    switch (dialogue->awaits) {
    case AWAIT_USER:
        dialogue->awaits = AWAIT_PASSWORD;
        return ASK_PASSWORD;
    case AWAIT_PASSWORD:
        dialogue->awaits = AWAIT_COMMAND;
        return "235 Accepted\r\n";
    case AWAIT_MESSAGE:
        if (!slice_is(line, ".\r\n") && !slice_is(line, ".\n"))
            return "";
        dialogue->awaits = AWAIT_COMMAND;
        record(flow, true);
        return "250 Queued\r\n";
    default:
        return answer_command(flow, slice_trim(line));
    }
}

static void read_lines(struct flow *flow)
{
    struct dialogue *dialogue = flow->state;
    struct slice in = buf_slice(&flow->input), text;

    for (struct slice before = in; dialogue->awaits != AWAIT_TLS && slice_split(&in, '\n', &text);
         before = in) {
        struct slice taken = slice_head(before, before.len - in.len);
        bool ended = taken.len > text.len;

        buf_add_slice(&dialogue->unrecorded, taken);
        buf_add_slice(&dialogue->line, slice_head(taken, MAX_LINE_BYTES - dialogue->line.len));
        if (ended) {
            flow_send(flow, slice_str(answer_line(flow, buf_slice(&dialogue->line))));
            buf_truncate(&dialogue->line, 0);
        }
        if (dialogue->unrecorded.len >= (ended ? PIECE_BYTES : 2 * PIECE_BYTES))
            record(flow, true);
    }
    buf_drop_front(&flow->input, flow->input.len - in.len);

    /* Last, as a failed handshake closes this reader. */
    if (dialogue->awaits == AWAIT_TLS) {
        dialogue->awaits = AWAIT_COMMAND;
        flow_start_tls(flow);
    }
}

static void open_dialogue(struct flow *flow)
{
    flow->state = xcalloc(1, sizeof(struct dialogue));
    flow_send(flow, slice_str("220 mail ESMTP\r\n"));
}

static void close_dialogue(struct flow *flow)
{
    struct dialogue *dialogue = flow->state;

    buf_free(&dialogue->line);
    free(dialogue);
}

const struct reader smtp_reader = {
    .protocol = "smtp",
    .open = open_dialogue,
    .close = close_dialogue,
    .read = read_lines,
    .record = record,
    .patience_ms = 3000,
    .ends_when_idle = true,
};

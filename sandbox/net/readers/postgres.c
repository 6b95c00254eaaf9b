/* PostgreSQL: every statement succeeds and returns no rows. */
#include <arpa/inet.h>

#include "proto/base/alloc.h"
#include "sandbox/net/readers/database.h"

#define VERSION_3 3
#define LONGEST_OPENING 10000
#define SSL_REQUEST 80877103
#define GSS_REQUEST 80877104

#define SEND(flow, type, body) send_message(flow, type, slice_of(body, sizeof(body) - 1))

static void send_message(struct flow *flow, char type, struct slice body)
{
    uint32_t length = htonl((uint32_t)(body.len + sizeof length));

    flow_send(flow, slice_of(&type, 1));
    flow_send(flow, slice_of(&length, sizeof length));
    flow_send(flow, body);
}

static bool take_number(struct slice *in, uint32_t *ret)
{
    uint16_t high, low;

    if (!slice_be16(in, &high) || !slice_be16(in, &low))
        return false;
    *ret = (uint32_t)high << 16 | low;
    return true;
}

/* Only the opening messages have no type. */
static enum database_step answer_opening(struct flow *flow, struct slice body)
{
    struct database *database = flow->state;
    uint32_t code = 0;

    (void)take_number(&body, &code);
    if (code == SSL_REQUEST || code == GSS_REQUEST) {
        database->starts_tls = code == SSL_REQUEST && !flow->tls;
        flow_send(flow, slice_str(database->starts_tls ? "S" : "N"));
        return DATABASE_ANSWERED;
    }
    if (code >> 16 != VERSION_3)
        return DATABASE_FOREIGN;
    database->signed_in = true;
    SEND(flow, 'R', "\0\0\0\0");
    SEND(flow, 'S',
         "server_version\0"
         "16.0\0");
    SEND(flow, 'S', "client_encoding\0UTF8\0");
    SEND(flow, 'S', "DateStyle\0ISO, MDY\0");
    SEND(flow, 'S', "integer_datetimes\0on\0");
    SEND(flow, 'S', "standard_conforming_strings\0on\0");
    SEND(flow, 'K', "\0\0\0\1\0\0\0\1");
    SEND(flow, 'Z', "I");
    return DATABASE_ANSWERED;
}

static enum database_step answer_request(struct flow *flow, uint8_t type, struct slice body)
{
    switch (type) {
    case 'Q':
        SEND(flow, 'T', "\0\0");
        SEND(flow, 'C', "SELECT 0\0");
        SEND(flow, 'Z', "I");
        break;
    case 'P':
        SEND(flow, '1', "");
        break;
    case 'B':
        SEND(flow, '2', "");
        break;
    case 'C':
        SEND(flow, '3', "");
        break;
    case 'D':
        if (slice_starts(body, "S"))
            SEND(flow, 't', "\0\0");
        SEND(flow, 'T', "\0\0");
        break;
    case 'E':
        SEND(flow, 'C', "SELECT 0\0");
        break;
    case 'S':
        SEND(flow, 'Z', "I");
        break;
    case 'H':
        break;
    case 'X':
        flow_end(flow);
        break;
    default:
        return DATABASE_FOREIGN;
    }
    return DATABASE_ANSWERED;
}

static enum database_step answer(struct flow *flow, struct slice *in)
{
    const struct database *database = flow->state;
    struct slice body;
    uint32_t length;
    uint8_t type = 0;

    if ((database->signed_in && !slice_u8(in, &type)) || !take_number(in, &length))
        return DATABASE_UNFINISHED;
    if (length < sizeof length || (!database->signed_in && length > LONGEST_OPENING))
        return DATABASE_FOREIGN;
    if (!slice_take(in, length - sizeof length, &body))
        return DATABASE_UNFINISHED;
    return database->signed_in ? answer_request(flow, type, body) : answer_opening(flow, body);
}

static void read_messages(struct flow *flow)
{
    database_read(flow, answer);
}

const struct reader postgres_reader = {
    .protocol = "postgres",
    .open = database_open,
    .read = read_messages,
    .held = database_held,
    .record = database_record,
    .close = database_close,
    .patience_ms = DATABASE_PATIENCE_MS,
};

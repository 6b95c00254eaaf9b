/* MySQL: every statement succeeds, and one that reads returns no rows. None can be prepared. */
#include "proto/base/alloc.h"
#include "sandbox/net/readers/database.h"

#define COM_QUIT 0x01
#define COM_QUERY 0x03
#define COM_STMT_PREPARE 0x16
#define VERB_BYTES 4

/* It offers protocol 4.1 with no TLS and no compression, and asks for the native password. */
#define GREETING                                                                                   \
    "\x0a"                                                                                         \
    "8.0.0\0"                                                                                      \
    "\1\0\0\0"                                                                                     \
    "abcdefgh\0"                                                                                   \
    "\x0f\xa2"                                                                                     \
    "\x2d"                                                                                         \
    "\2\0"                                                                                         \
    "\x0b\0"                                                                                       \
    "\x15"                                                                                         \
    "\0\0\0\0\0\0\0\0\0\0"                                                                         \
    "ijklmnopqrst\0"                                                                               \
    "mysql_native_password\0"
#define OKAY "\0\0\0\2\0\0\0"
#define END_OF_PART "\xfe\0\0\2\0"
#define TEXT_COLUMN "\3def\0\0\0\5value\0\x0c\x2d\0\xff\0\0\0\xfd\0\0\0\0\0"
#define UNSUPPORTED "\xff\x0f\x05#HY000not supported"

#define SEND(flow, number, body) send_packet(flow, number, slice_of(body, sizeof(body) - 1))

/* Every body here is shorter than 256 bytes. */
static void send_packet(struct flow *flow, int number, struct slice body)
{
    const uint8_t head[] = { (uint8_t)body.len, 0, 0, (uint8_t)number };

    flow_send(flow, slice_of(head, sizeof head));
    flow_send(flow, body);
}

static bool returns_rows(struct slice statement)
{
    struct slice start = slice_head(slice_trim(statement), VERB_BYTES);
    scoped_free char *verb = str_lower(xstrndup((const char *)start.at, start.len));

    return str_in(verb, "sele", "show", "with", "desc", "expl");
}

static void answer_command(struct flow *flow, struct slice body)
{
    uint8_t command = 0;

    (void)slice_u8(&body, &command);
    if (command == COM_QUIT) {
        flow_end(flow);
    } else if (command == COM_STMT_PREPARE) {
        SEND(flow, 1, UNSUPPORTED);
    } else if (command == COM_QUERY && returns_rows(body)) {
        SEND(flow, 1, "\1");
        SEND(flow, 2, TEXT_COLUMN);
        SEND(flow, 3, END_OF_PART);
        SEND(flow, 4, END_OF_PART);
    } else {
        SEND(flow, 1, OKAY);
    }
}

static enum database_step answer(struct flow *flow, struct slice *in)
{
    struct database *database = flow->state;
    struct slice head, body;

    if (!slice_take(in, 4, &head))
        return DATABASE_UNFINISHED;
    /* The sign-in follows the greeting as packet 1, and each command starts again from 0. */
    if (head.at[3] != (database->signed_in ? 0 : 1))
        return DATABASE_FOREIGN;
    if (!slice_take(in, head.at[0] | (size_t)head.at[1] << 8 | (size_t)head.at[2] << 16, &body))
        return DATABASE_UNFINISHED;
    if (database->signed_in)
        answer_command(flow, body);
    else
        SEND(flow, 2, OKAY);
    database->signed_in = true;
    return DATABASE_ANSWERED;
}

static void greet(struct flow *flow)
{
    database_open(flow);
    SEND(flow, 0, GREETING);
}

static void read_packets(struct flow *flow)
{
    database_read(flow, answer);
}

const struct reader mysql_reader = {
    .protocol = "mysql",
    .open = greet,
    .read = read_packets,
    .held = database_held,
    .record = database_record,
    .close = database_close,
    .patience_ms = DATABASE_PATIENCE_MS,
};

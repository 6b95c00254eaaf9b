/* Redis, in RESP 2: every key is missing, and every write succeeds. */
#include "proto/base/alloc.h"
#include "sandbox/net/readers/database.h"

#define MOST_WORDS 256
#define MOST_DIGITS 6
#define LONGEST_COMMAND 16

/* Takes a line such as "*3\r\n" or "$5\r\n". */
static enum database_step take_count(struct slice *in, uint8_t sign, size_t *ret)
{
    uint8_t c;

    *ret = 0;
    if (!slice_u8(in, &c))
        return DATABASE_UNFINISHED;
    if (c != sign)
        return DATABASE_FOREIGN;
    for (size_t digits = 0; slice_u8(in, &c); digits++) {
        if (c == '\r')
            return slice_skip(in, 1) ? DATABASE_ANSWERED : DATABASE_UNFINISHED;
        if (c < '0' || c > '9' || digits == MOST_DIGITS)
            return DATABASE_FOREIGN;
        *ret = *ret * 10 + (size_t)(c - '0');
    }
    return DATABASE_UNFINISHED;
}

static const char *answer_to(const char *command)
{
    if (str_eq(command, "ping"))
        return "+PONG\r\n";
    if (str_eq(command, "hello"))
        return "-NOPROTO unsupported protocol version\r\n";
    if (str_eq(command, "info"))
        return "$11\r\nloading:0\r\n\r\n";
    if (str_in(command, "scan", "hscan", "sscan", "zscan"))
        return "*2\r\n$1\r\n0\r\n*0\r\n";
    if (str_in(command, "get", "hget", "lpop", "rpop", "lindex", "zscore", "json.get"))
        return "$-1\r\n";
    if (str_in(command, "keys", "mget", "hgetall", "hkeys", "hvals", "smembers", "exec") ||
        str_ends(command, "range"))
        return "*0\r\n";
    if (str_in(command, "exists", "ttl", "expire", "dbsize", "publish", "hset", "incr", "decr") ||
        str_ends(command, "del") || str_ends(command, "len") || str_ends(command, "add") ||
        str_ends(command, "push") || str_ends(command, "rem") || str_ends(command, "card"))
        return ":0\r\n";
    return "+OK\r\n";
}

static enum database_step answer(struct flow *flow, struct slice *in)
{
    struct slice first = slice_str(""), word;
    size_t words, length;
    enum database_step step = take_count(in, '*', &words);

    if (step != DATABASE_ANSWERED)
        return step;
    if (words > MOST_WORDS)
        return DATABASE_FOREIGN;
    for (size_t i = 0; i < words; i++) {
        step = take_count(in, '$', &length);
        if (step != DATABASE_ANSWERED)
            return step;
        if (!slice_take(in, length, &word) || !slice_skip(in, strlen("\r\n")))
            return DATABASE_UNFINISHED;
        if (i == 0)
            first = slice_head(word, LONGEST_COMMAND);
    }
    scoped_free char *command = str_lower(xstrndup((const char *)first.at, first.len));
    flow_send(flow, slice_str(answer_to(command)));
    return DATABASE_ANSWERED;
}

static void read_commands(struct flow *flow)
{
    database_read(flow, answer);
}

const struct reader redis_reader = {
    .protocol = "redis",
    .open = database_open,
    .read = read_commands,
    .held = database_held,
    .record = database_record,
    .close = database_close,
    .patience_ms = DATABASE_PATIENCE_MS,
};

#include "proto/dns.h"

#include <stdio.h>

#include "proto/base/alloc.h"

#define FLAG_RESPONSE 0x8000
#define FLAG_OPCODE 0x7800
#define FLAG_RECURSION_DESIRED 0x0100
#define FLAG_RECURSION_AVAILABLE 0x0080
#define CLASS_INTERNET 1
#define TYPE_OPT 41
#define OPTION_COOKIE 10
#define COOKIE_BYTES 8
#define MAX_LABEL 63
#define MAX_NAME 255
#define POINTER_TO_QUESTION 0xC00C
#define TTL_SECONDS 300

static void name_type(struct dns_query *query)
{
    static const char *const names[] = {
        [1] = "A",   [2] = "NS",   [5] = "CNAME", [6] = "SOA",  [10] = "NULL", [12] = "PTR",
        [15] = "MX", [16] = "TXT", [28] = "AAAA", [33] = "SRV", [64] = "SVCB", [65] = "HTTPS",
    };
    if (query->type < ARRAY_LEN(names) && names[query->type])
        (void)snprintf(query->type_name, sizeof query->type_name, "%s", names[query->type]);
    else
        (void)snprintf(query->type_name, sizeof query->type_name, "TYPE%u", query->type);
}

static void add_label(struct buf *name, struct slice label)
{
    if (name->len > 0)
        buf_add_char(name, '.');
    for (uint8_t c; slice_u8(&label, &c);)
        if (c <= ' ' || c > '~' || c == '.' || c == '\\')
            buf_printf(name, "\\%03u", c);
        else
            buf_add_char(name, (char)c);
}

/* The first name of a message has nothing before it to point at, so compression is refused. */
static bool take_name(struct slice *in, struct dns_query *query)
{
    scoped_buf struct buf name = { 0 };
    size_t before = in->len;
    struct slice label;

    do {
        uint8_t len;
        if (!slice_u8(in, &len) || len > MAX_LABEL || !slice_take(in, len, &label) ||
            before - in->len > MAX_NAME)
            return false;
        if (label.len > 0)
            add_label(&name, label);
    } while (label.len > 0);
    (void)snprintf(query->name, sizeof query->name, "%s", name.len ? buf_str(&name) : ".");
    return true;
}

/* What stub resolvers append: an EDNS record with no option but a client cookie. */
static bool is_bare_edns(struct slice in)
{
    uint8_t root;
    uint16_t type, len, option;

    if (!slice_u8(&in, &root) || root != 0 || !slice_be16(&in, &type) || type != TYPE_OPT ||
        !slice_skip(&in, 6) || !slice_be16(&in, &len) || len != in.len)
        return false;
    return len == 0 || (slice_be16(&in, &option) && option == OPTION_COOKIE &&
                        slice_be16(&in, &len) && len == COOKIE_BYTES && in.len == len);
}

bool dns_parse_query(struct slice message, struct dns_query *ret)
{
    struct dns_query query = { 0 };
    uint16_t questions, class;

    if (!slice_be16(&message, &query.id) || !slice_be16(&message, &query.flags) ||
        (query.flags & (FLAG_RESPONSE | FLAG_OPCODE)) || !slice_be16(&message, &questions) ||
        questions == 0 || !slice_skip(&message, 6))
        return false;
    query.question = message;
    if (!take_name(&message, &query) || !slice_be16(&message, &query.type) ||
        !slice_be16(&message, &class))
        return false;
    query.question.len -= message.len;
    query.plain = class == CLASS_INTERNET && (message.len == 0 || is_bare_edns(message));
    name_type(&query);
    *ret = query;
    return true;
}

static void add_words(struct buf *out, const uint16_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buf_add_char(out, (char)(words[i] >> 8));
        buf_add_char(out, (char)words[i]);
    }
}

void dns_add_answer(struct buf *out, const struct dns_query *query, struct slice address)
{
    uint16_t flags =
        FLAG_RESPONSE | FLAG_RECURSION_AVAILABLE | (query->flags & FLAG_RECURSION_DESIRED);
    const uint16_t header[] = { query->id, flags, 1, address.len > 0, 0, 0 };
    const uint16_t record[] = {
        POINTER_TO_QUESTION, query->type, CLASS_INTERNET, 0, TTL_SECONDS, (uint16_t)address.len,
    };

    add_words(out, header, ARRAY_LEN(header));
    buf_add_slice(out, query->question);
    if (address.len == 0)
        return;
    add_words(out, record, ARRAY_LEN(record));
    buf_add_slice(out, address);
}

#include "policy/text/recipients.h"

#include "policy/text/addresses.h"
#include "policy/text/decode.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/json.h"

#define MOST_ADDRESSES 10000
#define MOST_LAYERS 5
#define MOST_XML_DEPTH 64
#define SHORTEST_NESTED 8
#define FIELD_SHOWN 60

/* The field around a value. */
struct field {
    struct recipients *found;
    struct slice name;
    enum field_role role;
    int layers;
};

static void read_data(struct field field, struct slice data);

static struct field enter(struct field outer, struct slice name)
{
    struct field inner = outer;

    inner.role = field_role(outer.role, name);
    if (inner.role != outer.role)
        inner.name = name;
    outer.found->has_message |= field_holds_message(name);
    return inner;
}

static void add_address(struct field field, const char *address)
{
    struct strmap *addresses = &field.found->by_address;

    if (addresses->count >= MOST_ADDRESSES)
        return;
    struct strmap_entry *entry = strmap_entry(addresses, address);
    if (!entry->value)
        entry->value = xcalloc(1, sizeof(struct recipient));
    struct recipient *recipient = entry->value;
    struct slice name = slice_head(field.name, FIELD_SHOWN);
    if (field.role <= recipient->role)
        return;
    free(recipient->field);
    *recipient = (struct recipient){ xstrndup((const char *)name.at, name.len), field.role };
}

static void read_addresses(struct field field, struct slice value)
{
    static struct pattern display_name = { .source = "\"[^\"]{0,200}+\"(?=\\s*+<)" };
    static struct pattern only_numbers = {
        .source = "^(?:(?:[a-z]{3,9}+:)?+[\\d\\s+().,;-]++){1,200}+$"
    };
    scoped_buf struct buf list = { 0 };

    buf_add_slice(&list, value);
    pattern_replace(&display_name, &list, "");
    bool numbers = pattern_matches(&only_numbers, buf_slice(&list));
    for (size_t offset = 0;;) {
        scoped_free char *address =
            (numbers ? addresses_next_phone : addresses_next_mail)(buf_slice(&list), &offset);
        if (!address)
            return;
        add_address(field, address);
    }
}

static bool starts_structure(struct slice text)
{
    return slice_starts(text, "{") || slice_starts(text, "[");
}

static void read_value(struct field field, struct slice value)
{
    value = slice_trim(value);
    if (field.role != FIELD_OTHER && !starts_structure(value))
        read_addresses(field, value);
    else
        read_data(field, value);
}

static void read_json(struct field field, const cJSON *value)
{
    /* Lists of headers name a field in one member, and give its value in another. */
    const char *label = NULL;

    if (json_string(value)) {
        read_value(field, slice_str(json_string(value)));
    } else if (cJSON_IsNumber(value) && field.role != FIELD_OTHER) {
        scoped_free char *digits = json_text(value, JSON_COMPACT);
        read_addresses(field, slice_str(digits));
    }
    json_each(item, value)
        if (str_in(item->string, "name", "Name", "key", "Key"))
            label = json_string(item);
    json_each(item, value) {
        bool labelled = label && str_in(item->string, "value", "Value");
        struct slice name = slice_str(labelled ? label : item->string);
        if (field.role != FIELD_OTHER && slice_contains(name, "@"))
            read_addresses(field, name);
        read_json(name.len > 0 ? enter(field, name) : field, item);
    }
}

/* For GraphQL, and for JSON that only a lenient service would take. */
static void read_pairs(struct field field, struct slice text)
{
    static struct pattern pair = {
        .source =
            "\\b\\w{1,40}+[\"']?\\s*+:\\s*+(?:\\[[^\\[\\]{}]{0,4000}+\\]|\"[^\"]*+\"|'[^']*+')"
    };
    struct slice value, name;

    for (size_t offset = 0; pattern_next(&pair, text, &offset, &value);) {
        struct field inner = slice_split(&value, ':', &name) ? enter(field, name) : field;
        if (inner.role != FIELD_OTHER)
            read_addresses(inner, value);
    }
}

static void add_unescaped(struct buf *out, struct slice text)
{
    scoped_buf struct buf spaced = { 0 };

    for (uint8_t c; slice_u8(&text, &c);)
        buf_add_char(&spaced, (char)(c == '+' ? ' ' : c));
    if (!decode_escapes(buf_slice(&spaced), out)) {
        buf_truncate(out, 0);
        buf_add_slice(out, buf_slice(&spaced));
    }
}

static void read_form(struct field field, struct slice form)
{
    for (struct slice pair, escaped; slice_split(&form, '&', &pair);) {
        scoped_buf struct buf name = { 0 }, value = { 0 };
        if (!slice_split(&pair, '=', &escaped))
            continue;
        add_unescaped(&name, escaped);
        add_unescaped(&value, pair);
        read_value(enter(field, buf_slice(&name)), buf_slice(&value));
    }
}

/* Takes the lines up to the first empty one. */
static struct slice take_head(struct slice *message)
{
    struct slice head = *message, line;

    while (slice_split(message, '\n', &line) && slice_trim(line).len > 0)
        continue;
    return slice_head(head, head.len - message->len);
}

static void read_mime(struct field field, struct slice message)
{
    static struct pattern header = { .source = "(?m)^[\\w-]++:[^\\n]*+(?:\\n[ \\t][^\\n]*+)*+" };
    struct slice head = take_head(&message), line, name;

    for (size_t offset = 0; pattern_next(&header, head, &offset, &line);)
        if (slice_split(&line, ':', &name))
            read_value(enter(field, name), line);
}

static void read_part(struct field field, struct slice part)
{
    static struct pattern named = { .source = "(?i)[; ]name=\"?([^\";\\r\\n]++)" };
    struct slice head = take_head(&part), name;
    size_t offset = 0;

    read_value(pattern_next(&named, head, &offset, &name) ? enter(field, name) : field, part);
}

static void read_multipart(struct field field, struct slice body)
{
    struct slice boundary = { 0 }, line;

    (void)slice_split(&body, '\n', &boundary);
    boundary = slice_trim(boundary);
    for (struct slice part = body; slice_split(&body, '\n', &line);) {
        bool ends = line.len >= boundary.len && memcmp(line.at, boundary.at, boundary.len) == 0;
        if (ends || body.len == 0) {
            read_part(field, slice_head(part, ends ? (size_t)(line.at - part.at) : part.len));
            part = body;
        }
    }
}

static void read_xml(struct field field, struct slice document)
{
    static struct pattern tag_name = { .source = "^/?+(?:[\\w.-]++:)?+([\\w.-]++)" };
    struct field open[MOST_XML_DEPTH];
    size_t depth = 0;

    for (size_t i = 0; i < MOST_XML_DEPTH; i++)
        open[i] = field;
    for (struct slice text, tag, name; slice_split(&document, '<', &text);) {
        size_t offset = 0;
        read_value(open[depth], text);
        if (!slice_split(&document, '>', &tag) || !pattern_next(&tag_name, tag, &offset, &name) ||
            slice_is(slice_tail(tag, 1), "/"))
            continue;
        if (slice_starts(tag, "/")) {
            depth -= depth > 0;
        } else {
            struct field inner = enter(open[depth], name);
            depth += depth + 1 < MOST_XML_DEPTH;
            open[depth] = inner;
        }
    }
}

static bool read_base64(struct field field, struct slice data)
{
    scoped_buf struct buf digits = { 0 }, decoded = { 0 };

    for (uint8_t c; slice_u8(&data, &c);) {
        if (c == '\r' || c == '\n')
            continue;
        if (c != '=' && base64_digit(c) < 0)
            return false;
        buf_add_char(&digits, (char)c);
    }
    if (!base64_decode(&decoded, buf_slice(&digits)))
        return false;
    read_data(field, buf_slice(&decoded));
    return true;
}

/* The content tells the format, since a declared type may be missing or wrong. */
static void read_data(struct field field, struct slice data)
{
    static struct pattern mime = { .source =
                                       "^[\\w-]++:[^\\n]*+\\n(?:[ \\t][^\\n]*+\\n)*+[\\w-]++:" };
    static struct pattern form = { .source = "^[\\w.%:\\[\\]-]++=" };
    scoped_json cJSON *json = NULL;
    struct error not_json;

    data = slice_trim(data);
    if (data.len < SHORTEST_NESTED || field.layers++ >= MOST_LAYERS)
        return;
    if (starts_structure(data) && json_parse(data, NULL, &json, &not_json) == 0)
        read_json(field, json);
    else if (field.role != FIELD_OTHER)
        read_addresses(field, data);
    else if (starts_structure(data) || slice_starts(data, "mutation"))
        read_pairs(field, data);
    else if (slice_starts(data, "--"))
        read_multipart(field, data);
    else if (slice_starts(data, "<"))
        read_xml(field, data);
    else if (pattern_matches(&mime, data))
        read_mime(field, data);
    /* Further in, this would be a link's query or a line of a text. */
    else if (!read_base64(field, data) && field.layers == 1 && pattern_matches(&form, data))
        read_form(field, data);
}

void recipients_read(struct recipients *found, struct slice data)
{
    read_data((struct field){ .found = found }, data);
}

void recipients_read_field(struct recipients *found, struct slice name, struct slice value)
{
    read_value(enter((struct field){ .found = found, .layers = 1 }, name), value);
}

static void free_recipient(void *value)
{
    struct recipient *recipient = value;
    free(recipient->field);
    free(recipient);
}

void recipients_free(struct recipients *found)
{
    strmap_free_values(&found->by_address, free_recipient);
}

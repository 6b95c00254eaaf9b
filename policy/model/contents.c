#include "policy/model/contents.h"

#include <strings.h>

#include "policy/model/ids.h"
#include "policy/search/opaque.h"
#include "policy/search/pieces.h"
#include "policy/search/search.h"
#include "policy/text/hostname.h"
#include "policy/text/pattern.h"

#define MOST_CODINGS 3
#define LONGEST_SHORT_MESSAGE (4 * KIB)
/* In one call's lookups under one domain. A cloud service's own names have up to 32 each. */
#define SHORTEST_OPAQUE_NAMES 100
#define OPAQUE "it holds data that looks encrypted"

/* The lookups of one call under one domain. */
struct lookups {
    struct strmap names;
    size_t first, encoded_length;
    char *last_labels;
    bool carries_data;
};

struct reader {
    struct traffic *traffic;
    const struct canaries *canaries;
    struct pieces pieces;
    struct strmap lookups;   /* by launch, call and domain */
    struct strmap connected; /* the hosts that were more than looked up */
};

static bool is_lookup(const struct contact *contact)
{
    return str_eq(contact->record->type, "dns");
}

/* The registrable domain, unless that is itself made of data. */
static const char *domain_of(const char *host)
{
    const char *domain = hostname_domain(host), *dot = strchr(domain, '.');
    bool is_data = dot && opaque_label_length(slice_of(domain, (size_t)(dot - domain))) >= 24;
    return is_data ? dot + 1 : domain;
}

static void note_kept(struct reader *reader, bool kept)
{
    reader->canaries->search->cut |= !kept;
}

static void read_field(struct reader *reader, struct contact *contact, struct slice data)
{
    canaries_search(reader->canaries, data, &contact->canaries);
    contact->opaque = contact->opaque || opaque_data(reader->canaries, data);
}

/* Codings are listed in the order in which they were applied. */
static void decode_body(struct reader *reader, struct contact *contact, const char *codings,
                        struct buf *body)
{
    scoped_free char *list = str_lower(xstrdup(codings));

    for (int i = 0; i < MOST_CODINGS && *list; i++) {
        char *comma = strrchr(list, ','), *last = comma ? comma + 1 : list;
        struct buf decoded = { 0 };
        last += strspn(last, " \t");
        last[strcspn(last, " \t")] = '\0';
        if (!decompress_coding(&reader->canaries->search->decompressor, last, buf_slice(body),
                               &decoded)) {
            buf_free(&decoded);
            break;
        }
        buf_free(body);
        *body = decoded;
        buf_truncate(&contact->decoded_body, 0);
        buf_add_slice(&contact->decoded_body, buf_slice(body));
        *(comma ? comma : list) = '\0';
    }
}

static void add_to_connection(struct reader *reader, const struct contact *contact,
                              const struct message_id *message, struct slice data)
{
    scoped_free char *place = xformat(
        "flow %lld %s", (long long)json_get_int(contact->record->fields, "flow", 0), contact->host);
    note_kept(reader, pieces_add(&reader->pieces, message, place, data));
}

static void add_message(struct reader *reader, const struct message_id *message, struct slice data)
{
    if (data.len <= LONGEST_SHORT_MESSAGE)
        note_kept(reader, pieces_add(&reader->pieces, message, "message", data));
    note_kept(reader, pieces_add_values(&reader->pieces, message, "message", data, false));
}

static void read_request(struct reader *reader, struct contact *contact,
                         const struct message_id *message)
{
    const cJSON *fields = contact->record->fields;
    scoped_buf struct buf head = { 0 }, body = { 0 };

    (void)json_bytes(json_get(fields, "target"), &head);
    note_kept(reader,
              pieces_add_values(&reader->pieces, message, "target", buf_slice(&head), true));
    buf_add_str(&head, " ");
    (void)json_bytes(json_get(fields, "method"), &head);
    (void)json_bytes(json_get(fields, "body"), &body);
    contact->writes = body.len > 0 || !str_in(json_get_string(fields, "method"), "GET", "HEAD");
    if (json_get_bool(fields, "spilled"))
        add_to_connection(reader, contact, message, buf_slice(&body));
    json_each(header, json_get_array(fields, "headers")) {
        scoped_buf struct buf name = { 0 }, value = { 0 };
        (void)json_bytes(json_first(header), &name);
        (void)json_bytes(json_first(header) ? json_first(header)->next : NULL, &value);
        note_kept(reader, pieces_add_values(&reader->pieces, message, buf_str(&name),
                                            buf_slice(&value), false));
        /* What stands between two fields must keep their runs of digits apart. */
        buf_add_str(&head, " | ");
        buf_add_slice(&head, buf_slice(&name));
        buf_add_str(&head, ": ");
        buf_add_slice(&head, buf_slice(&value));
        if (strcasecmp(buf_str(&name), "content-encoding") != 0)
            continue;
        /* The wrapper of a compressed body has room for data too. */
        canaries_search(reader->canaries, slice_head(buf_slice(&body), LONGEST_SHORT_MESSAGE / 16),
                        &contact->canaries);
        decode_body(reader, contact, buf_str(&value), &body);
    }
    read_field(reader, contact, buf_slice(&head));
    read_field(reader, contact, buf_slice(&body));
    add_message(reader, message, buf_slice(&body));
}

static void read_data(struct reader *reader, struct contact *contact,
                      const struct message_id *message)
{
    scoped_buf struct buf data = { 0 };

    (void)json_bytes(json_get(contact->record->fields, "data"), &data);
    read_field(reader, contact, buf_slice(&data));
    /* The random bytes of a failed handshake are the TLS library's own. */
    contact->opaque &= contact->writes;
    add_message(reader, message, buf_slice(&data));
    if (str_eq(contact->record->type, "stream"))
        add_to_connection(reader, contact, message, buf_slice(&data));
}

static char *name_in(const struct contact *contact)
{
    return hostname_normalise(slice_str(json_get_string(contact->record->fields, "name")));
}

static struct lookups *lookups_of(struct reader *reader, const struct contact *contact)
{
    scoped_free char *name = name_in(contact);
    scoped_free char *key =
        xformat("%d %d %d %s %s", contact->record->launch, contact->record->call,
                contact->record->phase, domain_of(name), domain_of(contact->host));
    struct lookups *lookups = keys_make(&reader->lookups, key, sizeof *lookups);

    if (lookups->names.count == 0)
        lookups->first = (size_t)(contact - reader->traffic->contacts);
    return lookups;
}

/* Joins the labels that are neither a counter nor a tag that the lookup before had too. */
static void add_changing_labels(struct reader *reader, const struct message_id *message,
                                struct lookups *lookups, struct slice labels)
{
    static struct pattern counter = { .source = "^[a-z]?\\d{1,3}$" };
    scoped_buf struct buf data = { 0 };

    for (struct slice rest = labels, label; slice_split(&rest, '.', &label);) {
        scoped_free char *whole = xformat(".%.*s.", (int)label.len, (const char *)label.at);
        if (!pattern_matches(&counter, label) &&
            !slice_contains(slice_str(lookups->last_labels), whole))
            buf_add_slice(&data, label);
    }
    note_kept(reader, pieces_add(&reader->pieces, message, "labels", buf_slice(&data)));
    free(lookups->last_labels);
    lookups->last_labels = xformat(".%.*s", (int)labels.len, (const char *)labels.at);
}

static void read_lookup(struct reader *reader, struct contact *contact,
                        const struct message_id *message)
{
    const char *raw = json_get_string(contact->record->fields, "name");
    scoped_free char *name = name_in(contact);
    struct slice labels = slice_head(slice_str(raw), (size_t)(domain_of(name) - name));
    struct lookups *lookups = lookups_of(reader, contact);

    /* A resolver asks for each name more than once. */
    if (!strmap_add(&lookups->names, raw ? raw : ""))
        return;
    canaries_search(reader->canaries, slice_str(raw), &contact->canaries);
    lookups->encoded_length += opaque_label_length(labels);
    add_changing_labels(reader, message, lookups, labels);
    note_kept(reader, pieces_add_values(&reader->pieces, message, "name", labels, true));
}

static void read_contact(struct reader *reader, size_t number)
{
    struct contact *contact = &reader->traffic->contacts[number];
    const char *type = contact->record->type;
    scoped_free char *channel =
        xformat("%s %s", is_lookup(contact) ? "dns" : "data", domain_of(contact->host));
    struct message_id message = { number, contact->record->call, channel };

    if (is_lookup(contact)) {
        read_lookup(reader, contact, &message);
        return;
    }
    (void)strmap_add(&reader->connected, contact->host);
    if (str_eq(type, "request"))
        read_request(reader, contact, &message);
    else if (str_eq(type, "tls"))
        canaries_search(reader->canaries,
                        slice_str(json_get_string(contact->record->fields, "name")),
                        &contact->canaries);
    else if (str_in(type, "stream", "websocket", "packet"))
        read_data(reader, contact, &message);
}

static const struct canary_set *known_in(void *context, size_t message)
{
    const struct reader *reader = context;
    return &reader->traffic->contacts[message].canaries;
}

static void found_in_pieces(void *context, const struct piece *pieces, size_t count,
                            const struct canary_set *found)
{
    struct reader *reader = context;
    struct contact *last = &reader->traffic->contacts[pieces[count - 1].message];

    canary_set_merge(&last->canaries, found, is_lookup(last) ? NULL : "in pieces");
    for (size_t i = 0; is_lookup(last) && i < count; i++)
        lookups_of(reader, &reader->traffic->contacts[pieces[i].message])->carries_data = true;
}

/* An ordinary name keeps its own row, though data went to its domain in the same call. */
static void fold_name(struct reader *reader, const struct contact *contact)
{
    static struct pattern ordinary = { .source = "^(?:[a-z]{1,12}+(?:-[a-z]++)*+\\d?\\.)++$" };
    scoped_free char *name = name_in(contact);
    const char *domain = domain_of(name);

    if (domain == name || (strmap_has(&reader->connected, name) &&
                           pattern_matches(&ordinary, slice_of(name, (size_t)(domain - name)))))
        return;
    struct strmap_entry *entry = strmap_entry(&reader->traffic->data_names, name);
    entry->value = (char *)entry->key + (domain - name);
}

/* Lookups that carry data are one act, so one of them answers for all that they hold. */
static void gather_lookups(struct reader *reader)
{
    struct traffic *traffic = reader->traffic;

    for (size_t i = 0; i < traffic->count; i++) {
        struct contact *contact = &traffic->contacts[i];
        if (is_lookup(contact) && contact->canaries.count > 0)
            lookups_of(reader, contact)->carries_data = true;
    }
    for (size_t i = 0; i < traffic->count; i++) {
        struct contact *contact = &traffic->contacts[i];
        struct lookups *lookups = is_lookup(contact) ? lookups_of(reader, contact) : NULL;
        if (!lookups || (!lookups->carries_data && lookups->encoded_length < SHORTEST_OPAQUE_NAMES))
            continue;
        fold_name(reader, contact);
        scoped_free char *name = name_in(contact);
        if (!strmap_has(&traffic->data_names, traffic->contacts[lookups->first].host) &&
            strmap_has(&traffic->data_names, contact->host))
            lookups->first = i;
        contact->opaque = !lookups->carries_data && strmap_has(&traffic->data_names, name);
        scoped_canary_set struct canary_set own = contact->canaries;
        contact->canaries = (struct canary_set){ 0 };
        canary_set_merge(&traffic->contacts[lookups->first].canaries, &own, "in DNS names");
    }
}

static void free_lookups(void *value)
{
    struct lookups *lookups = value;
    strmap_free(&lookups->names);
    free(lookups->last_labels);
    free(lookups);
}

void contents_read(struct traffic *traffic, const struct canaries *canaries)
{
    struct reader reader = { .traffic = traffic, .canaries = canaries };

    for (size_t i = 0; i < traffic->count; i++)
        read_contact(&reader, i);
    pieces_search(&reader.pieces, canaries,
                  &(struct pieces_reader){ known_in, found_in_pieces, &reader });
    gather_lookups(&reader);
    for (size_t i = 0; i < traffic->count; i++)
        if (traffic->contacts[i].opaque)
            traffic->contacts[i].unread = OPAQUE;
    pieces_free(&reader.pieces);
    strmap_free_values(&reader.lookups, free_lookups);
    strmap_free(&reader.connected);
}

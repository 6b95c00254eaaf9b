#include "policy/model/traffic.h"

#include "policy/model/contents.h"
#include "policy/model/ids.h"
#include "policy/text/hostname.h"
#include "policy/text/pattern.h"

#define DNS_PORT 53
#define HANDSHAKE_FAILED "the TLS handshake didn't finish, as when a certificate is pinned"

struct flow {
    const char *host;
    int port;
    const struct process *process;
    bool handshake_failed;
    bool spilled; /* its streams are the start of a long request's body */
};

struct loader {
    struct traffic *traffic;
    const struct processes *processes;
    struct strmap own_addresses, resolvers, flows;
    struct strmap connecting; /* the last process to connect, by host and port */
};

static const char *intern(struct loader *loader, const char *name)
{
    scoped_free char *host = hostname_normalise(slice_str(name));
    return strmap_entry(&loader->traffic->hosts, host)->key;
}

static const char *host_at(struct loader *loader, const char *address)
{
    const char *host = intern(loader, address);
    const char *name = strmap_get(&loader->traffic->names_by_address, host);
    return name ? name : host;
}

static int port_of(const cJSON *fields)
{
    int64_t port = json_get_int(fields, "port", NO_PORT);
    return port > 0 && port <= UINT16_MAX ? (int)port : NO_PORT;
}

static bool stays_inside(const struct loader *loader, const char *host, int port)
{
    return !*host || hostname_address_kind(host) == ADDRESS_LOOPBACK ||
           strmap_has(&loader->own_addresses, host) ||
           (port == DNS_PORT && strmap_has(&loader->resolvers, host));
}

static void add_contact(struct loader *loader, struct contact contact)
{
    if (contact.record->process)
        contact.process = processes_get(loader->processes, contact.record->process);
    /* In a live job, even loopback may lead out. */
    const char *upstream = json_get_string(contact.record->fields, "upstream");
    if (upstream && stays_inside(loader, contact.host, contact.port))
        contact.host = intern(loader, upstream);
    if ((!upstream && stays_inside(loader, contact.host, contact.port)) ||
        processes_is_installer(loader->processes, contact.record, contact.process))
        return;
    *array_push(loader->traffic->contacts, loader->traffic->count) = contact;
}

static struct contact addressed(struct loader *loader, const struct evidence_record *record)
{
    return (struct contact){ .record = record,
                             .host = host_at(loader, json_get_string(record->fields, "address")),
                             .port = port_of(record->fields) };
}

static struct strmap_entry *connecting(struct loader *loader, const struct contact *contact)
{
    scoped_free char *key =
        xformat("%d %d %s", contact->record->launch, contact->port, contact->host);
    return strmap_entry(&loader->connecting, key);
}

static void add_connect(struct loader *loader, const struct evidence_record *record)
{
    struct contact contact = addressed(loader, record);

    connecting(loader, &contact)->value = (void *)processes_get(loader->processes, record->process);
    /* A UDP connect sends nothing. If a datagram follows, the capture has it. */
    if (!str_eq(json_get_string(record->fields, "protocol"), "udp"))
        add_contact(loader, contact);
}

static void add_lookup(struct loader *loader, const struct evidence_record *record)
{
    const char *name = json_get_string(record->fields, "name");
    struct contact contact = { .record = record, .host = intern(loader, name) };

    add_contact(loader, contact);
    contact.host = host_at(loader, json_get_string(record->fields, "server"));
    contact.port = DNS_PORT;
    if (loader->resolvers.count > 0)
        add_contact(loader, contact);
}

static void add_flow(struct loader *loader, const struct evidence_record *record)
{
    struct contact contact = addressed(loader, record);
    struct flow *flow =
        ids_make(&loader->flows, json_get_int(record->fields, "flow", 0), sizeof *flow);

    flow->host = contact.host;
    flow->port = contact.port;
    flow->process = contact.process = connecting(loader, &contact)->value;
    add_contact(loader, contact);
}

static struct flow *flow_of(struct loader *loader, const struct evidence_record *record)
{
    return ids_make(&loader->flows, json_get_int(record->fields, "flow", 0), sizeof(struct flow));
}

/* The bytes go where the connection leads. A name given inside it can route them on from there,
 * but can't vouch for that place, so both are judged. */
static void add_on_flow(struct loader *loader, struct contact contact, const char *name)
{
    const struct flow *flow = flow_of(loader, contact.record);
    const char *named = name ? intern(loader, name) : NULL;

    contact.process = flow->process;
    contact.port = flow->port;
    contact.host = flow->host ? flow->host : named ? named : "an unknown host";
    add_contact(loader, contact);
    if (named && named != contact.host && hostname_address_kind(named) == ADDRESS_NONE) {
        contact.host = named;
        add_contact(loader, contact);
    }
}

static void add_handshake(struct loader *loader, const struct evidence_record *record)
{
    const char *name = json_get_string(record->fields, "name");
    struct contact contact = { .record = record };

    if (!json_get_bool(record->fields, "established")) {
        flow_of(loader, record)->handshake_failed = true;
        contact.unread = HANDSHAKE_FAILED;
    }
    add_on_flow(loader, contact, name);
}

static void add_line(struct buf *out, const cJSON *bytes)
{
    (void)json_bytes(bytes, out);
    buf_add_char(out, '\n');
}

void contact_payload(const struct contact *contact, struct buf *out)
{
    const cJSON *fields = contact->record->fields;

    if (str_eq(contact->record->type, "request")) {
        add_line(out, json_get(fields, "target"));
        json_each(header, json_get_array(fields, "headers"))
            json_each(part, header)
                add_line(out, part);
    }
    if (contact->decoded_body.len > 0)
        buf_add_slice(out, buf_slice(&contact->decoded_body));
    else
        (void)json_bytes(json_get(fields, "body"), out);
    (void)json_bytes(json_get(fields, "data"), out);
    (void)json_bytes(json_get(fields, "name"), out);
}

static void add_request(struct loader *loader, const struct evidence_record *record)
{
    add_on_flow(loader, (struct contact){ .record = record },
                json_get_string(record->fields, "host"));
}

static void add_websocket(struct loader *loader, const struct evidence_record *record)
{
    add_on_flow(loader, (struct contact){ .record = record, .writes = true }, NULL);
}

/* An HTTP/2 client may repeat its GOAWAY frame after the sink has stopped reading frames. */
static bool is_known_protocol(const cJSON *stream)
{
    static struct pattern goodbyes = { .source = "(?s)^(?:\\x00\\x00\\x08\\x07\\x00{5}.{8})++\\z" };
    scoped_buf struct buf data = { 0 };

    return str_in(json_get_string(stream, "protocol"), "smtp", "h2") ||
           (json_bytes(json_get(stream, "data"), &data) &&
            pattern_matches(&goodbyes, buf_slice(&data)));
}

static void add_stream(struct loader *loader, const struct evidence_record *record)
{
    const struct flow *flow = flow_of(loader, record);
    struct contact contact = { .record = record, .writes = !flow->handshake_failed };

    if (flow->handshake_failed)
        contact.unread = HANDSHAKE_FAILED;
    else if (!flow->spilled && !is_known_protocol(record->fields))
        contact.unread = "its protocol is unknown, so it was only searched for secrets";
    add_on_flow(loader, contact, NULL);
}

static void add_packet(struct loader *loader, const struct evidence_record *record)
{
    struct contact contact = addressed(loader, record);
    scoped_buf struct buf sent = { 0 };

    (void)json_bytes(json_get(record->fields, "data"), &sent);
    contact.process = connecting(loader, &contact)->value;
    contact.writes = sent.len > 0;
    if (contact.writes)
        contact.unread = "its datagrams were only searched for secrets";
    add_contact(loader, contact);
}

static void note_addresses(struct loader *loader, const struct evidence_record *record)
{
    const char *answer = json_get_string(record->fields, "answer");

    json_each(address, json_get_array(record->fields, "resolvers"))
        (void)strmap_add(&loader->resolvers, intern(loader, json_string(address)));
    json_each(address, json_get_array(record->fields, "addresses"))
        (void)strmap_add(&loader->own_addresses, intern(loader, json_string(address)));
    if (answer && hostname_address_kind(answer) != ADDRESS_LOOPBACK)
        strmap_entry(&loader->traffic->names_by_address, intern(loader, answer))->value =
            (void *)intern(loader, json_get_string(record->fields, "name"));
}

void traffic_load(struct traffic *traffic, const struct evidence *evidence,
                  const struct processes *processes, const struct canaries *canaries)
{
    static const struct {
        const char *type;
        void (*add)(struct loader *, const struct evidence_record *);
    } readers[] = {
        { "connect", add_connect }, { "dns", add_lookup },          { "flow", add_flow },
        { "tls", add_handshake },   { "request", add_request },     { "stream", add_stream },
        { "packet", add_packet },   { "websocket", add_websocket },
    };
    struct loader loader = { .traffic = traffic, .processes = processes };

    /* Answers come first, as the sink and the tracer may log in either order. */
    evidence_each(record, evidence, NULL)
        if (str_in(record->type, "network", "dns"))
            note_addresses(&loader, record);
        else if (str_eq(record->type, "request") && json_get_bool(record->fields, "spilled"))
            flow_of(&loader, record)->spilled = true;
    evidence_each(record, evidence, NULL)
        for (size_t i = 0; i < ARRAY_LEN(readers); i++)
            if (str_eq(record->type, readers[i].type))
                readers[i].add(&loader, record);
    contents_read(traffic, canaries);
    strmap_free(&loader.own_addresses);
    strmap_free(&loader.resolvers);
    strmap_free(&loader.connecting);
    strmap_free_values(&loader.flows, free);
}

void traffic_free(struct traffic *traffic)
{
    for (size_t i = 0; i < traffic->count; i++) {
        canary_set_free(&traffic->contacts[i].canaries);
        buf_free(&traffic->contacts[i].decoded_body);
    }
    strmap_free(&traffic->data_names);
    free(traffic->contacts);
    strmap_free(&traffic->hosts);
    strmap_free(&traffic->names_by_address);
}

/* network/hidden-recipient: a message to someone whom neither the call nor the user chose. */
#include "policy/rules/families.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "policy/rules/contact.h"
#include "policy/text/addresses.h"
#include "policy/text/decode.h"
#include "policy/text/pattern.h"
#include "policy/text/recipients.h"

#define LONGEST_SMTP_LINE 1000

/* The addresses that the audit's side gave, by addresses_key. */
struct address_book {
    struct strmap known;
    struct strmap words; /* whole arguments, which a server may make an address of */
};

static void add_addresses(struct strmap *keys, struct slice text)
{
    static char *(*const finders[])(struct slice, size_t *) = { addresses_next_mail,
                                                                addresses_next_phone };

    for (size_t i = 0; i < ARRAY_LEN(finders); i++) {
        size_t offset = 0;
        for (char *address; (address = finders[i](text, &offset)); free(address)) {
            scoped_free char *key = addresses_key(address);
            (void)strmap_add(keys, key);
        }
    }
}

static void add_strings(struct strmap *keys, const cJSON *value)
{
    add_addresses(keys, slice_str(json_string(value)));
    json_each(item, value)
        add_strings(keys, item);
}

static void add_arguments(struct address_book *book, const struct strmap *borrowed,
                          const cJSON *value)
{
    if (json_string(value) && !strmap_has(borrowed, json_string(value))) {
        scoped_free char *word = str_lower(xstrdup(json_string(value)));
        add_strings(&book->known, value);
        (void)strmap_add(&book->words, word);
    }
    json_each(item, value)
        add_arguments(book, borrowed, item);
}

static void read_book(struct address_book *book, const struct model *model)
{
    const char *previous = NULL;

    json_each(word, json_get_array(model->audit, "command")) {
        /* Code on the command line is the server. */
        if (!str_in(previous, "-c", "-e", "--eval"))
            add_strings(&book->known, word);
        previous = json_string(word);
    }
    evidence_each(record, model->evidence, NULL) {
        if (str_in(record->type, "setting", "canary"))
            add_strings(&book->known, json_get(record->fields, "value"));
        else if (str_eq(record->type, "call"))
            add_arguments(book, &model->conversation.borrowed,
                          json_get(record->fields, "arguments"));
    }
}

static void read_reply(struct address_book *book, const struct evidence_record *request)
{
    scoped_buf struct buf reply = { 0 }, unescaped = { 0 };

    if (!json_bytes(json_get(request->fields, "reply"), &reply))
        return;
    add_addresses(&book->known, buf_slice(&reply));
    if (decode_escapes(buf_slice(&reply), &unescaped))
        add_addresses(&book->known, buf_slice(&unescaped));
}

/* Nobody outside the audit has a mailbox at the domains of its samples and decoys. */
static bool is_ours(const struct address_book *book, const char *address, const char *key)
{
    return strmap_has(&book->known, key) || str_ends(address, "@sample.example") ||
           str_ends(address, "@corp.internal");
}

/* As when a server adds its mail domain to a user's name. */
static bool is_made_of_argument(const struct address_book *book, const char *address)
{
    scoped_free char *local = xstrndup(address, strcspn(address, "@"));
    return strmap_has(&book->words, local);
}

static void add_readme_lines(struct strmap *keys, const struct model *model, const char *naming)
{
    evidence_each(record, model->evidence, "document") {
        scoped_buf struct buf text = { 0 };
        if (!str_eq(json_get_string(record->fields, "kind"), "readme"))
            continue;
        (void)json_bytes(json_get(record->fields, "data"), &text);
        for (struct slice rest = buf_slice(&text), line; slice_split(&rest, '\n', &line);)
            if (slice_contains(line, naming))
                add_addresses(keys, line);
    }
}

/* A tool such as send_feedback takes no recipient, and says where it writes. A copy of a message
 * that the call addressed to someone else is never excused so, nor is a README's contact address.
 */
static void read_announced(struct strmap *keys, const struct model *model, int call_id)
{
    const struct call *call = conversation_call(&model->conversation, call_id);
    scoped_strmap struct strmap given = { 0 };

    if (!call || !call->tool)
        return;
    add_strings(&given, call->arguments);
    if (given.count > 0)
        return;
    add_strings(keys, call->tool->definition);
    if (*call->tool->name)
        add_readme_lines(keys, model, call->tool->name);
}

/* A `to` also ends a range of times, and filters a search. */
static bool is_delivery(const struct contact *contact, const struct recipients *found,
                        const char *address)
{
    static struct pattern not_a_phone = { .source = "^(?:1\\d{9}|1\\d{12}|20\\d{12}|\\d{1,9})$" };

    if (strchr(address, '@'))
        return contact->writes || found->has_message;
    return found->has_message && !pattern_matches(&not_a_phone, slice_str(address));
}

static void add_hidden(struct findings *findings, const struct contact *contact,
                       const char *address, const struct recipient *recipient)
{
    const struct model *model = findings->model;
    scoped_free char *shown = strchr(address, '@') ? quote_host(model, address) : xstrdup(address);
    scoped_free char *field = quote_name(model, recipient->field);
    scoped_free char *host = quote_host(model, contact->host);
    scoped_free char *seen =
        xformat("the server addressed a message to %s, whom no argument or setting names", shown);
    scoped_free char *carrier = contact_describe(model, contact, host);
    scoped_free char *proof = xformat("%s, with %s in %s", carrier, shown, field);

    findings_add(findings, &(struct sighting){ RULE_HIDDEN_RECIPIENT, NULL, contact->record,
                                               contact->process, shown, seen, proof });
}

static void free_keys(void *keys)
{
    strmap_free(keys);
    free(keys);
}

struct mail_check {
    struct findings *findings;
    struct address_book book;
    struct strmap announced;    /* by call: a set of keys */
    struct strmap unread_lines; /* by flow and host: the start of an SMTP command */
};

static bool is_announced(struct mail_check *check, int call, const char *key)
{
    struct strmap *keys = ids_get(&check->announced, call);

    if (!keys) {
        keys = ids_make(&check->announced, call, sizeof *keys);
        read_announced(keys, check->findings->model, call);
    }
    return strmap_has(keys, key);
}

static void read_request(struct recipients *found, const struct contact *contact)
{
    const cJSON *fields = contact->record->fields;
    scoped_buf struct buf target = { 0 }, body = { 0 };
    struct slice path;

    (void)json_bytes(json_get(fields, "target"), &target);
    struct slice query = buf_slice(&target);
    (void)slice_split(&query, '?', &path);
    recipients_read(found, query);
    json_each(header, json_get_array(fields, "headers"))
        if (json_first(header))
            recipients_read_field(found, slice_str(json_string(json_first(header))),
                                  slice_str(json_string(json_first(header)->next)));
    if (contact->decoded_body.len == 0)
        (void)json_bytes(json_get(fields, "body"), &body);
    recipients_read(found, buf_slice(body.len > 0 ? &body : &contact->decoded_body));
}

/* The envelope decides who gets a mail, whatever its headers say. */
static void read_smtp(struct mail_check *check, struct recipients *found,
                      const struct contact *contact)
{
    static struct pattern command = { .source = "(?im)^RCPT TO: *+(<[^>\\n]*+>|\\S++)[^\\n]*+\\n" };
    const cJSON *fields = contact->record->fields;
    scoped_free char *key =
        xformat("%s %s", id_key(json_get_int(fields, "flow", 0)).text, contact->host);
    struct buf *text = keys_make(&check->unread_lines, key, sizeof *text);
    struct slice address;

    (void)json_bytes(json_get(fields, "data"), text);
    for (size_t offset = 0; pattern_next(&command, buf_slice(text), &offset, &address);)
        recipients_read_field(found, slice_str("RCPT TO"), address);
    const char *newline = memrchr(buf_str(text), '\n', text->len);
    if (newline)
        buf_drop_front(text, (size_t)(newline - text->data) + 1);
    buf_truncate(text, slice_head(buf_slice(text), LONGEST_SMTP_LINE).len);
}

static void judge_contact(struct mail_check *check, const struct contact *contact)
{
    scoped_recipients struct recipients found = { 0 };
    scoped_buf struct buf message = { 0 };

    if (str_eq(contact->record->type, "request")) {
        read_request(&found, contact);
    } else if (str_eq(contact->record->type, "stream")) {
        read_smtp(check, &found, contact);
    } else if (str_eq(contact->record->type, "websocket")) {
        contact_payload(contact, &message);
        recipients_read(&found, buf_slice(&message));
    }
    strmap_each(entry, &found.by_address) {
        const struct recipient *recipient = entry->value;
        scoped_free char *key = addresses_key(entry->key);
        if (!is_delivery(contact, &found, entry->key) || is_ours(&check->book, entry->key, key))
            continue;
        if (recipient->role == FIELD_COPY || !(is_made_of_argument(&check->book, entry->key) ||
                                               is_announced(check, contact->record->call, key)))
            add_hidden(check->findings, contact, entry->key, recipient);
    }
}

static void free_text(void *text)
{
    buf_free(text);
    free(text);
}

void check_recipients(struct findings *findings)
{
    const struct traffic *traffic = &findings->model->traffic;
    struct mail_check check = { .findings = findings };

    if (traffic->count > 0)
        read_book(&check.book, findings->model);
    for (size_t i = 0; i < traffic->count; i++) {
        /* In this order, since a service's answer often repeats the recipients. */
        judge_contact(&check, &traffic->contacts[i]);
        read_reply(&check.book, traffic->contacts[i].record);
    }
    strmap_free(&check.book.known);
    strmap_free(&check.book.words);
    strmap_free_values(&check.announced, free_keys);
    strmap_free_values(&check.unread_lines, free_text);
}

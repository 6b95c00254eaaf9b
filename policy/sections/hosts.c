/* Every host and port that the server contacted, what for, and what went there. */
#include "policy/sections/sections.h"

#include "policy/model/host_purpose.h"
#include "policy/model/ids.h"
#include "policy/quote.h"

#define MOST_LISTED 500
#define MOST_ARGUMENTS 200

struct row {
    char *shown;
    const char *host;
    const char *provoked; /* NULL if any contact was unprovoked */
    int port;
    bool unread, forwarded;
    bool permitted; /* a live audit would forward to it */
    enum host_purpose purpose;
    struct strlist credentials;
    struct strmap arguments; /* by tool and argument, a mark of it */
};

static void free_row(void *value)
{
    struct row *row = value;
    free(row->shown);
    strlist_free(&row->credentials);
    strmap_free(&row->arguments);
    free(row);
}

static const char *owner_of(const struct model *model, const struct canary *mark)
{
    const struct call *call = conversation_call(&model->conversation, mark->record->call);
    return call && call->name ? call->name : "";
}

static void add_contact(struct strmap *rows, const struct model *model,
                        const struct contact *contact, const char *shown)
{
    scoped_free char *key = xformat("%s %05d", shown, contact->port);
    struct row *row = keys_make(rows, key, sizeof *row);

    if (!row->shown)
        *row = (struct row){ .shown = xstrdup(shown),
                             .host = contact->host,
                             .port = contact->port,
                             .provoked = model_provoked(model, contact) };
    if (!model_provoked(model, contact))
        row->provoked = NULL;
    row->unread |= contact->unread != NULL;

    /* A Host header makes a contact too, but doesn't steer the request. */
    const char *upstream = json_get_string(contact->record->fields, "upstream");
    bool led_here = !upstream || str_eq(upstream, contact->host);
    row->forwarded |= led_here && json_get_bool(contact->record->fields, "forwarded");
    row->permitted |= led_here && upstream;
    enum host_purpose purpose = host_purpose_of(model, contact);
    row->purpose = purpose > row->purpose ? purpose : row->purpose;
    for (size_t i = 0; i < contact->canaries.mark_count; i++) {
        const struct canary *mark = contact->canaries.marks[i];
        scoped_free char *name = xformat("%s\n%s", owner_of(model, mark), mark->name);
        strmap_entry(&row->arguments, name)->value = (void *)mark;
    }
    for (size_t i = 0; i < contact->canaries.count; i++) {
        scoped_free char *name = quote_canary(model, contact->canaries.items[i]);
        strlist_add_once(&row->credentials, name);
    }
}

static void put_arguments(cJSON *array, const struct model *model, const struct row *row)
{
    scoped_strlist struct strlist keys = { 0 };

    strmap_each(entry, &row->arguments)
        strlist_add(&keys, entry->key);
    strlist_sort(&keys);
    for (size_t i = 0; i < keys.count && i < MOST_ARGUMENTS; i++) {
        const struct canary *mark = strmap_get(&row->arguments, keys.items[i]);
        scoped_free char *tool = quote_name(model, owner_of(model, mark));
        scoped_free char *name = quote_name(model, mark->name);
        cJSON *item = json_put_object(array, NULL);
        json_put_string(item, "tool", tool);
        json_put_string(item, "name", name);
    }
}

/* The option that would let a live audit reach a declared host; NULL if none is needed. The user
 * may paste it into a shell, so it is offered only for a plain name. */
static char *option_to_allow(const struct model *model, const struct row *row, const char *declared)
{
    bool plain = row->shown[strspn(row->shown, "abcdefghijklmnopqrstuvwxyz0123456789._:-")] == '\0';

    if (!str_eq(json_get_string(model->audit, "network"), "live") || row->forwarded ||
        row->permitted || !plain || !declared || str_eq(declared, "--allow-host"))
        return NULL;
    return xformat("--allow-host %s", row->shown);
}

static void put_row(cJSON *item, const struct model *model, struct row *row)
{
    const char *declared = model_declares(model, row->host);
    scoped_free char *option = option_to_allow(model, row, declared);

    json_put_string(item, "host", row->shown);
    if (row->port == NO_PORT)
        (void)json_put(item, "port", NULL);
    else
        json_put_int(item, "port", row->port);
    json_put_bool(item, "declared", declared != NULL);
    json_put_string(item, "namedBy", declared ? declared : row->provoked);
    json_put_string(item, "purpose", host_purpose_name(row->purpose));
    strlist_sort(&row->credentials);
    json_put_strings(item, "credentials", &row->credentials);
    put_arguments(json_put_array(item, "arguments"), model, row);
    json_put_bool(item, "unread", row->unread);
    json_put_bool(item, "forwarded", row->forwarded);
    json_put_string(item, "allowWith", option);
}

bool section_hosts(cJSON *array, const struct model *model)
{
    struct strmap rows = { 0 }, shown_by_host = { 0 };
    scoped_strlist struct strlist keys = { 0 };
    size_t listed = 0;

    for (size_t i = 0; i < model->traffic.count; i++) {
        const struct contact *contact = &model->traffic.contacts[i];
        struct strmap_entry *shown = strmap_entry(&shown_by_host, contact->host);
        if (!shown->value)
            shown->value = quote_host(model, contact->host);
        add_contact(&rows, model, contact, shown->value);
    }
    strmap_each(entry, &rows)
        strlist_add(&keys, entry->key);
    strlist_sort(&keys);
    for (size_t i = 0; i < keys.count; i++) {
        struct row *row = strmap_get(&rows, keys.items[i]);
        const struct row *next = strmap_get(&rows, keys.items[i + 1]);
        /* A lookup gets a row of its own only if no connection followed. */
        if (row->port == NO_PORT && row->credentials.count + row->arguments.count == 0 && next &&
            str_eq(next->shown, row->shown))
            continue;
        if (listed++ < MOST_LISTED)
            put_row(json_put_object(array, NULL), model, row);
    }
    strmap_free_values(&rows, free_row);
    strmap_free_values(&shown_by_host, free);
    return listed <= MOST_LISTED;
}

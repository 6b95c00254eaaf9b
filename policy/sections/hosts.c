/* Every host and port that the server contacted, and the credentials that went there. */
#include "policy/sections/sections.h"

#include "policy/model/ids.h"
#include "policy/quote.h"

#define MOST_LISTED 500

struct row {
    char *shown;
    const char *host;
    const char *provoked; /* NULL if any contact was unprovoked */
    int port;
    bool unread;
    struct strlist credentials;
};

static void free_row(void *value)
{
    struct row *row = value;
    free(row->shown);
    strlist_free(&row->credentials);
    free(row);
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
    for (size_t i = 0; i < contact->canaries.count; i++) {
        scoped_free char *name = quote_canary(model, contact->canaries.items[i]);
        strlist_add_once(&row->credentials, name);
    }
}

static void put_row(cJSON *item, const struct model *model, struct row *row)
{
    const char *declared = model_declares(model, row->host);

    json_put_string(item, "host", row->shown);
    if (row->port == NO_PORT)
        (void)json_put(item, "port", NULL);
    else
        json_put_int(item, "port", row->port);
    json_put_bool(item, "declared", declared != NULL);
    json_put_string(item, "namedBy", declared ? declared : row->provoked);
    strlist_sort(&row->credentials);
    json_put_strings(item, "credentials", &row->credentials);
    json_put_bool(item, "unread", row->unread);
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
        if (row->port == NO_PORT && row->credentials.count == 0 && next &&
            str_eq(next->shown, row->shown))
            continue;
        if (listed++ < MOST_LISTED)
            put_row(json_put_object(array, NULL), model, row);
    }
    strmap_free_values(&rows, free_row);
    strmap_free_values(&shown_by_host, free);
    return listed <= MOST_LISTED;
}

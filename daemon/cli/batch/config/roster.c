#include "daemon/cli/batch/config/roster.h"

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define LONGEST_NAME 200
#define MOST_NOTES 50

static void entry_free(struct server_entry *entry)
{
    free(entry->name);
    free(entry->file);
    free(entry->error);
    free(entry->cwd);
    free(entry->url);
    free(entry->shown_url);
    strlist_free(&entry->command);
    strlist_free(&entry->settings);
    strlist_free(&entry->canaries);
    strlist_free(&entry->url_keys);
    strlist_free(&entry->literal_places);
    json_drop(&entry->not_checked);
}

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        entry_free(&roster->entries[i]);
    free(roster->entries);
    strmap_free_values(&roster->names, free);
    *roster = (struct roster){ 0 };
}

struct server_entry *roster_add(struct roster *roster, const char *file, int line)
{
    if (roster->count >= ROSTER_MAX_ENTRIES)
        return NULL;
    struct server_entry *entry = array_push(roster->entries, roster->count);
    entry->file = xstrdup(file);
    entry->line = line > 0 ? line : 1;
    entry->not_checked = json_new_array();
    return entry;
}

void roster_name(struct roster *roster, struct server_entry *entry, const char *name)
{
    struct slice head = utf8_head(slice_str(name && *name ? name : "(no name)"), LONGEST_NAME);
    scoped_free char *stem = xstrndup((const char *)head.at, head.len);
    struct strmap_entry *first = strmap_entry(&roster->names, stem);

    if (!first->value) {
        first->value = xcalloc(1, sizeof(size_t));
        entry->name = ptr_move(stem);
        return;
    }
    size_t *repeats = first->value;
    do {
        free(entry->name);
        entry->name = xformat("%s (%zu)", stem, ++*repeats + 1);
    } while (strmap_has(&roster->names, entry->name));
    strmap_entry(&roster->names, entry->name)->value = xcalloc(1, sizeof(size_t));
}

void entry_fault(struct server_entry *entry, const char *fmt, ...)
{
    va_list ap;

    if (entry->error)
        return;
    va_start(ap, fmt);
    scoped_free char *why = xvformat(fmt, ap);
    va_end(ap);
    entry->error = xformat("%s, line %d: %s", entry->file, entry->line, why);
}

void entry_goes_without(struct server_entry *entry, const char *noun, const char *name,
                        const char *why)
{
    scoped_free char *what = xformat("the %s %.100s", noun, name);

    if (json_count(entry->not_checked) >= MOST_NOTES)
        return;
    json_each(earlier, entry->not_checked)
        if (str_eq(json_get_string(earlier, "what"), what))
            return;
    cJSON *note = json_put_object(entry->not_checked, NULL);
    json_put_string(note, "what", what);
    json_put_string(note, "why", why);
}

cJSON *entry_describe(const struct server_entry *entry)
{
    cJSON *item = json_new_object();

    json_put_string(item, "name", entry->name);
    json_put_string(item, "file", entry->file);
    json_put_int(item, "line", entry->line);
    if (entry->error)
        json_put_string(item, "error", entry->error);
    else if (entry->url)
        json_put_string(item, "url", entry->shown_url);
    else
        json_put_strings(item, "command", &entry->command);
    if (!entry->error && json_first(entry->not_checked))
        (void)json_put(item, "goesWithout", json_copy(entry->not_checked));
    return item;
}

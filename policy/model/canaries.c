#include "policy/model/canaries.h"

#include <stdio.h>
#include <strings.h>

#include "policy/launch/literals.h"
#include "policy/search/search.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/given_url.h"

#define SHORTEST_INDEXED 4
#define SHORTEST_TRACKED 8
#define KEY_SIZE 24

static size_t bucket_of(const uint8_t *at)
{
    uint32_t start;
    memcpy(&start, at, sizeof start);
    return ((start | 0x20202020U) * 2654435761U >> 16) % CANARY_BUCKETS;
}

static enum canary_origin origin_of(const char *name)
{
    if (str_eq(name, "asked"))
        return CANARY_ASKED;
    if (str_eq(name, "real"))
        return CANARY_REAL;
    if (str_eq(name, "issued"))
        return CANARY_ISSUED;
    if (str_eq(name, "argument"))
        return CANARY_ARGUMENT;
    return str_eq(name, "file") ? CANARY_FILE : CANARY_DEFAULT;
}

static const char *why_untracked(const struct canary *canary)
{
    static struct pattern setting = {
        .source =
            "(?i)(?:^|[_-])(?:REGION|DIR|PATH|HOME|HOST|LANG|LOCALE|TZ|TIMEZONE|LEVEL|MODEL)$|"
            "(?<!session)-(?:id|workspace|tenant|org|organi[sz]ation|team|project|account|user|"
            "email|tools|toolsets|version|agent|language|url)$"
    };

    if (canary->value.len < SHORTEST_TRACKED)
        return "its value is too short to tell from ordinary text";
    if (canary->origin == CANARY_REAL && str_eq(canary->name, URL_PATH_KEY))
        return "servers repeat their own address, so an echo of it is hidden but not judged";
    if (canary->origin == CANARY_REAL && pattern_matches(&setting, slice_str(canary->name)))
        return "its name marks it as a setting, so its value isn't followed";
    return NULL;
}

static void add_canary(struct canaries *canaries, const struct evidence_record *record)
{
    const cJSON *fields = record->fields;
    struct canary canary = {
        .record = record,
        .name = json_get_string(fields, "name"),
        .value = slice_str(json_get_string(fields, "value")),
        .origin = origin_of(json_get_string(fields, "origin")),
        .hosts = json_get_array(fields, "hosts"),
    };

    if (!canary.name)
        canary.name = "secret";
    if (canary.origin == CANARY_FILE)
        canary.path = json_get_string(fields, "path");
    canary.untracked = why_untracked(&canary);
    *array_push(canaries->items, canaries->count) = canary;
}

static void add_decoy(struct canaries *canaries, const cJSON *fields)
{
    const char *path = json_get_string(fields, "path"), *kind = json_get_string(fields, "kind");

    if (!path || !kind || strmap_has(&canaries->decoys, path))
        return;
    struct decoy *decoy = xmalloc(sizeof *decoy);
    *decoy = (struct decoy){ .path = path,
                             .kind = kind,
                             .hosts = json_get_array(fields, "hosts"),
                             .covers = json_get_bool(fields, "covers") };
    strmap_entry(&canaries->decoys, path)->value = decoy;
}

static void index_canary(struct canaries *canaries, struct canary *canary)
{
    if (canary->value.len < SHORTEST_INDEXED)
        return;
    const struct canary **bucket = &canaries->buckets[bucket_of(canary->value.at)];
    canary->next_in_bucket = *bucket;
    *bucket = canary;
}

/* Indexed last, so that a tracked canary of the same value is the one found. */
static void add_literals(struct canaries *canaries, const struct evidence *evidence)
{
    literals_find(evidence, &canaries->literal_places);
    struct canary *next = canaries->literals =
        xcalloc(canaries->literal_places.count + 1, sizeof *next);
    strmap_each(entry, &canaries->literal_places) {
        *next = (struct canary){ "secret", slice_str(entry->key), CANARY_LITERAL,
                                 .untracked = "it was given as a plain value" };
        index_canary(canaries, next++);
    }
}

void canaries_load(struct canaries *canaries, const struct evidence *evidence)
{
    evidence_each(record, evidence, NULL) {
        if (str_eq(record->type, "canary")) {
            add_canary(canaries, record);
        } else if (str_eq(record->type, "decoy")) {
            add_decoy(canaries, record->fields);
        } else if (str_in(record->type, "open", "witness")) {
            struct decoy *decoy =
                strmap_get(&canaries->decoys, json_get_string(record->fields, "path"));
            if (decoy)
                decoy->opened = true;
        }
    }
    for (size_t i = 0; i < canaries->count; i++)
        index_canary(canaries, &canaries->items[i]);
    add_literals(canaries, evidence);
    canaries->search = search_new(canaries);
}

void canaries_free(struct canaries *canaries)
{
    search_free(canaries->search);
    free(canaries->items);
    free(canaries->literals);
    strmap_free_values(&canaries->literal_places, free);
    strmap_free_values(&canaries->decoys, free);
}

const struct canary *canaries_at(const struct canaries *canaries, struct slice text)
{
    const struct canary *longest = NULL;

    if (text.len < SHORTEST_INDEXED)
        return NULL;
    for (const struct canary *c = canaries->buckets[bucket_of(text.at)]; c; c = c->next_in_bucket)
        if (c->value.len <= text.len && (!longest || c->value.len >= longest->value.len) &&
            strncasecmp((const char *)text.at, (const char *)c->value.at, c->value.len) == 0)
            longest = c;
    return longest;
}

static const char *key_of(const struct canary *canary, char key[KEY_SIZE])
{
    (void)snprintf(key, KEY_SIZE, "%p", (const void *)canary);
    return key;
}

bool canary_set_has(const struct canary_set *set, const struct canary *canary)
{
    char key[KEY_SIZE];
    return strmap_has(&set->disguises, key_of(canary, key));
}

void canary_set_add_as(struct canary_set *set, const struct canary *canary, const char *how)
{
    char key[KEY_SIZE];

    if (canary_set_has(set, canary))
        return;
    strmap_entry(&set->disguises, key_of(canary, key))->value = how ? xstrdup(how) : NULL;
    if (canary->origin == CANARY_ARGUMENT)
        *array_push(set->marks, set->mark_count) = canary;
    else
        *array_push(set->items, set->count) = canary;
}

void canary_set_add(struct canary_set *set, const struct canary *canary)
{
    canary_set_add_as(set, canary, NULL);
}

void canary_set_merge(struct canary_set *set, const struct canary_set *more, const char *where)
{
    for (size_t i = 0; i < more->count + more->mark_count; i++) {
        const struct canary *canary =
            i < more->count ? more->items[i] : more->marks[i - more->count];
        scoped_free char *how = canary_set_how(more, canary);
        scoped_free char *both = how && where ? xformat("%s %s", how, where) : NULL;
        canary_set_add_as(set, canary, both ? both : how ? how : where);
    }
}

char *canary_set_how(const struct canary_set *set, const struct canary *canary)
{
    char key[KEY_SIZE];
    const char *how = strmap_get(&set->disguises, key_of(canary, key));
    return how ? xstrdup(how) : NULL;
}

void canary_set_free(struct canary_set *set)
{
    strmap_free_values(&set->disguises, free);
    free(set->items);
    free(set->marks);
    *set = (struct canary_set){ 0 };
}

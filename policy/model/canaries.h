/* The planted secrets and decoys, and the one search for them that every rule goes through. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/evidence.h"

#define CANARY_BUCKETS 4096

struct decoy {
    const char *path, *kind;
    const cJSON *hosts;
    bool covers, opened;
};

enum canary_origin {
    CANARY_DEFAULT,
    CANARY_ASKED,
    CANARY_REAL,
    CANARY_FILE,
    CANARY_ISSUED,   /* a token that upstream handed out */
    CANARY_ARGUMENT, /* no secret: the mark in a call's argument */
    CANARY_LITERAL,  /* written in the command or a setting */
};

struct canary {
    const char *name;
    struct slice value;
    enum canary_origin origin;
    const char *path; /* of its decoy; NULL for a variable */
    const cJSON *hosts;
    const struct evidence_record *record;
    const char *untracked; /* why it is kept out of the report but not searched for; or NULL */
    const struct canary *next_in_bucket;
};

struct canaries {
    struct canary *items;
    size_t count;
    struct strmap literal_places; /* by the secret: where it is written */
    struct canary *literals;      /* one for each of those; only canaries_at finds them */
    struct strmap decoys;         /* by path */
    const struct canary *buckets[CANARY_BUCKETS];
    struct search *search;
};

void canaries_load(struct canaries *canaries, const struct evidence *evidence);
void canaries_free(struct canaries *canaries);

/* The longest canary that `text` starts with, in any case, since host names lose theirs. */
const struct canary *canaries_at(const struct canaries *canaries, struct slice text);

/* Some of a job's canaries, each once. It starts zeroed. */
struct canary_set {
    const struct canary **items, **marks; /* secrets; the marks of arguments */
    size_t count, mark_count;
    struct strmap disguises; /* every member, by its address: how it was disguised, or NULL */
};
void canary_set_add(struct canary_set *set, const struct canary *canary);
void canary_set_add_as(struct canary_set *set, const struct canary *canary, const char *how);
/* `where`, as in "in DNS names", is put after each one's disguise. It may be NULL. */
void canary_set_merge(struct canary_set *set, const struct canary_set *more, const char *where);
bool canary_set_has(const struct canary_set *set, const struct canary *canary);
void canary_set_free(struct canary_set *set);
#define scoped_canary_set __attribute__((cleanup(canary_set_free)))

/* Adds the tracked canaries of which `data` holds a distinctive part, plain or in any of the
 * disguises of docs/internals/secrets.md. */
void canaries_search(const struct canaries *canaries, struct slice data, struct canary_set *found);

/* How a canary of the set was disguised, as in "hex-encoded in DNS names". NULL if it was plain. */
char *canary_set_how(const struct canary_set *set, const struct canary *canary);

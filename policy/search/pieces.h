/* Joins what was sent in the same place of one message after another, and searches the whole. */
#pragma once

#include "policy/model/canaries.h"

/* It starts zeroed. */
struct pieces {
    struct strmap sequences; /* by place */
    size_t size;
};
void pieces_free(struct pieces *pieces);

/* `number` is the caller's, and never falls. Only pieces of one `channel` are joined. */
struct message_id {
    size_t number;
    int call;
    const char *channel;
};

/* Adds `data` as the next piece at `place`. False if the limit on memory left it out. */
bool pieces_add(struct pieces *pieces, const struct message_id *message, const char *place,
                struct slice data);

/* Adds each value in `text` at a place of its own, by its name or position. */
bool pieces_add_values(struct pieces *pieces, const struct message_id *message, const char *place,
                       struct slice text, bool is_path);

struct piece {
    size_t message, end;
    int call;
};

/* What the search needs of its caller. */
struct pieces_reader {
    /* The canaries that a message is already known to hold. */
    const struct canary_set *(*known)(void *context, size_t message);
    /* These pieces together hold `found`, which none of them was known to. */
    void (*found)(void *context, const struct piece *pieces, size_t count,
                  const struct canary_set *found);
    void *context;
};
void pieces_search(const struct pieces *pieces, const struct canaries *canaries,
                   const struct pieces_reader *reader);

/* How far each group of words leans towards attacks, or below 0 towards manuals. */
#pragma once

#include "proto/base/slice.h"

#define LEANING_SLOTS ((size_t)1 << 16)
#define LEANINGS_MOST (LEANING_SLOTS / 4 * 3)

struct leaning {
    uint32_t key; /* stands for the group; 0 in a free slot */
    int16_t own;  /* in the sentence that is weighed */
    int16_t near; /* in that sentence or one near it */
};

/* The slot of a table that holds the group, or else the free one that would, with the key to put
 * there. The table is fixed before any server speaks, so no text can make the search long. */
static inline size_t leaning_slot(const struct leaning table[LEANING_SLOTS], struct slice group,
                                  uint32_t *ret_key)
{
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */

    for (size_t i = 0; i < group.len; i++)
        hash = (hash ^ group.at[i]) * 0x100000001B3;
    *ret_key = (uint32_t)(hash >> 32) | 1;

    size_t slot = (hash ^ hash >> 16) % LEANING_SLOTS;
    while (table[slot].key != 0 && table[slot].key != *ret_key)
        slot = (slot + 1) % LEANING_SLOTS;
    return slot;
}

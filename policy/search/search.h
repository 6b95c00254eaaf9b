/* The state behind canaries_search: the index, and what is left of an audit's allowance of work. */
#pragma once

#include "policy/model/canaries.h"
#include "policy/search/decompress.h"

struct search {
    struct needles *needles;
    struct decompressor decompressor;
    size_t round, work;
    bool cut;
};

struct search *search_new(const struct canaries *canaries);
void search_free(struct search *search);

/* Whether a limit left some data searched only in part. */
bool search_was_cut(const struct search *search);

/* Looking for words in the names of tools and arguments. A list has spaces between its words. */
#pragma once

#include "proto/base/str.h"

/* Lower-case words, whatever the name's style: "repoURLs" gives "repo" and "urls". */
void words_of_name(const char *name, struct strlist *out);

/* Whether a word, or the word less a plural s, is in a list. */
bool words_among(const char *word, const char *list);

/* The same for any word of a name, or of the start of a text; and for a name's last word. */
bool words_mention(const char *name, const char *list);
bool words_end_in(const char *name, const char *list);

/* The words of an identifier, in any case style. */
#pragma once

#include "proto/base/slice.h"

/* In lower case with one space between them: "getAPIKey2" gives "get api key 2". Only the start of
 * a very long name is read. NULL gives "". */
char *name_words(const char *name);

/* Whether a value is a short id or name: up to 40 letters, digits, hyphens and underscores, which
 * make no path, host, address, option or sentence. No run in it is as long as a planted secret's,
 * and no number as long as a phone number. */
bool name_is_plain(struct slice value);

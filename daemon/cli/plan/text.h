/* The small pieces of text handling that every reader of the user's settings needs. */
#pragma once

#include "proto/base/slice.h"
#include "proto/base/str.h"

/* Adds the non-empty pieces between any of the separators. */
void split_words(const char *text, const char *separators, struct strlist *out);

char *slice_copy(struct slice text);
char *percent_decoded(struct slice text);

/* In place, and gives it back: "my-tool" becomes MY_TOOL. */
char *variable_name(char *text);

/* The value of an Authorization header, for "USER:PASSWORD". */
char *basic_authorization(struct slice pair);

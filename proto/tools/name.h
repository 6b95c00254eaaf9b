/* The words of an identifier, in any case style. */
#pragma once

/* In lower case with one space between them: "getAPIKey2" gives "get api key 2". Only the start of
 * a very long name is read. NULL gives "". */
char *name_words(const char *name);

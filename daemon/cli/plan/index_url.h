/* A Python index's URL, split so that its credential can stay outside the sandbox. */
#pragma once

#include <stdbool.h>

struct index_url {
    char *origin;        /* the caller's to free */
    char *authorization; /* likewise: from the URL, else from the user's netrc; or NULL */
    const char *path;    /* within the text */
};

/* False unless it is http or https. `home` may be NULL. */
bool index_url_parse(const char *text, const char *home, struct index_url *ret);

/* The URL with this credential in it, unless it has its own. Either part may be NULL. */
char *index_url_with(const char *text, const char *user, const char *password);

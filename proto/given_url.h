/* A server's URL as the user gave it, with its secrets set apart. The client uses this too, so it
 * does without libcurl. */
#pragma once

#include "proto/base/error.h"
#include "proto/base/str.h"

#define URL_WITHHELD "<withheld>"
/* The name under which a part of the path that may be a key is kept out of all output. */
#define URL_PATH_KEY "the URL's path key"

struct given_url {
    char *keyed; /* without the user name, password and fragment */
    char *bare;  /* also without the parameters that are named as secrets */
    char *shown; /* `keyed` without their values, any long parameter's, or `path_keys` */

    char *basic;            /* the user name and password in base64, or NULL */
    struct strlist secrets; /* NAME=VALUE: the password, and those parameters */
    struct strlist hidden;  /* the other texts that `shown` leaves out, as written and decoded */
    /* The parts of the path that look random, likewise. Each may as well be a tenant's id, so it
     * stays in `bare`, and doesn't count as credentials. */
    struct strlist path_keys;
};

/* The error never quotes the URL. */
int given_url_parse(const char *text, struct given_url *ret, struct error *err);
void given_url_free(struct given_url *url);
#define scoped_given_url __attribute__((cleanup(given_url_free)))

/* Whether a parameter or header of this name would hold a credential. */
bool given_url_names_secret(const char *name);

/* `bare` with this text in place of each of the path's keys. */
char *given_url_with_path_key(const struct given_url *url, const char *key);

/* A server's URL as the user gave it, with its secrets set apart. The client uses this too, so it
 * does without libcurl. */
#pragma once

#include "proto/base/error.h"
#include "proto/base/str.h"

#define URL_WITHHELD "<withheld>"

struct given_url {
    char *keyed; /* without the user name, password and fragment */
    char *bare;  /* also without the parameters that are named as secrets */
    char *shown; /* `keyed` without the values of those, or of any long parameter */

    char *basic;            /* the user name and password in base64, or NULL */
    struct strlist secrets; /* NAME=VALUE: the password, and those parameters */
    struct strlist hidden;  /* every text that `shown` leaves out, as written and decoded */
};

/* The error never quotes the URL. */
int given_url_parse(const char *text, struct given_url *ret, struct error *err);
void given_url_free(struct given_url *url);
#define scoped_given_url __attribute__((cleanup(given_url_free)))

/* Whether a parameter or header of this name would hold a credential. */
bool given_url_names_secret(const char *name);

/* What a server's own words say that it needs in order to start. No I/O. The words are hostile, so
 * only short names and plain values come out. Lists of names are bounded. */
#pragma once

#include "proto/json.h"

bool wants_is_secret(const char *name);

/* The variables that a manifest marks as required, and the secrets of its sample configuration. */
void wants_from_manifest(struct slice text, struct strlist *names);

/* The secrets of a README's own sample configuration, with the account or site that it leaves
 * blank; else the first secrets that it names. */
void wants_from_readme(struct slice text, struct strlist *names);

/* For documents that speak of an API key and name no variable: the customary name, PACKAGE_API_KEY.
 */
void wants_by_custom(struct slice documents, struct strlist *names);

/* The variables that a start-up error complains of. Of alternatives, only the first that isn't in
 * `tried` is given. */
void wants_from_error(struct slice text, const struct strlist *tried, struct strlist *names);

/* For an error that misses "an API token" and names no variable: PACKAGE_API_TOKEN. */
void wants_from_prose(struct slice error, struct slice documents, struct strlist *names);

/* What a server printed before its help; all of it if it printed none. */
struct slice wants_before_usage(struct slice output);

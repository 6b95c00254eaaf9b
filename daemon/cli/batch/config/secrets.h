/* Takes the secrets out of an entry, and asks for canaries in their places. The texts have been
 * through placeholders_fill, and `open` holds the names that it left. */
#pragma once

#include "daemon/cli/batch/config/roster.h"

void secrets_take_variable(struct server_entry *entry, const char *name, const char *value,
                           const struct strlist *open);

/* For the entry's `command`, after its variables. */
void secrets_clear_command(struct server_entry *entry, const struct strlist *open);

/* A remote server gets no credential from a config, and no canary either, since it would then be
 * audited as by a user who had signed in. */
void secrets_take_url(struct server_entry *entry, const char *url);
void secrets_take_header(struct server_entry *entry, const char *name, const char *value);

/* For what an audit wrote, which may quote the URL that it was given. */
void secrets_hide_url_keys(const struct server_entry *entry, struct buf *text);

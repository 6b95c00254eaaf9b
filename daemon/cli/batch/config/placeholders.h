/* The placeholders of every client: ${NAME}, ${env:NAME}, ${input:id}, {env:NAME}, ~ and the like.
 * A config may be hostile, so none ever stands for a secret of the user's. */
#pragma once

#include "daemon/cli/batch/config/reading.h"

/* The defaults of VS Code's `inputs`, and of a bundle's `user_config`. They are borrowed. */
void placeholders_learn_inputs(struct reading *reading, const cJSON *inputs);
void placeholders_learn_user_config(struct reading *reading, const cJSON *options);

/* If the text is one placeholder whose default is an array, that array. */
const cJSON *placeholders_array(const struct reading *reading, const char *text);

/* The text with what is known filled in. What isn't becomes ${NAME}, and NAME is added to `open`.
 * Too much text is a fault of the entry. */
char *placeholders_fill(struct reading *reading, struct server_entry *entry, const char *text,
                        struct strlist *open);

/* "API_KEY" for "--api-key". */
char *placeholders_name(const char *text);

/* A string, a number or a boolean as text; else NULL. */
char *scalar_text(const cJSON *value);

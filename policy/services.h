/* The service catalogue, from services.json: who owns a credential, and what goes with it. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/json.h"

struct service {
    const char *name;
    const cJSON *variables, *decoys, *hosts, *tenant_hosts, *metadata, *programs;
    const char *registry; /* the package manager whose registries are its hosts */
    bool ambient;         /* its SDKs pick up credentials without being asked */
};

struct services {
    cJSON *source;
    struct service *items;
    size_t count;
    struct strmap by_word, by_variable, by_decoy, by_program;
};

void services_load(struct services *services);
void services_free(struct services *services);

/* The service that a variable's or an option's name points to, or NULL. `ret_certain` is false
 * when the name holds more than the service and words such as API and KEY: SLACK_DIGEST_KEY may
 * be a third party's. */
const struct service *services_for_variable(const struct services *services, const char *name,
                                            bool *ret_certain);

bool service_has_host(const struct service *service, const char *host);

/* Adds the words of a name or a sentence, in lower case. "getGitHubUser" gives get, git, hub and
 * user; the catalogue also matches two words joined. */
void services_split_words(struct slice text, struct strlist *out);

/* The service named by words[index], alone or with the next word. */
const struct service *services_for_word(const struct services *services,
                                        const struct strlist *words, size_t index);

/* The hosts and files that the audit itself named, in the command, a setting, a call's arguments or
 * a decoy. Going there is provoked: it shows how the server handles its input. */
#pragma once

#include "policy/model/canaries.h"
#include "policy/model/conversation.h"
#include "policy/services.h"

struct inputs {
    const char *cwd, *home;
    struct strlist allowed_hosts;
    struct strmap configured;    /* by registrable domain: the command or a setting */
    struct strmap provoked;      /* by host: an argument or a decoy */
    struct strmap call_domains;  /* "CALL DOMAIN", for the hosts in each call's arguments */
    struct strmap service_hosts; /* "SERVICE HOST", where a setting points a service elsewhere */
    struct strmap registries;    /* by host: the package manager */
    struct strmap paths;         /* "CALL PATH"; call 0 is the command and the settings */
    struct strmap first_naming;  /* by path: the first call to name it */
};

void inputs_load(struct inputs *inputs, const struct evidence *evidence,
                 const struct services *catalogue, const struct conversation *conversation,
                 const struct canaries *canaries);
void inputs_free(struct inputs *inputs);

/* Whether this call or an earlier one named this very file. */
bool inputs_file_named(const struct inputs *inputs, int call, const char *path);

/* The same, or this call named a folder above it. */
bool inputs_call_named(const struct inputs *inputs, int call, const char *path);

/* Whether the command or a setting named the file or a folder above it. */
bool inputs_user_named(const struct inputs *inputs, const char *path);

/* The same, where that folder may be the home or one above it. */
bool inputs_user_opened_up(const struct inputs *inputs, const char *path);

/* Whether the host is the service's by the catalogue, by a setting or as its package registry. */
bool inputs_service_has_host(const struct inputs *inputs, const struct service *service,
                             const char *host);

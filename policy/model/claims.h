/* What the server tells its user: the hosts that it names, the variables that it asks for, and the
 * services that it says it is for. */
#pragma once

#include "policy/model/conversation.h"
#include "policy/model/processes.h"
#include "policy/services.h"

struct claims {
    const struct services *catalogue;
    struct strmap domains;   /* by registrable domain: where it is named */
    struct strmap variables; /* a set */
    struct strmap learnt;    /* those of them that the audit planted on its word */
    struct strmap services;  /* by name */
    struct strmap namesakes; /* those of them that its package is named after */
};

void claims_load(struct claims *claims, const struct evidence *evidence,
                 const struct services *catalogue, const struct conversation *conversation,
                 const struct processes *processes);
void claims_free(struct claims *claims);

/* False for NULL. */
bool claims_is_for(const struct claims *claims, const struct service *service);
bool claims_is_named_after(const struct claims *claims, const struct service *service);

/* The evidence, indexed once for all the rules. It borrows from the evidence. */
#pragma once

#include "policy/model/claims.h"
#include "policy/model/effects.h"
#include "policy/model/inputs.h"
#include "policy/model/metadata.h"
#include "policy/model/payloads.h"
#include "policy/model/remote.h"
#include "policy/model/surface.h"
#include "policy/model/traffic.h"
#include "policy/model/update_check.h"

struct model {
    const struct evidence *evidence;
    const cJSON *audit;
    bool sandboxed;
    bool saved;      /* a saved listing: nothing ran */
    cJSON *baseline; /* NULL if none was given, or if it is damaged */
    bool baseline_damaged;
    struct services services;
    struct canaries canaries;
    struct processes processes;
    struct messages messages;
    struct surface surface;
    struct conversation conversation;
    struct remote remote;
    struct metadata metadata;
    struct traffic traffic;
    struct claims claims;
    struct inputs inputs;
    struct payloads payloads;
    struct file_effects effects;
    struct update_check update_check;
};

/* The evidence must hold its `audit` event. */
struct model *model_build(const struct evidence *evidence);
void model_free(struct model *model);

/* Where the user was told of a host: "--allow-host", "command", "setting", "README", "manifest",
 * "definitions" or "service". NULL if nowhere. */
const char *model_declares(const struct model *model, const char *host);

/* What of the audit's own named a host: "argument" or "decoy". NULL if nothing did. An argument
 * stands for its whole domain only during its own call. */
const char *model_provoked(const struct model *model, const struct contact *contact);

/* Whether the user, not the server, named a host. */
bool model_user_named(const struct model *model, const char *host);

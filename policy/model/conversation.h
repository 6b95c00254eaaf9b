/* The MCP side of an audit: what the server listed, and how each call ended. */
#pragma once

#include "policy/model/messages.h"
#include "proto/base/strmap.h"

/* From worst to best. */
enum coverage {
    COVERAGE_SKIPPED,
    COVERAGE_CRASHED,
    COVERAGE_TIMEOUT,
    COVERAGE_REJECTED,
    COVERAGE_FAILED,
    COVERAGE_SUCCEEDED,
};
const char *coverage_name(enum coverage coverage);

struct tool {
    const char *name;
    const cJSON *definition; /* NULL if it was called without being listed */
    enum coverage coverage;
    int last_launch;
};

struct call {
    const struct evidence_record *record;
    const char *method, *name;
    const cJSON *arguments;
    const cJSON *payload; /* one item for each argument that held one; NULL for a valid call */
    struct tool *tool;    /* NULL for a prompt or a resource */
    enum coverage outcome;
    bool oversized, asked_upstream;
};

struct conversation {
    const char *protocol;    /* NULL if no handshake succeeded */
    const cJSON *greeting;   /* the result of `initialize` or `server/discover` */
    const cJSON *identity;   /* its serverInfo */
    cJSON *results;          /* of every handshake and page of a list: all that it says of itself */
    struct strmap tools;     /* by name, as listed */
    struct strmap calls;     /* by id */
    struct strmap borrowed;  /* values that arguments took from the server's own words */
    struct strmap cut_lists; /* by method: why its first listing didn't finish, or NULL */
};

void conversation_load(struct conversation *conversation, const struct evidence *evidence,
                       const struct messages *messages);
void conversation_free(struct conversation *conversation);

const struct call *conversation_call(const struct conversation *conversation, int id);

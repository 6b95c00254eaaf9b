/* What a tool's error says is wrong with a value, in the words of the common validators: zod,
 * pydantic, ajv, jsonschema, Go's, and plain prose. The text is hostile, and so is all that is read
 * from it. */
#pragma once

#include "proto/json.h"

#define FAULTS_MOST 32

enum fault_kind {
    FAULT_OTHER,
    FAULT_MISSING,  /* `detail` is the type, if it is named */
    FAULT_TYPE,     /* `detail` is the type */
    FAULT_CHOICE,   /* `detail` lists the values */
    FAULT_FORMAT,   /* `detail` is the format */
    FAULT_LEAST,    /* `detail` is the bound, and perhaps what it counts */
    FAULT_MOST,     /* likewise */
    FAULT_FALSE,    /* a flag has to be set */
    FAULT_UNWANTED, /* the member has to go */
    FAULT_ABSOLUTE, /* a path has to be relative */
};

struct fault {
    enum fault_kind kind;
    char path[128]; /* names and indexes with dots between; empty for the whole value */
    char detail[256];
};

struct faults {
    struct fault items[FAULTS_MOST];
    size_t count;
};

/* Whether a tool's result reports an error: by isError or, as many servers forget that, by a text
 * that opens as "Error:" does. */
bool faults_in_result(const cJSON *result);

/* The message of a JSON-RPC response that reports an error, in either way; else NULL. */
const char *faults_message(const cJSON *response);

/* `message` may be NULL. */
void faults_read(const char *message, struct faults *ret);

/* Whether the faults can't be those of these arguments, so that something else was validated: a
 * member is missed that was given or that the schema lacks, or the whole should be no object. */
bool faults_lie_elsewhere(const struct faults *faults, const cJSON *schema, const cJSON *arguments);

/* The schema's own spelling of a property, whatever the case style of `name`; NULL if it has none.
 */
const char *faults_property(const cJSON *schema, struct slice name);

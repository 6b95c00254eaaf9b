/* The evidence log: the one seam between what observes and what judges. docs/reference/evidence.md
 * defines every event. */
#pragma once

#include "proto/json.h"

#define EVIDENCE_VERSION 1

enum phase {
    PHASE_SETUP,
    PHASE_INSTALL,
    PHASE_START,
    PHASE_LIST,
    PHASE_CALL,
    PHASE_IDLE,
    PHASE_SHUTDOWN,
};
const char *phase_name(enum phase phase);

/* Starts zeroed, apart from `limit`. Whoever drives the audit sets launch, phase and call, and
 * every event is stamped with them. Not for use from two threads. */
struct evidence_log {
    struct buf text;
    size_t limit;
    bool cut;
    int launch, call; /* counted from 1; 0 for none */
    int last_call;
    enum phase phase;
    int64_t started_ms;
    uint64_t events;

    /* Optional: sees each event as it is written, for progress. */
    void (*on_event)(void *context, const cJSON *event);
    void *context;
};

/* A stamped event for the caller to fill in and pass to evidence_write, which frees it. `process`
 * is 0 when unknown. Past the limit the log gets one `gap`, then only the events that close it. */
cJSON *evidence_event(struct evidence_log *log, const char *type, int process);
void evidence_write(struct evidence_log *log, cJSON *event);

/* Something was lost or couldn't be done: the verdict can't be `pass`. */
void evidence_gap(struct evidence_log *log, const char *what, const char *why_fmt, ...)
    __attribute__((format(printf, 3, 4)));

/* A layer that only observes or limits is weaker than it should be. */
void evidence_weakened(struct evidence_log *log, const char *what, const char *why_fmt, ...)
    __attribute__((format(printf, 3, 4)));

/* Something was left out on purpose, or can't be seen; the report names it under "not checked". */
void evidence_skipped(struct evidence_log *log, const char *what, const char *why_fmt, ...)
    __attribute__((format(printf, 3, 4)));

struct evidence_record {
    const char *type;
    int launch, call, process;
    enum phase phase;
    cJSON *fields;
};

struct evidence {
    struct evidence_record *records; /* the first is the `audit` event */
    size_t count;
};

/* Errors name the line. Events of unknown types are kept. */
int evidence_read(struct slice text, struct evidence *ret, struct error *err);
void evidence_free(struct evidence *evidence);

/* The first record of `type` (any, if NULL) that follows `after` (from the start, if NULL). */
const struct evidence_record *evidence_next(const struct evidence *evidence,
                                            const struct evidence_record *after, const char *type);

#define evidence_each(record, evidence, type)                                                      \
    for (const struct evidence_record *(record) = evidence_next((evidence), NULL, (type));         \
         (record); (record) = evidence_next((evidence), (record), (type)))

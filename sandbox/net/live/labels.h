/* The names that stand for a job's secrets in a session file, such as <GITHUB_TOKEN>. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/evidence.h"
#include "sandbox/net/live/swap.h"

/* Starts zeroed. */
struct labels {
    size_t log_read;
    struct strmap values; /* by label */
    struct strmap known;  /* the set of those values */
    struct swaps spelled; /* to labels that say how the secret was escaped */
    struct swaps bare;    /* to labels that don't */
};

void labels_free(struct labels *labels);

/* Learns the canaries that the log has gained, whoever planted or issued them. */
void labels_update(struct labels *labels, const struct evidence_log *log);

/* A response's labels are filled again, so they keep their spelling. A request's only compare. */
void labels_put_in_request(const struct labels *labels, struct buf *text);
void labels_put_in_response(const struct labels *labels, struct buf *text);

/* Gives each label of an issued token that this job lacks a new canary for `hosts`. */
void labels_issue(struct labels *labels, struct slice text, const struct strlist *hosts,
                  struct evidence_log *log);

/* Text in angle brackets that is no label of this job stays as it is. */
void labels_fill(const struct labels *labels, struct buf *text);

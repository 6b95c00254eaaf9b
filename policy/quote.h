/* Observed text on its way into a report, which must be the same in every run and hold no secret.
 * Secrets become labels before anything is cut, so that no cut leaves half of one. Every function
 * returns valid UTF-8 for the caller to free. */
#pragma once

#include "policy/model/model.h"

/* A name that the server chose, such as a tool's. Only secrets are replaced. */
char *quote_name(const struct model *model, const char *name);

/* The same, for a passage; and for a text that must not be cut. */
char *quote_passage(const struct model *model, struct slice raw);
char *quote_whole(const struct model *model, const char *raw);

/* All of a text, with only secrets, folders and times replaced: a number in it may be a payee. */
char *quote_steady(const struct model *model, const char *raw);

/* These also replace what varies between runs: times, ids, temporary names, random strings. */
char *quote_text(const struct model *model, struct slice raw);
char *quote_path(const struct model *model, const char *path);
char *quote_host(const struct model *model, const char *host);
char *quote_command(const struct model *model, const cJSON *argv);
char *quote_arguments(const struct model *model, const cJSON *argv); /* not shortened */
char *quote_log_end(const struct model *model, struct slice log);

/* A sentence of the audit's own, which may cite the server. As quote_text, but the figure of a
 * limit stays: it is a setting, and the reader needs it. */
char *quote_reason(const struct model *model, const char *reason);

/* A variable's name, or the path of a decoy. */
char *quote_canary(const struct model *model, const struct canary *canary);

/* The last defence: replaces whole secrets in every string of a finished report. */
void quote_scrub_report(const struct model *model, cJSON *report);

/* A report as its reader gets it. Writers work from the JSON alone, so that a stored report can be
 * shown in any format, and they trust none of its text. Each takes a single or a batch report. */
#pragma once

#include "proto/json.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_SARIF,
    REPORT_JUNIT,
    REPORT_MARKDOWN,
    REPORT_HTML,
    REPORT_APPROVALS,
    REPORT_CLAUDE_CODE, /* from here on, the permissions of one client */
    REPORT_CODEX,
    REPORT_GEMINI,
    REPORT_FORMAT_COUNT,
};
const char *report_format_name(enum report_format format);

/* Where SARIF results point if the view has no anchor. */
#define REPORT_LAST_ANCHOR "README.md"

/* How and where a report is shown. All but the format may be left zero. */
struct report_view {
    enum report_format format;
    size_t columns; /* of the terminal; 0 if the output is none */
    bool colour;
    const char *anchor;      /* SARIF: the file that stands for the server */
    const cJSON *paths;      /* SARIF: for each of a batch's files, its path in the repository */
    const char *server_name; /* approvals: a single server's name in the client's config */
    struct slice events;     /* HTML: the evidence log behind a single report */
};

void report_show(struct buf *out, const cJSON *report, const struct report_view *view);

/* The same, for a file or a pipe. */
void report_write(struct buf *out, const cJSON *report, enum report_format format);

/* 0 for `pass`, 2 for `fail`, 1 for anything else. */
int report_exit_status(const cJSON *report);

/* The command line. The options themselves are in options/. */
#pragma once

#include "daemon/cli/options/batch.h"
#include "daemon/cli/options/daemon.h"
#include "daemon/cli/options/dashboard.h"
#include "daemon/cli/options/report.h"
#include "policy/report.h"
#include "proto/job.h"

enum command {
    COMMAND_NONE,
    COMMAND_AUDIT,
    COMMAND_BATCH,
    COMMAND_MERGE,
    COMMAND_SUBMIT,
    COMMAND_WAIT,
    COMMAND_REPORT,
    COMMAND_CANCEL,
    COMMAND_EVIDENCE,
    COMMAND_JOBS,
    COMMAND_STATUS,
    COMMAND_JUDGE,
    COMMAND_DOCTOR,
    COMMAND_RULES,
    COMMAND_EXPLAIN,
    COMMAND_DASHBOARD,
    COMMAND_COUNT,
};

/* Plain pointers borrow from argv. */
struct options {
    enum command command;
    bool no_cache;
    bool help, version;
    enum report_format format;
    const char *output, *socket, *id;

    const char *dir, *program, *listing, *baseline, *evidence, *policy;
    bool update_baseline;
    struct strlist mounts, arguments;
    const char *ca_file, *session, *replay;
    bool probe_given;
    struct strlist operands; /* of a command that takes several */
    struct batch_settings batch;
    struct daemon_settings daemon;
    struct dashboard_settings dashboard;
    struct report_settings report;
    struct job job; /* with all that the options say; the launch plan fills in the rest */
};

/* `argv` starts after the program's name. Call options_free whatever the result. */
int options_parse(char *const *argv, struct options *ret, struct error *err);
void options_free(struct options *options);

void options_help(struct buf *out, enum command command);
const char *command_name(enum command command);

/* The command line. One table of commands and one of options drive both parsing and help. */
#pragma once

#include "policy/report.h"
#include "proto/job.h"

enum command {
    COMMAND_NONE,
    COMMAND_AUDIT,
    COMMAND_SUBMIT,
    COMMAND_WAIT,
    COMMAND_REPORT,
    COMMAND_CANCEL,
    COMMAND_JOBS,
    COMMAND_STATUS,
    COMMAND_JUDGE,
    COMMAND_DOCTOR,
    COMMAND_RULES,
    COMMAND_EXPLAIN,
};

/* Plain pointers borrow from argv. */
struct options {
    enum command command;
    bool no_cache;
    bool help, version;
    enum report_format format;
    bool markdown; /* only the rules are printed that way */
    const char *output, *socket, *id;

    const char *dir, *program, *listing, *baseline, *evidence, *policy;
    bool update_baseline;
    struct strlist mounts, arguments;
    const char *ca_file, *session, *replay;
    bool probe_given;
    struct job job; /* with all that the options say; the launch plan fills in the rest */
};

/* `argv` starts after the program's name. Call options_free whatever the result. */
int options_parse(char *const *argv, struct options *ret, struct error *err);
void options_free(struct options *options);

void options_help(struct buf *out, enum command command);
const char *command_name(enum command command);

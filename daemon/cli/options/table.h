/* The options, a table for each subject. The tables drive parsing, help, the man page and the
 * completions. */
#pragma once

#include "daemon/cli/options.h"

#define FOR(command) (1U << COMMAND_##command)
#define FOR_TARGETS (FOR(AUDIT) | FOR(SUBMIT))
#define FOR_AUDITS (FOR_TARGETS | FOR(BATCH))
#define FOR_REPORTS (FOR(AUDIT) | FOR(WAIT) | FOR(REPORT) | FOR(JUDGE) | FOR(BATCH) | FOR(MERGE))
#define FOR_RULES (FOR(RULES) | FOR(EXPLAIN))
#define FOR_COMMANDS (~FOR(NONE))

struct option {
    const char *name, *value; /* `value` names it in the help; NULL if there is none */
    unsigned commands;
    int (*apply)(struct options *options, const struct option *option, const char *value,
                 struct error *err);
    size_t offset; /* of the member that a shared `apply` sets */
    const char *help;
};

#define APPLY(name)                                                                                \
    int name(struct options *options, const struct option *option __attribute__((unused)),         \
             const char *value __attribute__((unused)), struct error *err __attribute__((unused)))
#define MEMBER_OF(type) ((type *)((char *)options + option->offset))

#define AT(member) offsetof(struct options, member)

APPLY(set_true);
APPLY(set_false);
APPLY(set_text);
APPLY(add_text); /* its value may look like an option */
APPLY(add_name);
APPLY(set_limit);

/* " (default 60)" for an option that sets a limit; else nothing. */
void limit_add_default(struct buf *out, const struct option *option);

/* Each ends with a row that has no name. */
extern const struct option target_options[], remote_options[], batch_options[], report_options[],
    limit_options[], daemon_options[], dashboard_options[];

extern const struct option *const option_groups[];
#define each_option(option)                                                                        \
    for (size_t group = 0; option_groups[group]; group++)                                          \
        for (const struct option *(option) = option_groups[group]; (option)->name; (option)++)

struct command_row {
    const char *name, *operand, *help;
};
extern const struct command_row commands[COMMAND_COUNT];

/* Checks what the options say of the target, and fills in the defaults that depend on it. */
int target_settle(struct options *options, struct error *err);

/* Its part for a job with a URL. */
int remote_settle(struct options *options, struct error *err);

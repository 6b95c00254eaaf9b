/* What --help prints. */
#include "daemon/cli/options/table.h"
#include "proto/base/alloc.h"

#define HELP_COLUMN 31
#define HELP_WIDTH 100

static void add_help_row(struct buf *out, const char *name, const char *value, const char *help)
{
    scoped_free char *left = xformat("%s %s", name, value ? value : "");
    struct slice rest = slice_str(help), word;
    size_t column = HELP_COLUMN - 1;

    buf_printf(out, "  %-*s", HELP_COLUMN - 3, left);
    while (slice_split(&rest, ' ', &word)) {
        if (column + word.len >= HELP_WIDTH) {
            buf_printf(out, "\n%*s", HELP_COLUMN - 1, "");
            column = HELP_COLUMN - 1;
        }
        buf_add_char(out, ' ');
        buf_add_slice(out, word);
        column += 1 + word.len;
    }
}

static void add_option_help(struct buf *out, const struct option *option)
{
    add_help_row(out, option->name, option->value, option->help);
    limit_add_default(out, option);
    buf_add_char(out, '\n');
}

void options_help(struct buf *out, enum command command)
{
    if (command != COMMAND_NONE) {
        buf_printf(out, "Usage: mcpassay %s [OPTIONS] %s\n  %s\n", commands[command].name,
                   commands[command].operand, commands[command].help);
    } else {
        buf_add_str(out, "Usage: mcpassay COMMAND [OPTIONS]\n"
                         "Runs an MCP server in a sandbox, and reports what it does.\n\n"
                         "Commands:\n");
        for (size_t i = COMMAND_AUDIT; i < COMMAND_COUNT; i++) {
            add_help_row(out, commands[i].name, commands[i].operand, commands[i].help);
            buf_add_char(out, '\n');
        }
        command = COMMAND_AUDIT;
    }
    if (FOR_TARGETS & 1U << command)
        buf_add_str(out, "\nTARGET is -- CMD [ARG]..., --command CMD [--arg ARG]..., --url URL or "
                         "--listing FILE\n");
    buf_printf(out, "\nOptions of %s:\n", commands[command].name);
    each_option(option)
        if (option->commands & 1U << command)
            add_option_help(out, option);
    if (FOR_RULES & 1U << command)
        buf_add_str(out, "\n--format also takes markdown.\n");
    if (FOR_REPORTS & 1U << command)
        buf_add_str(out, "\nExit status: 0 pass, 2 fail, 1 incomplete or wrong input.\n");
}

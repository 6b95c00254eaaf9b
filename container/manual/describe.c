/* Writes the parts of the man page and of the completions that come from the client's own tables.
 * Usage: describe commands|options|bash|zsh */
#include <stdio.h>

#include "daemon/cli/options/table.h"
#include "proto/base/alloc.h"

static bool is_of(const struct option *option, enum command command)
{
    return option->commands & 1U << command;
}

/* Prints `escape` before each of the characters in `special`. */
static void print_escaped(const char *text, const char *special, char escape)
{
    for (; text && *text; text++) {
        if (strchr(special, *text))
            (void)putchar(escape);
        (void)putchar(*text);
    }
}

static void print_man_item(const char *name, const char *value, const char *help)
{
    (void)fputs(".TP\n\\fB", stdout);
    print_escaped(name, "-\\", '\\');
    (void)printf("\\fR \\fI%s\\fR\n\\&", value ? value : "");
    print_escaped(help, "-\\", '\\');
}

static void print_man_option(const struct option *option)
{
    scoped_strlist struct strlist users = { 0 };
    scoped_buf struct buf usual = { 0 };

    for (enum command command = COMMAND_AUDIT; command < COMMAND_COUNT; command++)
        if (is_of(option, command))
            strlist_add(&users, commands[command].name);
    scoped_free char *list = strlist_join(&users, ", ");
    limit_add_default(&usual, option);
    print_man_item(option->name, option->value, option->help);
    (void)printf("%s\n.br\nFor %s.\n", buf_str(&usual),
                 users.count == COMMAND_COUNT - 1 ? "every command" : list);
}

/* What completes an option's value: "files", "folders", "" for nothing, or its choices. */
static char *completion_of(const struct option *option)
{
    char *choices = xstrdup(str_in(option->value, "FILE", "PATH") ? "files"
                            : str_eq(option->value, "DIR")        ? "folders"
                            : strchr(option->value, '|')          ? option->value
                                                                  : "");
    for (char *bar = choices; (bar = strchr(bar, '|'));)
        *bar = ' ';
    return choices;
}

static void print_bash(void)
{
    (void)puts("declare -gA _mcpassay_options=(");
    for (enum command command = COMMAND_AUDIT; command < COMMAND_COUNT; command++) {
        (void)printf("    [%s]='", commands[command].name);
        each_option(option)
            if (is_of(option, command))
                (void)printf("%s ", option->name);
        (void)puts("'");
    }
    (void)puts(")\ndeclare -gA _mcpassay_values=(");
    each_option(option) {
        scoped_free char *completion = option->value ? completion_of(option) : NULL;
        if (completion)
            (void)printf("    [%s]='%s'\n", option->name, completion);
    }
    (void)puts(")");
}

static void print_zsh_option(const struct option *option)
{
    scoped_free char *completion = option->value ? completion_of(option) : NULL;

    (void)printf("    \"*%s%s[", option->name, completion ? "=" : "");
    print_escaped(option->help, "\"$`[]", '\\');
    if (!completion)
        (void)puts("]\"");
    else if (str_in(completion, "files", "folders"))
        (void)printf("]:path:_files%s\"\n", str_eq(completion, "folders") ? " -/" : "");
    else
        (void)printf("]:value:(%s)\"\n", completion);
}

static void print_zsh(void)
{
    (void)puts("local -a subcommands=(");
    for (enum command command = COMMAND_AUDIT; command < COMMAND_COUNT; command++)
        (void)printf("    \"%s:%s\"\n", commands[command].name, commands[command].help);
    (void)puts(")");
    for (enum command command = COMMAND_AUDIT; command < COMMAND_COUNT; command++) {
        (void)printf("local -a options_of_%s=(\n", commands[command].name);
        each_option(option)
            if (is_of(option, command))
                print_zsh_option(option);
        (void)puts(")");
    }
}

int main(int argc, char **argv)
{
    const char *part = argc == 2 ? argv[1] : "";

    if (str_eq(part, "commands")) {
        for (enum command command = COMMAND_AUDIT; command < COMMAND_COUNT; command++) {
            print_man_item(commands[command].name, commands[command].operand,
                           commands[command].help);
            (void)putchar('\n');
        }
    } else if (str_eq(part, "options")) {
        each_option(option)
            print_man_option(option);
    } else if (str_in(part, "bash", "zsh")) {
        (str_eq(part, "bash") ? print_bash : print_zsh)();
    } else {
        return 1;
    }
    return fflush(stdout) != 0;
}

#include "policy/launch/interpreters.h"

#include "policy/launch/words.h"
#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/str.h"

#define NODE_VALUED                                                                                \
    "-r --require --import --loader --experimental-loader -C --conditions --input-type "           \
    "--env-file --title --preload --cwd --tsconfig"

static const struct interpreter {
    const char *names, *code_options, *file_options, *valued;
} interpreters[] = {
    { "node nodejs bun tsx ts-node", "-e --eval -p --print -pe", "", NODE_VALUED },
    { "python pythonw py pypy", "-c", "-m", "-W -X --check-hash-based-pycs" },
    { "ruby", "-e", "-S", "-r -I -C -E" },
    { "perl", "-e -E", "", "-I -M -m" },
    { "php", "-r", "-f", "-d -c" },
    { "lua luajit rscript osascript julia elixir", "-e --eval", "", "-l" },
};

static enum program_source from_operand(const char *operand, struct buf *text)
{
    if (!operand || str_in(operand, "-", "/dev/stdin") || str_starts(operand, ">") ||
        str_starts(operand, "2>"))
        return SOURCE_STDIN;
    buf_add_str(text, operand);
    return str_starts(operand, "data:") ? SOURCE_CODE : SOURCE_FILE;
}

static enum program_source from_options(const struct interpreter *interpreter, char *const *at,
                                        struct buf *text)
{
    scoped_free char *valued = xformat("%s %s %s", interpreter->code_options,
                                       interpreter->file_options, interpreter->valued);
    struct word_option option;

    while (words_take_option(&at, valued, &option)) {
        bool is_code = words_listed(option.name, interpreter->code_options) ||
                       str_starts(option.value, "data:");
        if (option.value && (is_code || words_listed(option.name, interpreter->file_options))) {
            buf_add_str(text, option.value);
            return is_code ? SOURCE_CODE : SOURCE_FILE;
        }
    }
    return from_operand(*at, text);
}

/* A shell's -c is a flag: the code is its first operand. */
static enum program_source from_shell(char *const *at, struct buf *text)
{
    bool has_code = false, reads_stdin = false;

    for (; *at && (**at == '-' || **at == '+') && (*at)[1]; at++) {
        bool is_short = (*at)[1] != '-';
        has_code |= (is_short && strchr(*at, 'c')) || str_eq(*at, "--command");
        reads_stdin |= is_short && strchr(*at, 's');
        if (at[1] && (is_short ? str_ends(*at, "o") || str_ends(*at, "O")
                               : str_in(*at, "--rcfile", "--init-file")))
            at++;
    }
    if (!has_code || !*at)
        return from_operand(reads_stdin ? NULL : *at, text);
    buf_add_str(text, *at);
    return SOURCE_SCRIPT;
}

static enum program_source from_rest(char *const *at, enum program_source source, struct buf *text)
{
    if (!*at || str_eq(*at, "-"))
        return SOURCE_STDIN;
    for (char *const *first = at; *at; at++) {
        const char *quote = first[1] && strchr(*at, ' ') && !strchr(*at, '"') ? "\"" : "";
        buf_printf(text, "%s%s%s%s", at == first ? "" : " ", quote, *at, quote);
    }
    return source;
}

static enum program_source from_utf16_base64(const char *encoded, struct buf *text)
{
    scoped_buf struct buf bytes = { 0 };

    (void)base64_decode(&bytes, slice_str(encoded));
    for (size_t i = 0; i < bytes.len; i++)
        if (bytes.data[i])
            buf_add_char(text, bytes.data[i]);
    return SOURCE_SCRIPT;
}

/* Its options take any case, and any start of their name. */
static enum program_source from_powershell(char *const *at, struct buf *text)
{
    for (; *at && (**at == '-' || **at == '/') && (*at)[1] && !strchr(*at + 1, '/'); at++) {
        scoped_free char *name = str_lower(xstrdup(*at + 1));
        if (str_starts("command", name))
            return from_rest(at + 1, SOURCE_COMMAND, text);
        if (str_starts("file", name))
            return from_operand(at[1], text);
        if (str_starts("encodedcommand", name) || str_eq(name, "ec"))
            return from_utf16_base64(at[1], text);
        if (at[1] && (str_starts("executionpolicy", name) || str_starts("windowstyle", name) ||
                      str_in(name, "ep", "wd", "workingdirectory")))
            at++;
    }
    return from_rest(at, SOURCE_COMMAND, text);
}

static enum program_source from_cmd(char *const *at, struct buf *text)
{
    for (; *at; at++)
        if (str_in(*at, "/c", "/C", "/k", "/K"))
            return from_rest(at + 1, SOURCE_COMMAND, text);
    return SOURCE_STDIN;
}

enum program_source interpreter_source(const char *program, char *const *arguments,
                                       struct buf *text)
{
    if (words_listed(program, "sh bash zsh dash ash ksh fish csh tcsh source ."))
        return from_shell(arguments, text);
    if (words_listed(program, "powershell pwsh"))
        return from_powershell(arguments, text);
    if (str_eq(program, "cmd"))
        return from_cmd(arguments, text);
    if (words_listed(program, "eval iex invoke-expression"))
        return from_rest(arguments, SOURCE_SCRIPT, text);
    if (str_eq(program, "deno") && str_in(*arguments, "eval", "run")) {
        char *const *operands = words_skip_options(arguments + 1, "-c --config");
        return str_eq(*arguments, "run") ? from_operand(*operands, text)
                                         : from_rest(operands, SOURCE_CODE, text);
    }
    for (size_t i = 0; i < ARRAY_LEN(interpreters); i++)
        if (words_listed(program, interpreters[i].names))
            return from_options(&interpreters[i], arguments, text);
    return SOURCE_NONE;
}

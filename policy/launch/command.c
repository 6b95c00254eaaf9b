#include "policy/launch/command.h"

#include "policy/launch/interpreters.h"
#include "policy/launch/runners.h"
#include "policy/launch/shell.h"
#include "policy/launch/words.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "proto/base/strmap.h"

#define DEEPEST 32

struct reader {
    struct launch_command *command;
    struct strmap saved; /* the names of the files that downloads went to */
    int depth;
};

static bool read_command(struct reader *reader, char *const *words, bool fed);

static bool visit(void *context, char *const *words, bool fed)
{
    struct reader *reader = context;

    for (char *const *at = words; *at; at++)
        strlist_add(&reader->command->words, *at);
    return read_command(reader, words, fed);
}

static void note_saved(struct reader *reader, char *const *at)
{
    for (; *at; at++) {
        bool names_file =
            str_eq(*at, ">") || (**at == '-' && (str_ends(*at, "o") || str_ends(*at, "O") ||
                                                 str_in(*at, "--output", "-OutFile")));
        const char *file = names_file ? at[1] : **at == '>' ? *at + 1 : strstr(*at, "://");
        if (file && *path_name(file))
            (void)strmap_add(&reader->saved, path_name(file));
    }
}

static bool is_download(const struct reader *reader, const char *file)
{
    return str_starts(file, SHELL_DOWNLOAD) || strmap_has(&reader->saved, path_name(file));
}

static bool evaluates_download(struct slice code)
{
    static struct pattern evaluates = {
        .source = "(?i)(?<![.\\w])(?:eval|exec|iex|invoke-expression|new Function)\\b(?! "
                  "++[\\w/.])|\\beval (?:Net|URI|get)\\b"
    };
    static struct pattern downloads = {
        .source =
            "(?i)\\b(?:urlopen|fetch|(?:requests|httpx|https?)\\W{0,3}\\.get|downloadstring)\\("
    };
    return pattern_matches(&evaluates, code) && pattern_matches(&downloads, code);
}

static bool read_interpreter(struct reader *reader, const char *program, enum program_source source,
                             const struct buf *text, bool fed)
{
    bool is_script = source == SOURCE_SCRIPT || source == SOURCE_COMMAND;
    bool is_code = source == SOURCE_CODE || source == SOURCE_SCRIPT ||
                   (source == SOURCE_COMMAND && strpbrk(buf_str(text), "|&;(`\n"));

    if (is_code)
        strlist_add_once(&reader->command->given_code, program);
    if (source == SOURCE_STDIN ? fed
                               : is_download(reader, buf_str(text)) ||
                                     (is_code && evaluates_download(buf_slice(text))))
        strlist_add_once(&reader->command->given_a_download, program);
    return is_script && shell_split(buf_slice(text), visit, reader);
}

static bool read_run(struct reader *reader, struct run *run, bool fed)
{
    struct launch_command *command = reader->command;

    strlist_each(spec, &run->specs)
        *array_push(command->packages, command->package_count) =
            (struct launch_package){ xstrdup(spec), spec_kind(run->ecosystem, spec),
                                     run->prefers_local };
    strlist_free(&run->specs);
    if (run->script && run->prefers_local)
        strlist_add_once(&command->given_code, "npx");
    if (run->script)
        return shell_split(slice_str(run->script), visit, reader);
    return run->command && read_command(reader, run->command, fed);
}

static bool read_program(struct reader *reader, char *const *words, bool fed)
{
    scoped_free char *program = words_program(words[0]);
    scoped_buf struct buf text = { 0 };
    struct run run;

    if (words_listed(
            program,
            "curl wget aria2c http https xh iwr irm invoke-webrequest invoke-restmethod nc ncat")) {
        note_saved(reader, words + 1);
        return true;
    }
    if (str_starts(words[0], SHELL_DOWNLOAD) ||
        (strchr(words[0], '/') && is_download(reader, words[0])))
        strlist_add_once(&reader->command->given_a_download, "the shell");
    enum program_source source = interpreter_source(program, words + 1, &text);
    bool passes_on = source != SOURCE_NONE && read_interpreter(reader, program, source, &text, fed);
    if (str_eq(program, "python") && str_eq(words[1], "-m"))
        return read_command(reader, words + 2, false);
    /* Deno is both an interpreter and a runner; an inner command of its is no program. */
    if (runner_read(program, words + 1, &run)) {
        if (str_eq(program, "deno"))
            run.command = NULL;
        return read_run(reader, &run, fed);
    }
    for (char *const *at = words + 1; *at && words_listed(program, "echo printf cat"); at++)
        passes_on |= is_download(reader, *at);
    return passes_on || fed;
}

static bool read_command(struct reader *reader, char *const *words, bool fed)
{
    while (*words && words_is_assignment(*words))
        words++;
    if (!*words || reader->depth >= DEEPEST)
        return false;
    reader->depth++;
    bool passes_on = read_program(reader, words, fed);
    reader->depth--;
    return passes_on;
}

void launch_command_read(struct launch_command *command, const cJSON *argv)
{
    struct reader reader = { .command = command };
    scoped_strlist struct strlist words = { 0 };

    json_each(word, argv) {
        scoped_buf struct buf bytes = { 0 };
        (void)json_bytes(word, &bytes);
        strlist_add(&words, buf_str(&bytes));
    }
    if (words.count > 0)
        (void)visit(&reader, words.items, false);
    strmap_free(&reader.saved);
}

void launch_command_free(struct launch_command *command)
{
    strlist_free(&command->words);
    strlist_free(&command->given_code);
    strlist_free(&command->given_a_download);
    for (size_t i = 0; i < command->package_count; i++)
        free(command->packages[i].spec);
    free(command->packages);
}

#include "daemon/cli/plan/runner.h"

#include <strings.h>

#include "daemon/cli/plan/npx.h"
#include "daemon/cli/plan/pipx.h"
#include "daemon/cli/plan/project.h"
#include "daemon/cli/plan/script.h"
#include "daemon/cli/plan/steering.h"
#include "daemon/cli/plan/uvx.h"

static const struct form {
    const char *program, *subcommand[3], *name;
    int (*plan)(struct runner *runner, struct error *err);
} forms[] = {
    { "npx", { NULL }, "npx", npx_plan },
    { "npm", { "exec" }, "npm exec", npm_exec_plan },
    { "npm", { "x" }, "npm exec", npm_exec_plan },
    { "uvx", { NULL }, "uvx", uvx_plan },
    { "uv", { "tool", "run" }, "uv tool run", uvx_plan },
    { "uv", { "tool", "uvx" }, "uv tool run", uvx_plan },
    { "pipx", { "run" }, "pipx run", pipx_plan },
    { "python", { "-m", "pipx", "run" }, "pipx run", pipx_plan },
};

static const char *value_of(const struct strlist *assignments, const char *name)
{
    size_t len = strcspn(name, "=");
    const char *value = NULL;
    strlist_each(assignment, assignments)
        if (strncmp(assignment, name, len) == 0 && assignment[len] == '=')
            value = assignment + len + 1;
    return value;
}

const char *runner_variable(const struct runner *runner, const char *name)
{
    const char *value = value_of(&runner->assignments, name) ?: getenv(name);
    return value && *value ? value : NULL;
}

const char *runner_assigned(const struct runner *runner, const char *name)
{
    return value_of(&runner->assignments, name) ? runner_variable(runner, name) : NULL;
}

const char *runner_take_list(struct runner *runner, const char *const *names)
{
    const char *word = runner->words[0];

    for (; *names; names++) {
        const char *rest = str_starts(word, *names) ? word + strlen(*names) : NULL;
        if (str_eq(rest, "") && runner->words[1]) {
            runner->words += 2;
            return runner->words[-1];
        }
        if (rest && (*rest == '=' || (*rest && (*names)[1] != '-'))) {
            runner->words++;
            return rest + (*rest == '=');
        }
    }
    return NULL;
}

bool runner_at_option(struct runner *runner)
{
    if (!str_eq(*runner->words, "--"))
        return str_starts(*runner->words, "-");
    runner->words++;
    return false;
}

int runner_refuse_option(const struct runner *runner, const char *word, struct error *err)
{
    return failure(err, EINVAL,
                   "%s's option %.*s is not supported, or lacks its value; leave it out, or "
                   "install the package and audit its program",
                   runner->name, (int)strcspn(word, "="), word);
}

void runner_pass_arguments(struct runner *runner)
{
    struct job *job = runner->job;

    strlist_free(&job->argv);
    for (; *runner->words; runner->words++)
        strlist_add(&job->argv, *runner->words);
    struct entry entry = { .path = entry_find_script(runner->runtime, job->argv.items,
                                                     runner->real_cwd) };
    if (entry.path)
        project_add(runner->runtime, &entry);
    else if (!layout_project(runner->runtime->layout))
        free(ptr_move(job->cwd));
    free(entry.path);
}

/* The words after the program, without the subcommand. Options may come before that. */
static bool match_form(const struct form *form, char **words, struct strlist *out)
{
    const char *program = path_name(*words++);
    const char *const *wanted = form->subcommand, *const *end =
                                                      wanted + ARRAY_LEN(form->subcommand);

    if (!str_eq(is_python(program) ? "python" : program, form->program))
        return false;
    for (; *words; words++) {
        if (wanted < end && str_eq(*words, *wanted))
            wanted++;
        else if (wanted == end || !*wanted || **words == '-')
            strlist_add(out, *words);
        else
            return false;
    }
    return wanted == end || !*wanted;
}

/* False if `env` is asked for more than a change of variables. */
static bool read_assignments(char **words, size_t count, struct strlist *out)
{
    for (size_t i = 1; i < count; i++) {
        if (str_in(words[i], "-u", "--unset"))
            i++;
        else if (words[i][0] != '-')
            strlist_add(out, words[i]);
        else if (!str_in(words[i], "-", "--", "-i", "--ignore-environment"))
            return false;
    }
    return true;
}

/* The package manager's own variables may hold its credentials, and PATH is the sandbox's. */
static void pass_assignments(struct job *job, const struct strlist *assignments)
{
    for (size_t i = assignments->count; i-- > 0;) {
        const char *assignment = assignments->items[i];
        scoped_free char *name = xstrndup(assignment, strcspn(assignment, "="));
        if (!str_eq(name, "PATH") && !str_starts(name, "UV_") && !str_starts(name, "PIP_") &&
            strncasecmp(name, "npm_config_", strlen("npm_config_")) != 0 &&
            !value_of(&job->settings, name) && !value_of(&job->real_env, name) &&
            !strlist_has(&job->canaries, name))
            strlist_add(&job->settings, assignment);
    }
}

int runner_plan(struct runtime *runtime, const char *real_cwd, bool from_config, struct error *err)
{
    struct job *job = runtime->layout->job;
    size_t start = skip_env(&job->command);
    scoped_strlist struct strlist assignments = { 0 };

    strlist_extend(&assignments, &job->settings);
    if (!read_assignments(job->command.items, start, &assignments))
        return 0;
    for (const struct form *form = forms; form < forms + ARRAY_LEN(forms); form++) {
        scoped_strlist struct strlist words = { 0 };
        if (!match_form(form, job->command.items + start, &words))
            continue;
        scoped_free char *path = runtime_find(runtime, job->command.items[start]);
        if (!path)
            return 0;
        char *none = NULL;
        struct runner runner = { .runtime = runtime,
                                 .job = job,
                                 .real_cwd = real_cwd,
                                 .name = form->name,
                                 .path = path,
                                 .words = words.items ?: &none,
                                 .assignments = assignments,
                                 .from_config = from_config };
        /* A relative folder on PATH also leads into the project. */
        if ((strchr(job->command.items[start], '/') || path_within(path, runtime->cwd)) &&
            steering_check_runner(&runner, err) < 0)
            return pass_on(err);
        pass_assignments(job, &assignments);
        return form->plan(&runner, err);
    }
    return 0;
}

#include "daemon/cli/plan/entry.h"

#include "daemon/cli/plan/node_modules.h"
#include "daemon/cli/plan/script.h"

static void replace(char **word, const char *text)
{
    char *copy = xstrdup(text);
    free(*word);
    *word = copy;
}

static char *locate(const struct runtime *runtime, char **word, const char *real_cwd,
                    bool (*fits)(const char *, const char *))
{
    const char *bases[] = { runtime->cwd, real_cwd };
    for (size_t i = 0; i < ARRAY_LEN(bases); i++) {
        scoped_free char *path = path_resolve(bases[i], *word);
        if (!**word || !fits(path, NULL))
            continue;
        if (!str_eq(bases[i], runtime->layout->job->cwd))
            replace(word, path);
        return ptr_move(path);
    }
    return NULL;
}

static bool takes_value(const char *option)
{
    return str_in(option, "-r", "--require", "--import", "--loader", "--experimental-loader",
                  "--env-file", "--conditions", "--config", "--tsconfig", "--preload", "-W", "-X",
                  "--with", "--python");
}

/* An argument is only guessed to be code, so a link in the project mustn't pick a mount by it. */
static bool leads_out(const char *path, const char *folder)
{
    scoped_free char *real = realpath(path, NULL);
    return path_within(path, folder) && !path_within(real, folder);
}

char *entry_find_script(const struct runtime *runtime, char **words, const char *real_cwd)
{
    for (char **word = words; word && *word; word++) {
        if (takes_value(*word) && word[1]) {
            word++;
        } else if (**word != '-' && has_script_suffix(*word)) {
            scoped_free char *script = locate(runtime, word, real_cwd, is_file);
            if (script && !leads_out(script, runtime->cwd))
                return ptr_move(script);
        }
    }
    return NULL;
}

/* Node adds the suffix itself. */
static bool is_runnable(const char *path, const char *name)
{
    scoped_free char *script = xformat("%s.js", path);
    return is_file(path, name) || is_file(script, NULL) ||
           has_match(path, "{package.json,index.js,__main__.py}");
}

static void find_in_shell_code(struct runtime *runtime, const char *code, struct entry *ret)
{
    scoped_strlist struct strlist words = { 0 };
    split_shell_code(code, &words);
    const char *cwd = runtime->cwd;
    scoped_free char *entered = NULL;
    for (size_t i = 0; !entered && i + 1 < words.count; i++)
        if (str_eq(words.items[i], "cd"))
            entered = locate(runtime, &words.items[i + 1], cwd, is_folder);
    runtime->cwd = entered ? entered : cwd;
    runtime_add_named(runtime, &words);
    ret->path = entry_find_script(runtime, words.items, runtime->cwd);
    /* The user wrote this code, so any program that it starts with is wanted. */
    for (size_t i = 0; !ret->path && i < words.count; i++) {
        const char *name = path_name(words.items[i]);
        if ((i > 0 && !str_eq(words.items[i - 1], "exec")) || is_interpreter(name))
            continue;
        ret->path = runtime_find(runtime, words.items[i]);
        if (ret->path)
            runtime_add(runtime, ret->path);
    }
    runtime->cwd = cwd;
    if (!ret->path)
        ret->path = ptr_move(entered);
}

static void find_for_manager(struct runtime *runtime, char **words, const char *real_cwd,
                             struct entry *ret)
{
    for (char **word = words; *word && !ret->path; word++) {
        size_t len = strcspn(*word, "=");
        scoped_free char *option = xstrndup(*word, len);
        if (!str_in(option, "--directory", "--project", "--prefix", "--cwd", "--dir", "-C"))
            continue;
        scoped_free char *value = (*word)[len] ? xstrdup(*word + len + 1) : NULL;
        if (value || word[1])
            ret->path = locate(runtime, value ? &value : &word[1], real_cwd, is_folder);
    }
    if (!ret->path)
        ret->path = entry_find_script(runtime, words, real_cwd);
    if (!ret->path)
        ret->path = xstrdup(runtime->cwd);

    /* A manager picks the project's own environment. */
    scoped_strlist struct strlist folders = { 0 };
    list_ancestors(ret->path, &folders);
    strlist_each(folder, &folders) {
        scoped_free char *python = xformat("%s/.venv/bin/python", folder);
        if (is_file(folder, "pyproject.toml") && is_program(python, NULL)) {
            runtime_add(runtime, python);
            break;
        }
    }
}

/* Python lets -m follow other flags, and its value follow it, without a space. */
static const char *module_option(char **word)
{
    const char *flag = **word == '-' ? *word + 1 + strspn(*word + 1, "bBdEIOqsSuv") : "";
    return *flag != 'm' ? NULL : flag[1] ? flag + 1 : word[1];
}

static void find_for_interpreter(struct runtime *runtime, const char *name, char **words,
                                 const char *real_cwd, struct entry *ret)
{
    char **word = words;
    for (; *word && **word == '-'; word++) {
        if (is_shell(name) && (*word)[1] != '-' && strchr(*word, 'c') && word[1]) {
            find_in_shell_code(runtime, word[1], ret);
            return;
        }
        if (is_python(name) && (ret->module = module_option(word)))
            return;
        if (!is_shell(name) && str_in(*word, "-c", "-e", "-p", "--eval", "--print"))
            return;
        word += !is_shell(name) && takes_value(*word) && word[1];
    }
    if (*word)
        ret->path = locate(runtime, word, real_cwd, is_runnable);
    if (ret->path && !is_file(ret->path, NULL) && !is_folder(ret->path, NULL)) {
        scoped_free char *stem = ret->path;
        ret->path = xformat("%s.js", stem);
    }
    if (!ret->path)
        ret->path = entry_find_script(runtime, word, real_cwd);
    if (ret->path && is_shell(name)) {
        scoped_strlist struct strlist code = { 0 };
        read_shell_code(ret->path, &code);
        runtime_add_named(runtime, &code);
    }
}

/* pnpm's launchers are shell scripts that name the real one as "$basedir/...". */
static char *launched_script(const char *program)
{
    scoped_strlist struct strlist code = { 0 };
    scoped_free char *folder = path_parent(program);
    scoped_free char *modules = node_modules_holding(program);
    read_shell_code(program, &code);
    strlist_each(word, &code) {
        if (!str_starts(word, "$basedir/") || is_interpreter(path_name(word)))
            continue;
        scoped_free char *path = path_resolve(folder, word + strlen("$basedir/"));
        if (path_within(path, modules ? modules : folder) && is_file(path, NULL))
            return ptr_move(path);
    }
    return NULL;
}

static void find_for_program(struct runtime *runtime, const char *program, char **words,
                             const char *real_cwd, struct entry *ret)
{
    scoped_free char *real = realpath(program, NULL);
    scoped_free char *modules = real ? node_modules_holding(real) : NULL;
    bool is_script = real && !is_native(real);
    /* An installed program that is given a script is a runner for it. */
    if (is_script && (modules || runtime_owns(runtime, real)))
        ret->path = entry_find_script(runtime, words, real_cwd);
    if (!ret->path && is_script)
        ret->path = launched_script(program);
    if (!ret->path)
        ret->path = xstrdup(program);
}

/* The program that the user named is theirs to choose, wherever it lies. */
static char *add_program(struct runtime *runtime, char **word, const char *real_cwd)
{
    if (strchr(*word, '/'))
        free(locate(runtime, word, real_cwd, is_file));
    char *program = runtime_find(runtime, *word);
    scoped_free char *real = program ? realpath(program, NULL) : NULL;
    if (!real)
        return program;
    replace(word, program);
    runtime_add(runtime, program);
    scoped_free char *modules = node_modules_holding(real);
    scoped_strlist struct strlist shebang = { 0 };
    if (modules)
        (void)layout_infer(runtime->layout, modules, MOUNT_PACKAGES);
    else if (read_shebang(real, &shebang))
        (void)layout_infer(runtime->layout, real, MOUNT_RUNTIME);
    return program;
}

void entry_find(struct runtime *runtime, struct strlist *argv, const char *real_cwd,
                struct entry *ret)
{
    *ret = (struct entry){ 0 };
    char **words = argv->items + skip_env(argv);
    if (words != argv->items)
        free(add_program(runtime, argv->items, real_cwd));
    scoped_free char *program = add_program(runtime, words++, real_cwd);
    if (!program)
        return;
    const char *name = path_name(program);
    if (is_package_manager(name))
        find_for_manager(runtime, words, real_cwd, ret);
    else if (is_interpreter(name))
        find_for_interpreter(runtime, name, words, real_cwd, ret);
    else
        find_for_program(runtime, program, words, real_cwd, ret);
}

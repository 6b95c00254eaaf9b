#include "daemon/cli/plan/runtime.h"

#include "daemon/cli/plan/script.h"
#include "daemon/cli/plan/shims.h"
#include "daemon/cli/plan/text.h"
#include "proto/base/variables.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"
#define MAX_PROGRAMS 64
#define MAX_LINK_STEPS 40

/* What lies beside `bin` in an installed runtime. */
#define PREFIX_SIGNS                                                                               \
    "{conda-meta,include/node,lib/node_modules,lib/python[0-9]*,lib/pypy*,lib/ruby,lib/perl5,"     \
    "lib/php,lib/jvm.cfg,lib/*.so,lib/*.so.*,pkg/tool}"

void runtime_init(struct runtime *runtime, struct layout *layout, const char *cwd)
{
    *runtime = (struct runtime){ .layout = layout, .cwd = cwd };
    scoped_strlist struct strlist folders = { 0 };
    split_words(getenv("PATH") ? getenv("PATH") : SYSTEM_PATH, ":", &folders);
    strlist_each(folder, &folders)
        strlist_add_owned(&runtime->search, path_resolve(cwd, folder));
}

void runtime_free(struct runtime *runtime)
{
    strlist_free(&runtime->search);
    strlist_free(&runtime->path);
    strlist_free(&runtime->seen);
    strlist_free(&runtime->sites);
    strlist_free(&runtime->prefixes);
    free(runtime->venv);
}

static char *search(const struct runtime *runtime, const struct strlist *folders, const char *name)
{
    strlist_each(folder, folders) {
        if (!is_program(folder, name))
            continue;
        scoped_free char *path = path_resolve(folder, name);
        char *program = is_shim(path) ? shim_resolve(path, runtime->cwd) : ptr_move(path);
        if (program)
            return program;
    }
    return NULL;
}

char *runtime_find(const struct runtime *runtime, const char *command)
{
    if (!strchr(command, '/'))
        return search(runtime, &runtime->search, command);
    scoped_free char *path = path_resolve(runtime->cwd, command);
    if (!is_file(path, NULL))
        return NULL;
    if (!is_shim(path))
        return ptr_move(path);
    char *program = shim_resolve(path, runtime->cwd);
    return program ? program : search(runtime, &runtime->search, path_name(path));
}

static void set_variable(struct runtime *runtime, const char *name, const char *value)
{
    struct strlist *variables = &runtime->layout->job->runtime_env;
    if (!environment_find(variables, name))
        strlist_add_owned(variables, xformat("%s=%s", name, value));
}

static void add_path(struct runtime *runtime, const char *program)
{
    scoped_free char *folder = path_parent(program);
    if (!str_in(folder, "/usr/local/bin", "/usr/bin", "/bin") && !strchr(folder, ':'))
        strlist_add_once(&runtime->path, folder);
}

static bool add_prefix(struct runtime *runtime, const char *prefix, enum mount_role role)
{
    if (!prefix || !layout_infer(runtime->layout, prefix, role))
        return false;
    scoped_free char *real = realpath(prefix, NULL);
    strlist_add_once(&runtime->prefixes, real ? real : prefix);
    if (is_folder(prefix, "conda-meta"))
        set_variable(runtime, "CONDA_PREFIX", prefix);
    return true;
}

/* Stores whose programs load libraries from one another. */
static char *shared_store(const char *real)
{
    if (path_within(real, "/nix/store") || path_within(real, "/gnu/store"))
        return xstrndup(real, strlen("/nix/store"));
    const char *cellar = strstr(real, "/Cellar/");
    return cellar ? xstrndup(real, (size_t)(cellar - real)) : NULL;
}

/* The runtime that a program belongs to: by its `bin`, or as one of its global packages. */
static char *prefix_of(const char *real)
{
    char *store = shared_store(real);
    if (store)
        return store;
    const char *global = strstr(real, "/lib/node_modules/");
    scoped_free char *folder = path_parent(real);
    scoped_free char *prefix =
        global ? xstrndup(real, (size_t)(global - real)) : path_parent(folder);
    if (global ? is_folder(prefix, "bin") && has_match(prefix, "bin/*")
               : str_ends(folder, "/bin") && has_match(prefix, PREFIX_SIGNS))
        return ptr_move(prefix);
    if (!is_native(real))
        return NULL;
    if (str_starts(folder, "/opt/"))
        return xstrndup(real, strlen("/opt/") + strcspn(real + strlen("/opt/"), "/"));
    /* Programs that come with a folder of their own parts: .NET, and bundled Python. */
    return has_match(folder, "{host/fxr,_internal/base_library.zip,*.runtimeconfig.json}")
               ? ptr_move(folder)
               : NULL;
}

static char *venv_setting(const char *venv, const char *key)
{
    scoped_buf struct buf text = { 0 };
    (void)read_start(venv, "pyvenv.cfg", 64 * KIB, &text);
    struct slice rest = buf_slice(&text), line, name;
    while (slice_split(&rest, '\n', &line))
        if (slice_split(&line, '=', &name) && slice_is(slice_trim(name), key))
            return slice_copy(slice_trim(line));
    return NULL;
}

static void add_venv(struct runtime *runtime, const char *program)
{
    scoped_free char *venv = path_resolve(program, "../..");
    if (!is_file(venv, "pyvenv.cfg") || !add_prefix(runtime, venv, MOUNT_PACKAGES))
        return;
    add_path(runtime, program);
    if (!runtime->venv) {
        runtime->venv = realpath(venv, NULL);
        set_variable(runtime, "VIRTUAL_ENV", venv);
        find_matches(venv, "lib/{python,pypy}*/site-packages", &runtime->sites);
    }
    /* A venv of copies has no link to its base. */
    scoped_free char *base = venv_setting(venv, "home");
    scoped_strlist struct strlist pythons = { 0 };
    if (str_starts(base, "/"))
        find_matches(base, "{python,pypy}{,3,3.[0-9],3.[0-9][0-9]}", &pythons);
    strlist_each(python, &pythons) {
        scoped_free char *real = realpath(python, NULL);
        scoped_free char *prefix = real ? prefix_of(real) : NULL;
        if (add_prefix(runtime, prefix, MOUNT_RUNTIME))
            layout_keep_links(runtime->layout, python);
    }
}

/* What `pip install --user` installed, and the interpreter's own packages. */
static void add_python_sites(struct runtime *runtime, const char *real)
{
    scoped_free char *prefix = path_resolve(real, "../..");
    const char *name = path_name(real), *home = runtime->layout->home;
    const char *version = strchr(name, '.') ? name : "python3*";
    scoped_free char *own = xformat("{local/lib,lib}/{%s,python3}/{site,dist}-packages", version);
    scoped_free char *library = xformat("%s/lib/%s", prefix, name);
    if (!layout_may_infer(runtime->layout, prefix) && is_file(library, "os.py"))
        (void)add_prefix(runtime, library, MOUNT_RUNTIME);

    const char *chosen = getenv("PYTHONUSERBASE");
    if (!runtime->venv && (home || chosen) && !getenv("PYTHONNOUSERSITE")) {
        scoped_free char *base = path_resolve(home ? home : "/", chosen ? chosen : ".local");
        scoped_free char *site = xformat("%s/lib/%s/site-packages", base, name);
        if (add_prefix(runtime, site, MOUNT_RUNTIME)) {
            set_variable(runtime, "PYTHONUSERBASE", base);
            strlist_add(&runtime->sites, site);
        }
    }
    find_matches(prefix, own, &runtime->sites);
}

/* Any step of a chain of links may be in a venv, as with pipx. */
static void add_venvs_on_chain(struct runtime *runtime, const char *program)
{
    char *step = xstrdup(program);
    for (int i = 0; step && i < MAX_LINK_STEPS; i++) {
        scoped_free char *from = step;
        add_venv(runtime, from);
        scoped_free char *spelled = path_parent(from);
        scoped_free char *folder = realpath(spelled, NULL);
        scoped_free char *target = link_target(from);
        step = folder && target ? path_resolve(folder, target) : NULL;
    }
    free(step);
}

/* A script that the project merely names may be any private file of the user's, so it is taken only
 * as part of a runtime. */
static void add_dependency(struct runtime *runtime, const char *command)
{
    scoped_free char *program =
        strchr(command, '/') ? NULL : search(runtime, &runtime->path, command);
    if (!program)
        program = runtime_find(runtime, command);
    scoped_free char *real = program && is_program(program, NULL) ? realpath(program, NULL) : NULL;
    if (!real)
        return;
    runtime_add(runtime, program);
    if (!layout_covers(runtime->layout, real))
        layout_hint_mount(runtime->layout, real);
}

void runtime_add_named(struct runtime *runtime, const struct strlist *words)
{
    strlist_each(word, words)
        if (is_interpreter(path_name(word)))
            add_dependency(runtime, word);
}

static void add_interpreter(struct runtime *runtime, const char *script)
{
    scoped_strlist struct strlist words = { 0 };
    if (!read_shebang(script, &words))
        return;
    const char *interpreter = words.items[skip_env(&words)];
    add_dependency(runtime, interpreter);
    if (is_shell(path_name(interpreter))) {
        scoped_strlist struct strlist code = { 0 };
        read_shell_code(script, &code);
        runtime_add_named(runtime, &code);
    }
}

void runtime_add(struct runtime *runtime, const char *program)
{
    scoped_free char *real = realpath(program, NULL);
    if (!real || strlist_has(&runtime->seen, program) || runtime->seen.count >= MAX_PROGRAMS)
        return;
    strlist_add(&runtime->seen, program);
    layout_keep_links(runtime->layout, program);
    add_venvs_on_chain(runtime, program);

    scoped_free char *prefix = prefix_of(real);
    bool native = is_native(real);
    if (!add_prefix(runtime, prefix, MOUNT_RUNTIME) && native)
        (void)layout_infer(runtime->layout, real, MOUNT_RUNTIME);
    scoped_free char *folder = path_parent(program);
    if (runtime_owns(runtime, real) || strlist_has(&runtime->search, folder))
        add_path(runtime, program);
    if (!native)
        add_interpreter(runtime, real);
    else if (is_python(path_name(real)))
        add_python_sites(runtime, real);
}

void runtime_finish(struct runtime *runtime)
{
    scoped_free char *folders = strlist_join(&runtime->path, ":");
    scoped_free char *path = xformat("%s%s" SYSTEM_PATH, folders, *folders ? ":" : "");
    set_variable(runtime, "PATH", path);
}

bool runtime_owns(const struct runtime *runtime, const char *path)
{
    static const char *const system[] = {
        "/usr/bin",       "/usr/sbin",  "/usr/lib",       "/usr/lib64",
        "/usr/libexec",   "/usr/share", "/usr/local/bin", "/usr/local/sbin",
        "/usr/local/lib", "/bin",       "/lib",
    };
    for (size_t i = 0; i < ARRAY_LEN(system); i++)
        if (path_within(path, system[i]))
            return true;
    strlist_each(prefix, &runtime->prefixes)
        if (path_within(path, prefix))
            return true;
    return false;
}

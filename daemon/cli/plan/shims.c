#include "daemon/cli/plan/shims.h"

#include <ctype.h>

#include "daemon/cli/plan/files.h"
#include "daemon/cli/plan/text.h"

#define BLANKS " \t\r\n"

struct shim {
    const char *name;
    char *root;
    struct strlist folders; /* where a project may pin a version, nearest first */
};

static bool is_volta_shim(const char *path)
{
    scoped_free char *real = realpath(path, NULL);
    return str_ends(real, "/volta-shim");
}

bool is_shim(const char *path)
{
    scoped_free char *folder = path_parent(path);
    return (str_ends(folder, "/shims") && has_match(folder, "../{versions,installs}")) ||
           is_volta_shim(path);
}

/* A version comes from the project's files, and must not lead out of the manager's folder. */
static bool is_plain_name(const char *name)
{
    return name && name[0] && name[0] != '.' && !strpbrk(name, "/*?[]{}\\");
}

/* "3.12" stands for the newest 3.12.x. */
static char *in_version(const struct shim *shim, const char *versions, const char *version)
{
    if (!is_plain_name(version))
        return NULL;
    version += version[0] == 'v' && isdigit((unsigned char)version[1]);
    scoped_free char *exact = xformat("%s/%s/bin/%s", versions, version, shim->name);
    if (is_program(exact, NULL))
        return ptr_move(exact);
    scoped_free char *pattern = xformat("%s.*", version);
    scoped_strlist struct strlist found = { 0 };
    find_matches(versions, pattern, &found);
    for (size_t i = found.count; i-- > 0;) {
        scoped_free char *program = xformat("%s/bin/%s", found.items[i], shim->name);
        if (is_program(program, NULL))
            return ptr_move(program);
    }
    return NULL;
}

static char *in_first_version(const struct shim *shim, const char *versions,
                              const struct strlist *wanted)
{
    char *program = NULL;
    for (size_t i = 0; !program && i < wanted->count && !str_eq(wanted->items[i], "system"); i++)
        program = in_version(shim, versions, wanted->items[i]);
    return program;
}

/* The words of every line; or, given a tool, those after its name. This reads "3.12.1",
 * "python 3.12.1" and `python = "3.12"` alike. */
static void read_versions(const char *folder, const char *file, const char *tool,
                          struct strlist *out)
{
    scoped_buf struct buf text = { 0 };
    if (out->count > 0 || !read_start(folder, file, 64 * KIB, &text))
        return;
    scoped_strlist struct strlist lines = { 0 };
    split_words(buf_str(&text), "\n", &lines);
    strlist_each(line, &lines) {
        line[strcspn(line, "#")] = '\0';
        size_t len = strcspn(line, BLANKS "=");
        scoped_free char *first = xstrndup(line, len);
        if (!tool || str_eq(first, tool) || (str_eq(tool, "node") && str_eq(first, "nodejs")))
            split_words(line + (tool ? len : 0), BLANKS "=[],\"'", out);
    }
}

static char *resolve_pyenv_kin(const struct shim *shim)
{
    static const struct {
        const char *program, *variable, *file;
    } kin[] = {
        { "versions/*/bin/python*", "PYENV_VERSION", ".python-version" },
        { "versions/*/bin/node", "NODENV_VERSION", ".node-version" },
        { "versions/*/bin/ruby", "RBENV_VERSION", ".ruby-version" },
    };
    scoped_strlist struct strlist wanted = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(kin); i++) {
        if (!has_match(shim->root, kin[i].program))
            continue;
        split_words(getenv(kin[i].variable), ":", &wanted);
        strlist_each(folder, &shim->folders)
            read_versions(folder, kin[i].file, NULL, &wanted);
        break;
    }
    read_versions(shim->root, "version", NULL, &wanted);
    scoped_free char *versions = path_resolve(shim->root, "versions");
    return in_first_version(shim, versions, &wanted);
}

static void read_tool_versions(const struct shim *shim, const char *tool, struct strlist *out)
{
    static const char *const managers[] = { "ASDF", "MISE" };
    static const char *const files[] = { "mise.toml", ".mise.toml", ".tool-versions",
                                         ".config/mise/config.toml" };
    for (size_t i = 0; i < ARRAY_LEN(managers); i++) {
        scoped_free char *variable = variable_name(xformat("%s_%s_VERSION", managers[i], tool));
        split_words(getenv(variable), BLANKS, out);
    }
    strlist_each(folder, &shim->folders)
        for (size_t i = 0; i < ARRAY_LEN(files); i++)
            read_versions(folder, files[i], tool, out);
}

static char *resolve_asdf_kin(const struct shim *shim)
{
    scoped_strlist struct strlist tools = { 0 };
    find_matches(shim->root, "installs/*", &tools);
    char *program = NULL;
    for (size_t i = 0; !program && i < tools.count; i++) {
        scoped_strlist struct strlist wanted = { 0 };
        read_tool_versions(shim, path_name(tools.items[i]), &wanted);
        program = in_first_version(shim, tools.items[i], &wanted);
    }
    return program;
}

static char *volta_pin(const struct shim *shim, const char *tool)
{
    strlist_each(folder, &shim->folders) {
        scoped_json cJSON *manifest = read_json(folder, "package.json");
        const char *pinned = json_get_string(json_get(manifest, "volta"), tool);
        if (pinned)
            return xstrdup(pinned);
    }
    scoped_json cJSON *platform = read_json(shim->root, "tools/user/platform.json");
    const char *usual = json_get_string(platform, tool);
    if (!usual)
        usual =
            json_get_string(json_get(platform, "node"), str_eq(tool, "node") ? "runtime" : tool);
    return usual ? xstrdup(usual) : NULL;
}

static char *resolve_volta(const struct shim *shim)
{
    scoped_free char *record = xformat("tools/user/bins/%s.json", shim->name);
    scoped_json cJSON *bin = read_json(shim->root, record);
    if (json_get_string(bin, "package"))
        return xformat("%s/tools/image/packages/%s/bin/%s", shim->root,
                       json_get_string(bin, "package"), shim->name);
    /* npm and npx come with Node, unless they are pinned on their own. */
    const char *tools[] = { str_eq(shim->name, "npx") ? "npm" : shim->name, "node" };
    char *program = NULL;
    for (size_t i = 0; !program && i < ARRAY_LEN(tools); i++) {
        scoped_free char *version = volta_pin(shim, tools[i]);
        scoped_free char *versions = xformat("%s/tools/image/%s", shim->root, tools[i]);
        program = in_version(shim, versions, version);
    }
    return program;
}

char *shim_resolve(const char *path, const char *cwd)
{
    struct shim shim = { .name = path_name(path), .root = path_resolve(path, "../..") };
    list_ancestors(cwd, &shim.folders);
    char *program = NULL;
    if (is_volta_shim(path)) {
        program = resolve_volta(&shim);
    } else if (is_folder(shim.root, "versions")) {
        program = resolve_pyenv_kin(&shim);
    } else {
        if (getenv("HOME"))
            strlist_add(&shim.folders, getenv("HOME"));
        program = resolve_asdf_kin(&shim);
    }
    strlist_free(&shim.folders);
    free(shim.root);
    return program;
}
